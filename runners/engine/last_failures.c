#include "runners/engine/last_failures.h"

#include <unistd.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "results/failures.h"
#include "results/formats.h"
#include "results/json.h"
#include "runners/engine/selection.h"
#include "runners/engine/timings.h"
#include "runners/output/folder.h"

#define LIST_FILE ".failed"

static struct last_failures read_list(struct arena *arena, const char *folder)
{
    SCOPED_BUFFER(text);
    struct error ignored;
    const char *path = path_join(arena, folder, LIST_FILE);
    const struct value *list =
        file_read(path, LARGEST_TIMINGS, &text, &ignored)
            ? json_parse(arena, buffer_text(&text), text.length, (struct position){path}, &ignored)
            : NULL;
    return (struct last_failures){value_get_strings(arena, list, "tests"),
                                  (int)result_json_get_count(list, "seed")};
}

/* The result's own failures, and those of `earlier` that it has not run. */
static struct last_failures update(struct arena *arena, const struct last_failures *earlier,
                                   const struct cell_result *result)
{
    struct strings own = failures_of_cell(arena, result, true);
    struct last_failures updated = {own, own.count ? result->seed : earlier->seed};
    struct value *has_run = value_map(arena);
    has_run->exact_keys = true;
    array_each (id, &earlier->ids)
        value_put(arena, has_run, *id, value_boolean(false));
    array_each (test, &result->tests)
        if ((*test)->status != TEST_NOT_RUN && value_member(has_run, (*test)->id))
            value_put(arena, has_run, (*test)->id, value_boolean(true));
    array_each (member, &has_run->members)
        if (!member->value->boolean)
            array_push(arena, &updated.ids, member->key);
    return updated;
}

/* A run that was killed has left only its journal. */
struct last_failures last_failures_read(struct arena *arena, const char *folder)
{
    SCOPED_BUFFER(journal);
    struct error ignored;
    struct cell_result last = {0};
    struct last_failures listed = read_list(arena, folder);
    if (file_read(path_join(arena, folder, FOLDER_JOURNAL), LARGEST_TIMINGS, &journal, &ignored))
        format_read_journal(arena, &journal, "the last run", &last, &ignored);
    return update(arena, &listed, &last);
}

/* A test that the run has looked for in vain no longer exists. */
static bool has_looked_for(const struct run *run, const char *id)
{
    const struct cell_result *result = run->result;
    return !run_is_over(run) && !result->problems.count && !result->tally.of[TEST_NOT_RUN] &&
           !run->cell->lacks_suites && selection_wants(run, id);
}

void last_failures_save(struct run *run)
{
    SCOPED_ARENA(scratch);
    struct last_failures listed = read_list(&scratch, run->folder->path);
    struct last_failures earlier = {.seed = listed.seed};
    array_each (id, &listed.ids)
        if (!has_looked_for(run, *id))
            array_push(&scratch, &earlier.ids, *id);
    struct last_failures failures = update(&scratch, &earlier, run->result);

    const char *path = path_join(&scratch, run->folder->path, LIST_FILE);
    if (!failures.ids.count) {
        unlink(path);
        return;
    }
    struct value *list = value_map(&scratch);
    value_put(&scratch, list, "tests", value_from_strings(&scratch, &failures.ids));
    value_put_number(&scratch, list, "seed", failures.seed);
    const char *text = json_text(&scratch, list);
    file_write(path, text, strlen(text), &(struct error){0}); /* the reports' error will do */
}
