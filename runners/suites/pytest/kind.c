/* `pytest`: its processes, as they run tests. */
#include <sys/param.h>
#include <sys/wait.h>

#include "base/path.h"
#include "base/text.h"
#include "runners/engine/helper.h"
#include "runners/suites/pytest/session.h"

/* How long a test that timed out gets for its `finally` blocks and fixture teardown. */
enum { TEARDOWN_SECONDS = 30 };

static const struct value *greet(const struct pytest_process *process)
{
    static const char *const roles[] = {[ROLE_FIRST] = "first",
                                        [ROLE_SESSION] = "session",
                                        [ROLE_WORKER] = "worker",
                                        [ROLE_REPORTER] = "reporter"};
    struct worker *worker = process->worker;
    struct arena *arena = &worker->arena;
    const struct pytest_session *session = worker->suite->state;
    struct value *fatal_files = value_map(arena);
    fatal_files->exact_keys = true;
    array_each (file, &session->fatal_files)
        value_put_text(arena, fatal_files, file->name, attempt_reason(&file->attempt));

    struct value *greeting = value_map(arena);
    value_put_text(arena, greeting, "role", roles[process->role]);
    value_put_number(arena, greeting, "serial", process->serial);
    value_put(arena, greeting, "fatal_files", fatal_files);
    value_put_number(arena, greeting, "seed", worker->suite->seed);
    value_put_flag(arena, greeting, "keep_going", worker->suite->keeps_going);
    value_put(arena, greeting, "seeds", session->seeds);
    value_put_flag(arena, greeting, "quiet",
                   worker->suite->only_listing || worker->suite->rechecking);
    if (!environment_get(&worker->environment, "PYTHONHASHSEED")) {
        environment_set(arena, &worker->environment, "PYTHONHASHSEED", session->hash_seed);
        value_put_flag(arena, greeting, "hash_seed", true);
    }
    return greeting;
}

/* Projects pick a device or a port by a worker's number, so a new worker reuses a free one. */
static bool register_worker(struct pytest_process *process, struct error *error)
{
    struct worker *worker = process->worker;
    struct arena *arena = &worker->arena;
    const struct pytest_session *session = worker->suite->state;
    if (!session->controller->worker)
        return error_set(error, STATUS_FAILED, "the pytest that configures its workers has ended");
    const char *id = arena_format(arena, "gw%d", worker->number);
    environment_set(arena, &worker->environment, "PYTEST_XDIST_WORKER", id);
    environment_set(arena, &worker->environment, "PYTEST_XDIST_WORKER_COUNT",
                    arena_format(arena, "%d", session->workers));
    environment_set(arena, &worker->environment, "PYTEST_XDIST_TESTRUNUID", session->run_id);

    struct value *request = value_map(arena);
    value_put_number(arena, request, "node", process->serial);
    value_put_text(arena, request, "id", id);
    value_put_number(arena, request, "count", session->workers);
    value_put_text(arena, request, "run", session->run_id);
    worker_send(session->controller->worker, request);
    return true;
}

static bool start(struct worker *worker, struct error *error)
{
    struct suite_run *suite = worker->suite;
    struct pytest_session *session = suite->state;
    struct pytest_process *process = worker->state = arena_new(suite->arena, struct pytest_process);
    *process = (struct pytest_process){worker, session->next_role, (int)session->processes.count,
                                       session->fatal_files.count,
                                       .collected = session->next_role == ROLE_REPORTER};
    array_push(suite->arena, &session->processes, process);
    if (suite->rechecking && !session->controller)
        pytest_save_reports(session);
    /* Tests have tmp_path, and compilers keep caches here that should outlast a worker. */
    environment_set(&worker->arena, &worker->environment, "TMPDIR",
                    environment_get(&suite->environment, "TMPDIR"));
    pytest_plugin_offer(session, &worker->arena, &worker->environment);
    const struct value *greeting = greet(process);
    if ((process->role == ROLE_WORKER && !register_worker(process, error)) ||
        !worker_spawn(worker, session->command.items, NULL, error)) {
        process->worker = NULL;
        session->given_up = true;
        return false;
    }
    worker_send(worker, greeting);
    return true;
}

/* The last session is first sent the others' results, so that its reports are complete. */
static void put_session_options(struct pytest_process *process, struct arena *arena,
                                struct value *request)
{
    struct worker *worker = process->worker;
    struct suite_run *suite = worker->suite;
    size_t open = 0, red = 0;
    array_each (job, &suite->jobs) {
        open += !(*job)->settled;
        red += job_is_red(*job);
    }
    process->is_last =
        process->role == ROLE_SESSION && !suite->rechecking && open == worker_count_jobs(worker);
    array_each (job, &suite->jobs)
        if (process->is_last && ((const struct pytest_case *)(*job)->detail)->index >= 0)
            pytest_send_result(worker, *job);

    bool is_limited = suite->most_failures && !suite->rechecking;
    worker->rounds = MAX(suite->repeat, 1);
    value_put_number(arena, request, "most_failures",
                     is_limited ? MAX(suite->most_failures - (int)red, 1) : 0);
    value_put_flag(arena, request, "last", process->is_last);
}

static bool is_pytests(const struct job *job, enum setting_id id)
{
    const char *origin = job->settings->given_at[id].file;
    return origin == pytest_options || origin == job->test->id;
}

/* Whether gridci's `reruns` have been set by something that is stronger than pytest's. */
static bool has_own_reruns(const struct job *job)
{
    return settings_given(job->settings, SETTING_RERUNS) && !is_pytests(job, SETTING_RERUNS);
}

static const struct value *request(struct worker *worker, struct arena *arena, struct job *job)
{
    struct pytest_process *process = worker->state;
    const struct pytest_case *known = job->detail;
    struct value *map = value_map(arena);
    if (!process->sent.count)
        put_session_options(process, arena, map);
    value_put_number(arena, map, "job", (double)process->sent.count);
    value_put_text(arena, map, "name", job->name);
    if (job_count_rounds(job) > 1)
        value_put_number(arena, map, "rounds", job_count_rounds(job));
    value_put_number(arena, map, "index", known->index);
    value_put_number(arena, map, "failures", (double)test_count_failures(job->test));
    value_put_flag(arena, map, "own_reruns", has_own_reruns(job) || worker->suite->rechecking);
    value_put_flag(arena, map, "own_timeout", !is_pytests(job, SETTING_TIMEOUT));
    array_push(&worker->arena, &process->sent, job);
    return map;
}

static void on_phase(struct worker *worker, const struct value *message)
{
    const struct job *job = worker_current_job(worker);
    if (job)
        worker_set_deadline(worker, value_get_flag(message, "fixtures")
                                        ? job->settings->compile_timeout
                                        : job->settings->timeout);
}

static void on_start(struct pytest_process *process, const struct value *message)
{
    size_t number = (size_t)value_get_number(message, "job", 0);
    process->crash_reruns = value_get_number(message, "reruns", 0);
    if (number < process->sent.count &&
        worker_case_started(process->worker, process->sent.items[number]))
        on_phase(process->worker, message);
}

static void on_end(struct pytest_process *process, const struct value *message)
{
    SCOPED_ARENA(scratch);
    struct worker *worker = process->worker;
    struct job *job = worker_current_job(worker);
    int outcome = helper_reported_outcome(message);
    if (!job || outcome < 0)
        return;
    const char *metrics = value_get_text(message, "metrics", NULL);
    struct pytest_case *known = job->detail;
    known->latest = (struct record){process->serial, value_get_number(message, "record", -1)};
    pytest_place_test(job, message);
    worker_case_ended(
        worker, &(struct ending){
                    {outcome, .message = value_get_text(message, "message", NULL)},
                    .expected_failure = value_get_flag(message, "expected"),
                    .damaged = value_get_flag(message, "damaged"),
                    .has_unwound = value_get_flag(message, "unwound"),
                    .is_final = value_get_flag(message, "final"),
                    .rerun = value_get_flag(message, "rerun") ? RERUN_IN_THIS_PROCESS : RERUN_NONE,
                    .errors = value_get_text(message, "errors", NULL),
                    .metrics = metrics ? path_join(&scratch, worker->folder, metrics) : NULL,
                    .properties = value_get(message, "properties"),
                });
}

static void on_finish(struct pytest_process *process, const struct value *message)
{
    struct suite_run *suite = process->worker->suite;
    struct pytest_session *session = suite->state;
    const char *summary = value_get_text(message, "summary", NULL);
    process->finished = true;
    process->failed = value_get_flag(message, "failed");
    process->stopped = value_get_flag(message, "stopped");
    if (process->role != ROLE_WORKER && !suite->rechecking)
        session->summary = summary ? arena_string(suite->arena, summary) : NULL;
}

static void on_node(struct pytest_session *session, const struct value *message)
{
    size_t serial = (size_t)value_get_number(message, "serial", 0);
    struct worker *worker =
        serial < session->processes.count ? session->processes.items[serial]->worker : NULL;
    if (worker)
        worker_send(worker, value_map(&worker->arena));
}

static void refuse_second_start(struct worker *worker)
{
    struct pytest_session *session = worker->suite->state;
    if (!session->given_up)
        suite_problem(
            worker->suite, "its command starts pytest more than once",
            &(struct attempt){OUTCOME_FAILED,
                              .message = "a `run` suite, or --as run, takes it as one test"},
            true);
    session->given_up = true;
    suite_stop(worker->suite);
    worker_discard(worker);
}

static void on_message(struct worker *worker, const struct value *message)
{
    struct pytest_process *process = worker->state;
    const char *type = value_get_text(message, "type", "");
    if (text_equal(type, "started")) {
        on_start(process, message);
    } else if (text_equal(type, "ended")) {
        on_end(process, message);
    } else if (text_equal(type, "phase")) {
        on_phase(worker, message);
    } else if (text_equal(type, "unwinding")) {
        pytest_keep_output(worker, false);
        worker_let_unwind(worker, MIN(worker->suite->settings->compile_timeout, TEARDOWN_SECONDS));
    } else if (text_equal(type, "hello")) {
        worker_set_main_process(worker, (pid_t)value_get_number(message, "process", 0));
    } else if (text_equal(type, "twice")) {
        refuse_second_start(worker);
    } else if (text_equal(type, "node")) {
        on_node(worker->suite->state, message);
    } else if (text_equal(type, "finished")) {
        on_finish(process, message);
    } else if (text_equal(type, "wrote")) {
        if (process->is_last)
            pytest_note_reports(worker->suite->state, message);
    } else if (!process->collected) {
        pytest_on_listing_message(process, type, message);
    }
}

/* A plugin may fail a session whose tests have passed, as --cov-fail-under does. */
static void judge_session(struct pytest_process *process, const struct process_end *end,
                          struct attempt *attempt)
{
    enum { TESTS_FAILED = 1, INTERRUPTED = 2, NO_TESTS = 5 };
    struct suite_run *suite = process->worker->suite;
    struct pytest_session *session = suite->state;
    int status = WEXITSTATUS(end->wait_status);
    bool had_no_work = process->role == ROLE_SESSION ? !process->sent.count : !suite->jobs.count;
    bool is_explained = status == 0 || status == NO_TESTS || had_no_work ||
                        (process->failed &&
                         (status == TESTS_FAILED || (status == INTERRUPTED && process->stopped))) ||
                        (suite_is_over(suite) && process->role != ROLE_SESSION);
    *attempt = is_explained ? (struct attempt){OUTCOME_PASSED}
                            : (struct attempt){OUTCOME_FAILED,
                                               .message = spawn_describe_exit(
                                                   &process->worker->arena, end->wait_status)};
    if (process->stopped && !suite->rechecking)
        suite_stop(suite);
    if (process->is_last)
        session->reports_are_stale = false;
    if (!end->cases && worker_first_job(process->worker) && is_explained)
        *attempt = (struct attempt){OUTCOME_FAILED, .message = "pytest ended without running it"};
}

static void judge(struct worker *worker, const struct process_end *end, struct ending *ending)
{
    struct pytest_process *process = worker->state;
    const struct job *job = worker_current_job(worker);
    pytest_keep_output(worker, true);
    if (!process->collected)
        pytest_judge_listing(process, end, &ending->attempt);
    else if (job && !has_own_reruns(job) &&
             (double)test_count_failures(job->test) < process->crash_reruns)
        ending->rerun = RERUN_IN_NEW_PROCESS;
    else if (!job && !end->damaged && !end->stopped && process->finished &&
             WIFEXITED(end->wait_status))
        judge_session(process, end, &ending->attempt);
    process->worker = NULL;
}

const struct suite_kind pytest_kind = {
    .name = "pytest",
    .feeding = FEED_STREAM,
    .from_command = pytest_from_command,
    .list = pytest_list,
    .start = start,
    .request = request,
    .on_message = on_message,
    .judge = judge,
    .recorded = pytest_recorded,
    .finish = pytest_finish,
};
