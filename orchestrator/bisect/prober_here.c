/* Probes on this machine. */
#include <sys/wait.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/process/child.h"
#include "base/text.h"
#include "orchestrator/bisect/prober.h"
#include "results/files.h"
#include "runners/compare/worktree.h"

struct local_prober {
    struct prober prober;
    struct arena *arena;
    const struct question *question;
    struct here here;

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

static const char *file_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* A commit from before the project had the file is tested by today's. */
static bool provide_project_file(struct arena *arena, const struct here *here, const char *folder,
                                 struct error *error)
{
    SCOPED_BUFFER(text);
    if (!file_make_folders(folder, error))
        return false;
    if (!here->project_file)
        return true;
    const char *path = path_join(arena, folder, file_name(here->project_file));
    return file_exists(path) || (file_read(here->project_file, SIZE_MAX, &text, error) &&
                                 file_write(path, buffer_text(&text), text.length, error));
}

/* Nothing that one commit has built or cached may stand in for another's code. */
static const char *check_out(struct arena *arena, const struct local_prober *local,
                             struct error *error)
{
    struct supervisor *supervisor = local->here.supervisor;
    const char *root = path_join(arena, supervisor->scratch, "commit");
    file_remove_tree(root);
    const char *folder = worktree_check_out(arena, &supervisor->loop, local->here.folder,
                                            local->probe->commit, root, error);
    return folder && provide_project_file(arena, &local->here, folder, error) ? folder : NULL;
}

static struct strings command_line(struct arena *arena, const struct local_prober *local)
{
    const char *options = question_options(arena, local->question, local->probe);
    const char *valued[][2] = {
        {"--config", local->here.project_file ? file_name(local->here.project_file) : NULL},
        {"--cell", local->question->cell},
        {"--options", *options ? options : NULL},
        {"--out", local->results},
    };
    struct strings words = {0};
    array_push(arena, &words, os_program());
    array_push(arena, &words, "test");
    for (size_t i = 0; i < COUNT_OF(valued); i++)
        if (valued[i][1])
            array_push(arena, &words, arena_format(arena, "%s=%s", valued[i][0], valued[i][1]));
    array_each (input, &local->here.inputs)
        array_push(arena, &words, arena_format(arena, "--field=%s", *input));
    array_each (pattern, &local->question->tests)
        array_push(arena, &words, arena_format(arena, "--tests=%s", *pattern));
    return words;
}

/* The message of a gridci that refuses to start begins so, and may go on for several lines. */
static const char *refusal_of(struct arena *arena, struct child *child)
{
    const char *output = buffer_text(&child->output.head);
    const char *message = strstr(output, "gridci: ");
    if (!message)
        return spawn_describe_end(arena, child->wait_status);
    struct strings words = text_split(arena, message + strlen("gridci: "), " \n");
    return text_join(arena, &words, " ");
}

static bool run_test(struct arena *arena, const struct local_prober *local, const char *folder,
                     struct matrix_run *run, struct error *error)
{
    struct environment environment = environment_inherited(arena);
    environment_set(arena, &environment, "PWD", folder);
    environment_set(arena, &environment, "TMPDIR", local->here.supervisor->scratch);
    environment_set(arena, &environment, "GITHUB_ACTIONS",
                    NULL); /* a probe is not the job's result */
    struct command command = {command_line(arena, local).items, &environment, folder, true};
    struct child child = {0};
    file_remove_tree(local->results);
    if (!child_start(&local->here.supervisor->loop, &child, &command, error))
        return false;
    child_wait(&child);
    struct capture_ends output = capture_ends(&child.output, CAPTURE_END_SIZE);
    if (local->here.verbose) {
        terminal_quote(local->here.terminal, "    ", output.head, output.head_length);
        terminal_quote(local->here.terminal, "    ", output.tail, output.tail_length);
    }
    struct cell_results results = {0};
    bool read =
        !file_exists(local->results) || results_read(arena, local->results, &results, error);
    array_each (result, &results)
        matrix_run_add(run, *result, NULL);
    if (!results.count) {
        bool refused =
            WIFEXITED(child.wait_status) && WEXITSTATUS(child.wait_status) == STATUS_USAGE;
        matrix_run_add_loss(run, "", NULL, NULL, refused ? CELL_FAILED : CELL_MACHINE,
                            refusal_of(arena, &child), NULL);
    }
    child_release(&child);
    return read;
}

static bool try_once(struct arena *arena, const struct local_prober *local, struct matrix_run *run,
                     struct error *error)
{
    *run = (struct matrix_run){.arena = arena};
    terminal_show_progress(local->here.terminal,
                           arena_format(arena, "testing %.7s", local->probe->commit));
    const char *folder = check_out(arena, local, error);
    if (!folder)
        matrix_run_add_loss(run, "", NULL, NULL, CELL_MACHINE, arena_string(arena, error->message),
                            NULL);
    if (folder && !run_test(arena, local, folder, run, error))
        return false;
    return !local->here.supervisor->loop.stop_requests || github_interrupted(error);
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
        if (cell_result_status(result) != STATUS_MACHINE || retries >= local->here.machine_retries)
            break;
        terminal_print(local->here.terminal, STYLE_YELLOW,
                       "Trying %.7s again, as the machine failed: %s\n", local->probe->commit,
                       result->reason ?: "there is no result");
    }
    probe_take_run(local->arena, local->probe, &run);
    local->probe->results = file_exists(local->results) ? local->results : NULL;
    return local->probe;
}

struct prober *prober_here(struct arena *arena, const struct question *question, struct here here)
{
    struct local_prober *local = arena_new(arena, struct local_prober);
    *local = (struct local_prober){{1, start, wait_for_probe}, arena, question, here};
    return &local->prober;
}
