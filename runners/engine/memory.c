#include "runners/engine/memory.h"

#include <sys/wait.h>

#include "base/os.h"
#include "base/text.h"
#include "runners/engine/helper.h"
#include "runners/engine/symptoms.h"
#include "runners/memory/guards.h"
#include "runners/memory/pools.h"
#include "runners/memory/sanitizer.h"

#define ERROR_START "gridci: "

static const char *tool_of(const struct suite_run *suite)
{
    return sanitizer_names[suite->settings->sanitize];
}

/* The default is for kernel tests alone, which have guards of their own. */
static bool asks_for_guards(const struct suite_run *suite, const struct settings *settings)
{
    return settings->guards && settings_given(settings, SETTING_GUARDS) &&
           !suite->record->kind->has_own_guards;
}

bool memory_is_checked(const struct suite_run *suite, const struct settings *settings)
{
    return suite->sanitized ||
           (suite->record->memory.has_guards && asks_for_guards(suite, settings));
}

static bool is_on_cuda(struct suite_run *suite)
{
    enum device_kind kind = suite->settings->device;
    const struct health *health = kind == DEVICE_AUTO ? suite_devices(suite) : NULL;
    return (health ? health->kind : kind) == DEVICE_CUDA;
}

/* These three return why not, or NULL. */
static const char *install_pools(struct suite_run *suite)
{
    struct error error;
    const char *folder = suite_make_folder(suite, suite->arena, &error);
    if (!folder || !pools_install(folder, &error))
        return arena_string(suite->arena, error.message);
    suite->record->memory.folder = folder;
    return NULL;
}

static const char *install_sanitizer(struct suite_run *suite)
{
    const char *path = sanitizer_find(suite->arena, &suite->environment, suite->suite->folder);
    const char *why_not = !is_on_cuda(suite) ? "compute-sanitizer is only for cuda"
                          : !path            ? "compute-sanitizer is not installed"
                                             : install_pools(suite);
    suite->sanitized = !why_not;
    suite->record->memory.sanitizer = why_not ? NULL : path;
    return why_not;
}

static const char *install_guards(struct suite_run *suite)
{
    const char *why_not = suite->sanitized     ? "compute-sanitizer takes their place"
                          : !is_on_cuda(suite) ? "they are only for cuda"
                                               : install_pools(suite);
    if (why_not)
        return why_not;
    const char *folder = suite->record->memory.folder;
    const char *words[] = {os_program(), GUARDS_INSTALL_COMMAND, folder, NULL};
    struct helper helper = {"guards",
                            .command = {words, &suite->environment, suite->suite->folder}};
    helpers_run_one(suite, &helper);
    if (helper.attempt.outcome != OUTCOME_PASSED)
        return text_starts_with(helper.output, ERROR_START)
                   ? text_trim(suite->arena, helper.output + strlen(ERROR_START))
                   : attempt_reason(&helper.attempt);
    suite->record->memory.has_guards = true;
    return NULL;
}

void memory_prepare(struct suite_run *suite)
{
    struct memory_checks *memory = &suite->record->memory;
    if (suite->only_listing || suite_is_over(suite))
        return;
    bool wants_sanitizer = suite->settings->sanitize != SANITIZE_OFF;
    const char *why_not =
        wants_sanitizer && !memory->is_sanitizer_prepared ? install_sanitizer(suite) : NULL;
    if (why_not)
        suite_note(suite, "suite '%s' runs without %s: %s", suite->suite->name, tool_of(suite),
                   why_not);
    memory->is_sanitizer_prepared = true;
    memory->mode = GUARDS_ON;

    bool is_wanted = asks_for_guards(suite, suite->settings);
    array_each (job, &suite->jobs)
        is_wanted = is_wanted || asks_for_guards(suite, (*job)->settings);
    if (!is_wanted || memory->are_guards_prepared)
        return;
    memory->are_guards_prepared = true;
    why_not = install_guards(suite);
    if (why_not)
        suite_note(suite, "suite '%s' runs without guards: %s", suite->suite->name, why_not);
}

const char *const *memory_wrap(struct process *process, const char *const *arguments)
{
    struct worker *worker = &process->worker;
    const struct memory_checks *memory = &worker->suite->record->memory;
    process->guard_mode = process->queue.profile->is_checked ? memory->mode : GUARDS_OFF;
    if (process->guard_mode == GUARDS_OFF)
        return arguments;
    pools_turn_off(&worker->arena, &worker->environment, memory->folder);
    if (memory->sanitizer)
        return sanitizer_wrap(&worker->arena, memory->sanitizer, tool_of(worker->suite), arguments)
            .items;
    guards_set_variables(&worker->arena, &worker->environment, memory->folder, worker->folder,
                         process->guard_mode);
    return arguments;
}

/* The tool prints only so many findings, so the next test gets a new process. */
static struct guard_evidence judge_sanitized(struct process *process, struct ending *ending)
{
    struct worker *worker = &process->worker;
    struct attempt *attempt = &ending->attempt;
    struct sanitizer_finding finding = sanitizer_read(&worker->arena, worker->output);
    int status = process->child.wait_status;
    if (!finding.text && process->child.ended && WIFEXITED(status) &&
        WEXITSTATUS(status) == SANITIZER_FOUND_STATUS)
        finding.text = "it reported an error; see the output";
    ending->damaged = ending->damaged || finding.text;
    if (!finding.text || ending->expected_failure)
        return (struct guard_evidence){0};
    bool has_faulted = symptoms_refine(ending, worker->output) == OUTCOME_DEVICE_FAULT;
    attempt->outcome = finding.is_refusal ? OUTCOME_MACHINE
                       : has_faulted      ? OUTCOME_DEVICE_FAULT
                                          : OUTCOME_FAILED;
    attempt->message =
        arena_format(worker->suite->arena, "%s: %s", tool_of(worker->suite), finding.text);
    return (struct guard_evidence){attempt->message};
}

/*
 * A worker may be ahead of its output, so a finding in its main process belongs to its last case.
 */
static bool is_for_this_case(const struct process *process, const struct ending *ending,
                             pid_t finder)
{
    pid_t own = process->child.main_process;
    return finder && (!process->child.running || ending->damaged || (own && finder != own));
}

static struct guard_evidence judge_guarded(struct process *process, struct ending *ending,
                                           const struct guard_report *report)
{
    struct worker *worker = &process->worker;
    struct arena *arena = worker->suite->arena;
    struct attempt *attempt = &ending->attempt;
    struct guard_evidence evidence = {.has_graphs = report->unguarded[GAP_GRAPH]};
    if (is_for_this_case(process, ending, report->finder)) {
        guards_clear_finding(worker->folder);
        /* A case may have a child fault on purpose. A fault of its own would have failed it. */
        bool is_intended =
            ending->expected_failure ||
            (report->is_fault && worker->feeding != FEED_ONE && outcome_is_clean(attempt->outcome));
        if (!is_intended) {
            attempt->outcome = report->is_fault ? OUTCOME_DEVICE_FAULT : OUTCOME_FAILED;
            attempt->message = evidence.finding =
                arena_format(arena, "guards: %s", report->finding);
        }
    }
    if (outcome_is_clean(attempt->outcome))
        return evidence;
    evidence.is_fault = symptoms_refine(ending, worker->output) == OUTCOME_DEVICE_FAULT;
    evidence.clue = *report->clue ? arena_string(arena, report->clue) : NULL;
    evidence.nans = symptoms_count_nans(ending, worker->output);
    return evidence;
}

static bool has_allocated(const struct guard_report *report)
{
    uint64_t count = report->guarded;
    for (int gap = 0; gap < GUARD_GAPS; gap++)
        count += report->unguarded[gap];
    return count;
}

void memory_judge(struct process *process, struct ending *ending)
{
    struct suite_run *suite = process->worker.suite;
    const struct attempt *attempt = &ending->attempt;
    if (process->guard_mode == GUARDS_OFF || attempt->outcome == OUTCOME_INTERRUPTED ||
        attempt->outcome == OUTCOME_MACHINE)
        return;
    struct guard_report report = guards_read_report(process->worker.folder);
    struct guard_evidence evidence = suite->sanitized ? judge_sanitized(process, ending)
                                                      : judge_guarded(process, ending, &report);
    /* A memory bug counts even if a rerun would not show it. */
    ending->is_final = ending->is_final || evidence.finding;
    if (!process->current || suite->record->kind->has_own_guards)
        return;
    struct job_record *record = process->current->record;
    bool has_failed = outcome_is_failure(attempt->outcome);
    evidence.after = process->context.history;
    if (has_failed)
        record->evidence =
            memcpy(arena_new(suite->arena, struct guard_evidence), &evidence, sizeof evidence);
    if (suite->rechecking)
        return;
    record->awaits_review = has_failed
                                ? (suite->sanitized ? !evidence.finding : has_allocated(&report))
                                : attempt->outcome == OUTCOME_SKIPPED && !ending->expected_failure;
}

void memory_count(const struct process *process)
{
    struct suite_run *suite = process->worker.suite;
    if (process->guard_mode != GUARDS_ON || suite->rechecking)
        return;
    struct guard_report *sums = &suite->record->memory.sums;
    struct guard_report report = guards_read_report(process->worker.folder);
    sums->guarded += report.guarded;
    for (int gap = 0; gap < GUARD_GAPS; gap++)
        sums->unguarded[gap] += report.unguarded[gap];
}

void memory_finish(struct suite_run *suite)
{
    SCOPED_ARENA(scratch);
    const struct memory_checks *memory = &suite->record->memory;
    bool has_trouble = suite->record->has_problem;
    array_each (job, &suite->jobs)
        has_trouble = has_trouble || ((*job)->record->unlisted && (*job)->record->early_result &&
                                      job_is_red(*job));
    if (has_trouble && (memory->has_guards || suite->sanitized))
        suite_note(suite,
                   "suite '%s' failed outside its tests; if only %s cause%s that, a pool or IPC "
                   "may be needed there",
                   suite->suite->name, suite->sanitized ? "compute-sanitizer" : "the guards",
                   suite->sanitized ? "s" : "");
    if (memory->has_guards)
        suite_note(suite, "suite '%s': guards covered %s", suite->suite->name,
                   guards_describe_coverage(&scratch, &memory->sums));
}
