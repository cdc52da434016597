/* From a suite's first process to the list of its tests. */
#include <inttypes.h>
#include <math.h>
#include <sys/wait.h>

#include "base/data/json.h"
#include "base/os.h"
#include "base/text.h"
#include "runners/engine/helper.h"
#include "runners/suites/pytest/session.h"

enum { PYTEST_USAGE_ERROR = 4 };

const char pytest_options[] = "pytest's options";

static struct pytest_session *session_of(const struct pytest_process *process)
{
    return process->worker->suite->state;
}

static const char *keep_text(struct suite_run *suite, const struct value *message, const char *key)
{
    const char *text = value_get_text(message, key, NULL);
    return text ? arena_string(suite->arena, text) : NULL;
}

/* `origin` is what an error names as their source. False if there are none to apply. */
static bool read_settings(struct pytest_session *session, const struct value *given,
                          const char *origin, struct settings *layer)
{
    if (!given || *session->settings_error.message)
        return false;
    *layer = (struct settings){0};
    array_each (member, &given->members) {
        const struct setting *setting = settings_find(member->key);
        struct value value = *member->value;
        value.at.file = origin;
        if (setting == &settings_table[SETTING_WORKERS] && value.type == VALUE_NUMBER &&
            value.number < 1)
            value = (struct value){VALUE_NUMBER, value.at, .number = 1};
        if (setting &&
            !settings_set(session->suite->arena, layer, setting, &value, &session->settings_error))
            return false;
    }
    return true;
}

static void set_defaults(struct pytest_session *session, const struct value *given)
{
    struct settings layer;
    if (read_settings(session, given, pytest_options, &layer))
        suite_set_defaults(session->suite, &layer);
}

/* With -n1 the tests run in a worker, as under xdist. */
static void on_asked(struct pytest_process *process, const struct value *message)
{
    struct pytest_session *session = session_of(process);
    struct suite_run *suite = session->suite;
    const struct value *asked = value_get(message, "workers");
    bool is_from_pytest =
        (asked->text || asked->number > 0) && !suite_overrides(suite, SETTING_WORKERS);
    set_defaults(session, message);
    int count = suite_count_workers(suite);
    bool parallel = !suite->only_listing && (count > 1 || (is_from_pytest && !suite->in_sequence));

    struct value *answer = value_map(&process->worker->arena);
    value_put_number(&process->worker->arena, answer, "workers", parallel ? count : 0);
    worker_send(process->worker, answer);
    if (parallel)
        worker_detach(process->worker);
    process->role = parallel ? ROLE_CONTROLLER : ROLE_SESSION;
    session->next_role = parallel ? ROLE_WORKER : ROLE_SESSION;
    session->controller = parallel ? process : NULL;
    session->workers = parallel && !asked->text ? count : 0;
}

/* Workers that were started early are of no use if the project has since chosen another number. */
static void on_configured(struct pytest_process *process, const struct value *message)
{
    struct pytest_session *session = session_of(process);
    set_defaults(session, message);
    int count = suite_count_workers(session->suite);
    array_each (other, &session->processes)
        if (count != session->workers && *other != process && (*other)->worker)
            worker_discard((*other)->worker);
    session->workers = count;
    process->collected = true;
    worker_set_deadline(process->worker, INFINITY);
}

static void on_collected(struct pytest_process *process, const struct value *message)
{
    struct pytest_session *session = session_of(process);
    struct worker *worker = process->worker;
    double digest = value_get_number(message, "digest", 0);
    process->lists = session->digest < 0;
    if (process->lists)
        session->digest = digest;
    /* A later process may have other variables, and only needs to find its own tests. */
    if (digest != session->digest && process->serial <= session->workers && !session->given_up) {
        session->given_up = true;
        suite_problem(session->suite, "its workers collected different tests",
                      &(struct attempt){OUTCOME_FAILED,
                                        .message = "a test's id must be the same in every process"},
                      false);
    }
    struct value *answer = value_map(&worker->arena);
    value_put_flag(&worker->arena, answer, "list", process->lists);
    worker_send(worker, answer);
    process->collected = !process->lists;
    if (process->collected)
        worker_ready(worker);
}

static void on_suite(struct pytest_session *session, const struct value *message)
{
    struct suite_run *suite = session->suite;
    set_defaults(session, value_get(message, "settings"));
    suite->most_failures =
        suite->most_failures ?: (int)value_get_number(message, "most_failures", 0);
    array_each (version, &value_get(message, "versions")->members)
        suite_version(suite, version->key, version->value->text);

    SCOPED_BUFFER(options);
    session->seeds = json_duplicate(suite->arena, value_get(message, "seeds"));
    array_each (seed, &session->seeds->members) {
        struct strings words = text_split(suite->arena, seed->key, "_");
        buffer_format(&options, " --%s=%s", text_join(suite->arena, &words, "-"),
                      seed->value->text);
    }
    if (options.length)
        suite_note(suite, "pytest runs with%s", options.bytes);
}

void pytest_place_test(struct job *job, const struct value *message)
{
    const char *file = value_get_text(message, "file", NULL);
    if (!file)
        return;
    job->file = arena_string(job->suite->arena, file);
    job->line = (int)value_get_number(message, "line", 0);
}

static void describe_job(struct job *job, const struct value *message, int serial)
{
    struct pytest_case *known = job->detail = arena_new(job->suite->arena, struct pytest_case);
    known->index = value_get_number(message, "index", -1);
    known->latest = known->deciding =
        (struct record){serial, value_get_number(message, "record", -1)};
    pytest_place_test(job, message);
}

static void on_case(struct pytest_session *session, const struct value *message)
{
    struct job *job = suite_add(session->suite, value_get_text(message, "name", ""), NULL);
    if (!job)
        return;
    describe_job(job, message, 0);
    job->group = keep_text(session->suite, message, "group");
    struct settings layer;
    if (read_settings(session, value_get(message, "settings"), job->test->id, &layer))
        suite_declare(job, &layer);
}

static struct fatal_file *find_fatal_file(const struct pytest_session *session, const char *name)
{
    array_each (file, &session->fatal_files)
        if (text_equal(file->name, name))
            return file;
    return NULL;
}

/* A file or class that failed, or skipped itself, before it gave any case. */
static void on_uncollected(struct pytest_process *process, const struct value *message)
{
    struct suite_run *suite = process->worker->suite;
    const char *name = value_get_text(message, "name", "");
    struct attempt attempt = {(enum outcome)helper_reported_outcome(message),
                              .message = value_get_text(message, "message", NULL)};
    struct job *job = attempt.outcome == OUTCOME_SKIPPED ? suite_add(suite, name, NULL)
                                                         : suite_add_unlisted(suite, name);
    if (!job)
        return;
    describe_job(job, message, process->serial);
    const struct fatal_file *fatal = find_fatal_file(suite->state, name);
    if (fatal)
        attempt = fatal->attempt;
    else
        suite_complete(suite, &attempt, job->test->id, process->worker->output);
    suite_settle(job, attempt);
}

void pytest_on_listing_message(struct pytest_process *process, const char *type,
                               const struct value *message)
{
    struct pytest_session *session = session_of(process);
    struct worker *worker = process->worker;
    if (text_equal(type, "importing")) {
        process->importing = keep_text(worker->suite, message, "file");
        worker_set_deadline(worker, worker->suite->settings->compile_timeout);
    } else if (text_equal(type, "broken")) {
        process->broken = true;
        return;
    } else if (text_equal(type, "asked")) {
        on_asked(process, message);
    } else if (text_equal(type, "configured")) {
        on_configured(process, message);
    } else if (text_equal(type, "collected")) {
        on_collected(process, message);
    } else if (text_equal(type, "suite")) {
        on_suite(session, message);
    } else if (text_equal(type, "uncollected")) {
        on_uncollected(process, message);
    } else if (text_equal(type, "cases")) {
        array_each (each, value_get_items(message, "cases"))
            on_case(session, *each);
    } else if (text_equal(type, "listed")) {
        session->listed = process->collected = true;
        worker_ready(worker);
    } else {
        return;
    }
    /* Output belongs to the message that follows it. */
    capture_release(worker->output);
}

/* A file whose import kills a process fails, and the next process is told to leave it out. */
void pytest_judge_listing(struct pytest_process *process, const struct process_end *end,
                          struct attempt *attempt)
{
    struct worker *worker = process->worker;
    struct suite_run *suite = worker->suite;
    struct pytest_session *session = suite->state;
    const struct fatal_file *known =
        process->importing ? find_fatal_file(session, process->importing) : NULL;
    bool is_new =
        !known || (size_t)(known - session->fatal_files.items) < process->fatal_files_known;
    if (end->damaged || attempt->outcome == OUTCOME_INTERRUPTED || (session->listed && is_new))
        return;
    if (outcome_is_plain(attempt->outcome))
        *attempt = (struct attempt){
            OUTCOME_FAILED, .message = spawn_describe_exit(&worker->arena, end->wait_status)};

    bool is_usage =
        WIFEXITED(end->wait_status) && WEXITSTATUS(end->wait_status) == PYTEST_USAGE_ERROR;
    if (process->importing && !known && !is_usage) {
        attempt->message =
            arena_format(&worker->arena, "while it was collected: %s", attempt->message);
        suite_complete(suite, attempt, process->importing, worker->output);
        array_push(suite->arena, &session->fatal_files, {process->importing, *attempt});
    } else if (is_new && !session->given_up) {
        session->given_up = true;
        suite_complete(suite, attempt, suite->suite->name, worker->output);
        suite_problem(suite, "pytest ended before it had listed its tests", attempt,
                      is_usage && !process->broken);
    }
    worker_discard(worker);
}

static void start_processes(struct pytest_session *session)
{
    int wanted = session->controller ? session->workers + 1 : 1;
    array_each (process, &session->processes)
        wanted -= (*process)->worker != NULL;
    while (wanted-- > 0 && suite_start_worker(session->suite))
        continue;
}

static bool is_listing(const struct pytest_session *session)
{
    return !session->listed && !session->given_up && !*session->settings_error.message &&
           !suite_is_over(session->suite);
}

bool pytest_list(struct suite_run *suite, struct error *error)
{
    struct arena *arena = suite->arena;
    struct pytest_session *session = suite->state = arena_new(arena, struct pytest_session);
    *session = (struct pytest_session){
        .suite = suite,
        .folder = suite_make_folder(suite, arena, error),
        .command = pytest_command_of(arena, suite->suite),
        .hash_seed = arena_format(arena, "%d", suite_use_seed(suite) % SHARED_SEEDS),
        .run_id = arena_format(arena, "%016" PRIx64 "%016" PRIx64, os_random(), os_random()),
        .seeds = value_map(arena),
        .digest = -1,
    };
    if (!session->folder || !pytest_plugin_install(session, error))
        return false;
    while (is_listing(session)) {
        start_processes(session);
        if (is_listing(session))
            suite_wait(suite);
    }
    /* A worker holds the test after its current one too. A session needs them all to begin. */
    suite->min_requests = session->controller ? 2 : SIZE_MAX;
    suite->max_requests = 8;
    if (session->listed && !*session->settings_error.message)
        return true;
    array_each (process, &session->processes)
        if ((*process)->worker)
            worker_discard((*process)->worker);
    suite->jobs.count = 0;
    *error = session->settings_error;
    return !*error->message;
}
