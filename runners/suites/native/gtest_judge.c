/*
 * Judges a GoogleTest process that has exited. Its XML report, which exists only if the program got
 * that far, gives the results of the cases whose markers were not seen.
 */
#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"
#include "runners/suites/native/gtest.h"
#include "runners/suites/native/gtest_report.h"

/* A case that the global set-up has kept from running is reported as complete, but with no date. */
static bool is_undated(const struct xml_element *entry)
{
    return text_starts_with(xml_get(entry, "timestamp", ""), "19");
}

static enum outcome outcome_of_entry(const struct xml_element *entry)
{
    if (xml_child(entry, "failure"))
        return OUTCOME_FAILED;
    bool ran = text_equal(xml_get(entry, "status", ""), "run") &&
               !text_equal(xml_get(entry, "result", ""), "skipped") && !is_undated(entry);
    return ran ? OUTCOME_PASSED : OUTCOME_SKIPPED;
}

/* For each member, its part of the report; `entry` is NULL if it has none. */
static struct gtest_part *read_parts(struct arena *arena, const struct batch *batch,
                                     const struct xml_element *report)
{
    struct gtest_part *parts = arena_new_array(arena, struct gtest_part, batch->members.count);
    xml_each (suite, report) {
        xml_each (entry, suite) {
            const struct batch_member *member =
                gtest_find_member(batch, arena_format(arena, "%s.%s", xml_get(suite, "name", ""),
                                                      xml_get(entry, "name", "")));
            if (member)
                parts[member - batch->members.items] = (struct gtest_part){report, suite, entry};
        }
    }
    return parts;
}

/* The one case of a process that wrote its report. */
static void judge_alone(struct batch *batch, const struct process_end *end,
                        const struct gtest_part *part, struct attempt *attempt)
{
    if (!part->entry) {
        *attempt = (struct attempt){OUTCOME_FAILED, .message = "the program has no such case"};
        return;
    }
    /* A `main` that sets the filter itself runs other cases too, and exits 1 if they fail. */
    bool accounted_for =
        end->wait_status == 0 || !text_equal(xml_get(part->root, "failures", "0"), "0");
    struct attempt found = batch_explain(
        batch, batch->current->job, accounted_for ? outcome_of_entry(part->entry) : OUTCOME_FAILED);
    if (!found.message && found.outcome == OUTCOME_FAILED)
        found.message = attempt->message;
    *attempt = found;
}

static void restore_log(struct batch *batch, const char *log)
{
    capture_release(batch->worker->output);
    batch_keep(batch, log, strlen(log));
}

/* The report has "FILE:LINE\nWHY" where the usual printer has "FILE:LINE: Failure\nWHY". */
static void keep_failure(struct batch *batch, const struct xml_element *failure)
{
    size_t place = strcspn(failure->text, "\n");
    const char *text = arena_format(&batch->worker->arena, "%.*s: Failure%s\n\n", (int)place,
                                    failure->text, failure->text + place);
    batch_keep(batch, text, strlen(text));
}

/* As when a listener has replaced the usual printer, or a case has kept standard output. */
static void end_unseen_cases(struct batch *batch, const struct process_end *end,
                             const struct gtest_part *parts)
{
    const char *log = batch_copy_log(batch);
    const struct gtest_progress *progress = batch->state;
    struct job *current = worker_current_job(batch->worker);
    if (current && parts[batch->current - batch->members.items].entry)
        batch_case_ended(batch,
                         outcome_of_entry(parts[batch->current - batch->members.items].entry), 0);
    for (size_t i = 0; i < batch->members.count; i++) {
        const struct xml_element *entry = parts[i].entry;
        struct batch_member *member = &batch->members.items[i];
        if (!entry || member->ran || !batch_case_started(batch, member))
            continue;
        enum outcome outcome =
            is_undated(entry) && end->wait_status ? OUTCOME_FAILED : outcome_of_entry(entry);
        capture_release(batch->worker->output);
        if (xml_child(entry, "failure"))
            keep_failure(batch, xml_child(entry, "failure"));
        if (outcome != OUTCOME_PASSED)
            batch_keep(batch, progress->stray_failure ?: log,
                       strlen(progress->stray_failure ?: log));
        batch_case_ended(batch, outcome, strtod(xml_get(entry, "time", ""), NULL));
    }
    restore_log(batch, log);
}

/* The process ended in the set-up of the cases whose names have this prefix. */
static void fail_set_up(struct batch *batch, const char *prefix, struct attempt attempt)
{
    const char *log = batch_copy_log(batch);
    for (struct job *job;
         (job = batch_find_job(batch, prefix)) && worker_case_started(batch->worker, job);) {
        const struct native_case *native = job->detail;
        program_place_test(batch->program, job, native->file, native->line);
        restore_log(batch, log);
        worker_case_ended(batch->worker, &(struct ending){attempt});
    }
    worker_discard(batch->worker);
}

/* With neither markers nor a report, only a process for each case can tell which is to blame. */
static void isolate(struct batch *batch, struct attempt attempt)
{
    struct worker *worker = batch->worker;
    struct program *program = batch->program;
    if (!program->isolated && batch->members.count > 1)
        suite_note(worker->suite,
                   "%s did not report its cases as GoogleTest usually does, so each gets a process",
                   program->name);
    program->isolated = true;
    /* A silent batch that timed out does not show that any one case was too slow. */
    if (outcome_is_failure(attempt.outcome) && attempt.outcome != OUTCOME_TIMEOUT &&
        !worker->suite->rechecking) {
        suite_complete(worker->suite, &attempt, program->name, worker->output);
        program->unexplained = attempt;
    }
    for (struct job *job = worker_first_job(worker); job; job = worker_next_job(job))
        job->feeding = FEED_ONE;
    worker_discard(worker);
}

/* `parts` is NULL if there is no report. */
static void judge_batch(struct batch *batch, const struct process_end *end,
                        const struct gtest_part *parts, struct attempt *attempt)
{
    const struct gtest_progress *progress = batch->state;
    if (parts)
        end_unseen_cases(batch, end, parts);
    if (worker_current_job(batch->worker) || end->damaged)
        return;
    if (!parts && outcome_is_plain(attempt->outcome) && worker_first_job(batch->worker))
        *attempt = batch_ended_early(batch, end);

    if (!parts && progress->has_markers && progress->setting_up) {
        fail_set_up(batch, progress->setting_up, *attempt);
    } else if (!end->cases) {
        isolate(batch, *attempt);
    } else if (progress->stray_failure && outcome_is_plain(attempt->outcome)) {
        restore_log(batch, progress->stray_failure);
        *attempt = batch_explain(batch, NULL, OUTCOME_FAILED);
    } else if (parts && outcome_is_plain(attempt->outcome)) {
        const char *how = spawn_describe_exit(&batch->worker->arena, end->wait_status);
        *attempt = end->wait_status && !end->failures
                       ? (struct attempt){OUTCOME_FAILED, .message = how}
                       : (struct attempt){OUTCOME_PASSED};
    }
}

void gtest_judge(struct batch *batch, const struct process_end *end, struct attempt *attempt)
{
    SCOPED_ARENA(scratch);
    struct worker *worker = batch->worker;
    bool keeps = batch->members.items->native->record && !worker->suite->rechecking;
    const struct xml_element *report =
        keeps || worker_first_job(worker)
            ? program_read_xml(&scratch, path_join(&scratch, worker->folder, GTEST_REPORT_FILE))
            : NULL;
    const struct gtest_part *parts = report ? read_parts(&scratch, batch, report) : NULL;

    bool counts = !end->damaged && attempt->outcome != OUTCOME_INTERRUPTED;
    /* Each round writes a report, so that of a process which ended early is the last round's. */
    const struct gtest_progress *progress = batch->state;
    bool is_stale = worker->rounds > 1 && progress->has_markers && worker_first_job(worker);
    if (counts && worker->feeding == FEED_BATCH)
        judge_batch(batch, end, is_stale ? NULL : parts, attempt);
    else if (counts && outcome_is_plain(attempt->outcome) && parts)
        judge_alone(batch, end, parts, attempt);
    else if (counts && outcome_is_plain(attempt->outcome))
        *attempt = batch_ended_early(batch, end);

    for (size_t i = 0; keeps && parts && i < batch->members.count; i++)
        if (batch->members.items[i].ran && parts[i].entry)
            gtest_report_keep(batch->members.items[i].job, &parts[i]);
    if (keeps && report && counts)
        gtest_report_keep_strays(batch->members.items->job, report);
}
