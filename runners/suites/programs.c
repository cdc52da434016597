/* `programs`: each executable is one test, named by its path. */
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/engine/kind.h"
#include "runners/output/metrics.h"

static bool list(struct suite_run *suite_run, struct error *error)
{
    (void)error;
    struct strings files = suite_files(suite_run);
    array_each (file, &files) {
        SCOPED_ARENA(scratch);
        if (file_is_program(path_join(&scratch, suite_run->suite->folder, *file)))
            suite_add(suite_run, *file, NULL);
    }
    return true;
}

/* A word with a blank is a script, whose shell fills it in. */
static const char *with_metrics_file(struct worker *worker, const char *word)
{
    if (!text_ends_with(word, "$" METRICS_VARIABLE) || strchr(word, ' '))
        return word;
    return arena_format(&worker->arena, "%.*s%s", (int)(strrchr(word, '$') - word), word,
                        environment_get(&worker->environment, METRICS_VARIABLE));
}

static bool start(struct worker *worker, struct error *error)
{
    struct arena *arena = &worker->arena;
    const struct suite *suite = worker->suite->suite;
    struct strings words = {0};
    array_append(arena, &words, &suite->wrapper);
    array_push(arena, &words, path_join(arena, suite->folder, worker_first_job(worker)->name));
    array_each (word, &suite->arguments)
        array_push(arena, &words, with_metrics_file(worker, *word));
    return worker_spawn(worker, words.items, NULL, error);
}

const struct suite_kind programs_kind = {
    .name = "programs", .parallel = true, .list = list, .start = start};
