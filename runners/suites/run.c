/* `run`: one shell command, or one command line, as one test. */
#include "runners/engine/kind.h"
#include "runners/engine/shell.h"

static bool from_command(struct arena *arena, const struct strings *words, bool forced,
                         struct suite *suite)
{
    (void)arena;
    (void)forced;
    suite->command = *words;
    return true;
}

static bool list(struct suite_run *suite_run, struct error *error)
{
    (void)error;
    suite_add(suite_run, NULL, NULL);
    return true;
}

static bool start(struct worker *worker, struct error *error)
{
    const struct suite *suite = worker->suite->suite;
    struct strings words = suite->command;
    if (!words.count)
        words = shell_command(&worker->arena, &worker->environment, suite->subjects.items[0]);
    return worker_spawn(worker, words.items, NULL, error);
}

const struct suite_kind run_kind = {
    .name = "run",
    .one_test = true,
    .from_command = from_command,
    .list = list,
    .start = start,
};
