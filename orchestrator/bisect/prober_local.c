/* Probes on this machine. */
#include <sys/wait.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/process/child.h"
#include "base/text.h"
#include "orchestrator/bisect/prober.h"
#include "results/files.h"
#include "runners/compare/separation.h"
#include "runners/compare/worktree.h"

struct local_prober {
    struct prober prober;
    struct arena *arena;
    const struct question *question;
    struct local_runs runs;

    struct probe *probe;
    const char *results;
};

static bool start(struct prober *prober, struct probe *probe, const char *folder,
                  struct error *error)
{
    (void)error;
    struct local_prober *local = (struct local_prober *)prober;
    local->probe = probe;
    local->results = path_absolute(local->arena, folder);
    return true;
}

/* A commit from before the project had the file is tested by today's. */
static bool provide_project_file(struct arena *arena, const struct local_runs *runs,
                                 const char *folder, struct error *error)
{
    SCOPED_BUFFER(text);
    if (!file_make_folders(folder, error))
        return false;
    if (!runs->project_file)
        return true;
    const char *path = path_join(arena, folder, path_name(runs->project_file));
    return file_exists(path) || (file_read(runs->project_file, SIZE_MAX, &text, error) &&
                                 file_write(path, buffer_text(&text), text.length, error));
}

static const char *place_of(struct arena *arena, const struct local_prober *local, const char *name)
{
    return path_join(arena, path_resolve(arena, local->runs.supervisor->scratch), name);
}

/* Nothing that one commit has built or cached may stand in for another's code. */
static const char *check_out(struct arena *arena, const struct local_prober *local,
                             struct error *error)
{
    const struct local_runs *runs = &local->runs;
    struct loop *loop = &runs->supervisor->loop;
    const char *root = place_of(arena, local, "commit");
    file_remove_tree(root);
    if (local->question->metric &&
        !worktree_check_out(arena, loop, runs->folder, local->question->good,
                            place_of(arena, local, "good"), error))
        return NULL;
    const char *folder =
        worktree_check_out(arena, loop, runs->folder, local->probe->commit, root, error);
    return folder && provide_project_file(arena, runs, folder, error) ? folder : NULL;
}

static void add_option(struct arena *arena, struct strings *words, const char *name,
                       const char *value)
{
    if (value && *value)
        array_push(arena, words, arena_format(arena, "%s=%s", name, value));
}

static struct strings cell_command(struct arena *arena, const struct local_prober *local)
{
    const struct local_runs *runs = &local->runs;
    struct strings words = {0};
    array_push(arena, &words, os_program());
    array_push(arena, &words, "test");
    add_option(arena, &words, "--config", path_name(runs->project_file ?: ""));
    add_option(arena, &words, "--cell", local->question->cell);
    add_option(arena, &words, "--event", runs->event);
    array_each (input, &runs->inputs)
        add_option(arena, &words, "--field", *input);
    return words;
}

static struct strings probe_command(struct arena *arena, const struct local_prober *local)
{
    const struct question *question = local->question;
    struct strings words = cell_command(arena, local);
    struct strings tests = question_tests(arena, question, local->probe);
    add_option(arena, &words, "--options", question_options(arena, question, local->probe));
    if (question->metric)
        add_option(arena, &words, "--against-dir", place_of(arena, local, "good"));
    add_option(arena, &words, "--out", local->results);
    array_each (pattern, &tests)
        add_option(arena, &words, "--tests", *pattern);
    return words;
}

/* The message of a gridci that refuses to start begins so, and may go on for several lines. */
static const char *refusal_of(struct arena *arena, const struct child *child)
{
    const char *message = strstr(buffer_text(&child->output.head), "gridci: ");
    if (!message)
        return spawn_describe_exit(arena, child->wait_status);
    return text_single_spaced(arena, message + strlen("gridci: "), " \n");
}

static bool run_test(const struct local_prober *local, const struct command *command,
                     struct matrix_run *run, struct error *error)
{
    struct child child = {0};
    file_remove_tree(local->results);
    if (!child_start(&local->runs.supervisor->loop, &child, command, error))
        return false;
    child_wait(&child);
    struct capture_ends output = capture_ends(&child.output, CAPTURE_END_SIZE);
    if (local->runs.verbose) {
        terminal_quote(local->runs.terminal, "    ", output.head, output.head_length);
        terminal_quote(local->runs.terminal, "    ", output.tail, output.tail_length);
    }
    struct cell_results results = {0};
    bool read =
        !file_exists(local->results) || results_read(run->arena, local->results, &results, error);
    bool refused = WIFEXITED(child.wait_status) && WEXITSTATUS(child.wait_status) == STATUS_USAGE;
    array_each (result, &results)
        matrix_run_add(run, *result, NULL);
    if (!results.count)
        matrix_run_add_loss(run, "", NULL, NULL, refused ? CELL_FAILED : CELL_MACHINE,
                            refusal_of(run->arena, &child), NULL);
    child_release(&child);
    return read;
}

/* If the ends differ, what they share does not matter. So only they are traced. */
static bool run_separated(const struct local_prober *local, const char *folder,
                          struct matrix_run *run, struct error *error)
{
    struct arena *arena = run->arena;
    struct separation separation = {{place_of(arena, local, "commit"), local->runs.root},
                                    place_of(arena, local, "trace")};
    struct side side = {&(struct run){arena}, &(struct cell){.folder = folder},
                        environment_inherited(arena)};
    file_remove_tree(separation.folder);
    if (!separation_confine(&separation, &side, !local->probe->round && !local->question->metric,
                            error))
        return false;
    environment_set(arena, &side.environment, "PWD", folder);
    environment_set(arena, &side.environment, "TMPDIR", local->runs.supervisor->scratch);
    /* A probe is not the result of the job that bisects. */
    environment_set(arena, &side.environment, "GITHUB_ACTIONS", NULL);
    struct command command = {probe_command(arena, local).items, &side.environment, folder, true};
    bool ran = run_test(local, &command, run, error);
    const char *foreign_file = separation_find_foreign(&separation, &side);
    local->probe->foreign_file = foreign_file ? arena_string(local->arena, foreign_file) : NULL;
    return ran;
}

/* A word of the user's command that names a file of theirs, which the commit lacks; or NULL. */
static const char *find_missing_file(struct arena *arena, const struct local_prober *local,
                                     const char *folder)
{
    array_each (word, &local->runs.command)
        if (file_exists(path_join(arena, local->runs.folder, *word)) &&
            !file_exists(path_join(arena, folder, *word)))
            return *word;
    return NULL;
}

static bool try_once(struct arena *arena, const struct local_prober *local, struct matrix_run *run,
                     struct error *error)
{
    *run = (struct matrix_run){.arena = arena};
    terminal_show_progress(local->runs.terminal,
                           arena_format(arena, "testing %.7s", local->probe->commit));
    const char *folder = check_out(arena, local, error);
    if (!folder)
        matrix_run_add_loss(run, "", NULL, NULL, CELL_MACHINE, arena_string(arena, error->message),
                            NULL);
    if (folder && !run_separated(local, folder, run, error))
        return false;
    const char *missing = folder ? find_missing_file(arena, local, folder) : NULL;
    if (missing && matrix_run_status(run) == STATUS_FAILED) {
        *run = (struct matrix_run){.arena = arena};
        matrix_run_add_loss(run, "", NULL, NULL, CELL_FAILED,
                            arena_format(arena, "it has no %s", missing), NULL);
    }
    return !local->runs.supervisor->loop.stop_requests || github_interrupted(error);
}

static struct probe *wait_for_probe(struct prober *prober, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct local_prober *local = (struct local_prober *)prober;
    struct matrix_run run;
    for (int retries = 0;; retries++) {
        if (!try_once(&scratch, local, &run, error))
            return NULL;
        const struct cell_result *result = run.results.items[0];
        if (cell_result_status(result) != STATUS_MACHINE || retries >= local->runs.machine_retries)
            break;
        terminal_print(local->runs.terminal, STYLE_YELLOW,
                       "Trying %.7s again, as the machine failed: %s\n", local->probe->commit,
                       result->reason ?: "there is no result");
    }
    probe_take_run(local->arena, local->probe, &run);
    local->probe->results = file_exists(local->results) ? local->results : NULL;
    return local->probe;
}

bool prober_local_restore(struct prober *prober, struct error *error)
{
    const struct local_prober *local = (struct local_prober *)prober;
    struct arena *arena = local->arena;
    struct loop *loop = &local->runs.supervisor->loop;
    struct environment environment = environment_inherited(arena);
    struct strings words = cell_command(arena, local);
    struct child child = {0};
    if (!local->probe)
        return true;
    if (loop->stop_requests > 1)
        return github_interrupted(error);
    loop->stop_requests = 0;
    /* To list a command that does nothing is to run set-up and teardown alone. */
    array_push(arena, &words, "--list");
    array_push(arena, &words, "--");
    array_push(arena, &words, "true");
    environment_set(arena, &environment, "GITHUB_ACTIONS", NULL);
    terminal_print(local->runs.terminal, STYLE_DIM,
                   "Running `setup` in your checkout, to install your code again\n");
    if (!child_start(loop, &child,
                     &(struct command){words.items, &environment, local->runs.folder, true}, error))
        return false;
    child_wait(&child);
    bool restored =
        child.wait_status == 0 || error_set(error, STATUS_FAILED, "%s", refusal_of(arena, &child));
    child_release(&child);
    return restored;
}

struct prober *prober_local(struct arena *arena, const struct question *question,
                            struct local_runs runs)
{
    struct local_prober *local = arena_new(arena, struct local_prober);
    *local = (struct local_prober){{1, start, wait_for_probe}, arena, question, runs};
    return &local->prober;
}
