#include "orchestrator/history/import.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "orchestrator/history/history.h"
#include "orchestrator/history/masking.h"
#include "orchestrator/history/needs.h"
#include "orchestrator/history/parts.h"

static bool find_files(struct arena *arena, const struct import *import, struct result_files *files,
                       struct error *error)
{
    array_each (path, &import->paths) {
        size_t before = files->count;
        if (import->needs && !file_exists(*path))
            continue;
        if (!results_find(arena, *path, files, error))
            return false;
        if (files->count == before && !import->needs)
            return error_set(
                error, STATUS_USAGE,
                "there is no result.json, events.jsonl, JUnit or benchmark file in '%s'", *path);
    }
    array_each (file, files)
        file->name = import->name;
    return true;
}

static bool read_file(struct arena *arena, const struct import *import, struct parts *parts,
                      const struct result_file *file, struct cell_results *results,
                      struct error *error)
{
    size_t before = results->count;
    if (!results_read_file(arena, file, results, error))
        return false;
    for (size_t i = before; i < results->count; i++) {
        mask_output(arena, &import->secrets, results->items[i]);
        parts_separate(parts, file, results->items[i]);
    }
    return true;
}

static bool refuse_empty(const struct import *import, struct error *error)
{
    return error_set(error, STATUS_USAGE, "none of the files in '%s' holds test results",
                     import->paths.items[0]);
}

bool import_runs(struct database *history, const struct import *import, struct error *error)
{
    SCOPED_ARENA(arena);
    struct result_files files = {0};
    struct parts parts = {&arena};
    struct name_masker masker = {&arena, &import->secrets};
    size_t found = 0;
    if (!find_files(&arena, import, &files, error))
        return false;
    database_begin(history, DATABASE_WRITE);
    array_each (file, &files) {
        SCOPED_ARENA(scratch);
        struct cell_results results = {0};
        if (!read_file(&scratch, import, &parts, file, &results, error))
            return false;
        array_each (result, &results) {
            mask_cell(&masker, *result);
            history_import(history, *result);
        }
        found += results.count;
    }
    return found ? database_commit(history, error) : refuse_empty(import, error);
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* `needs` comes from the workflow run that this is part of, though no result may say which. */
static void take_origin_from_job(struct matrix_run *run)
{
    struct run_origin *origin = &run->origin;
    origin->key = origin->key ?: variable("GITHUB_RUN_ID");
    origin->commit = origin->commit ?: variable("GITHUB_SHA");
    origin->branch = origin->branch ?: variable("GITHUB_HEAD_REF") ?: variable("GITHUB_REF_NAME");
}

/* Compares the runs' ids, which only grow, if both have one; otherwise the start times. */
static bool is_newer(const struct cell_result *a, const struct cell_result *b)
{
    if (a->origin.key && b->origin.key)
        return strtoll(a->origin.key, NULL, 10) > strtoll(b->origin.key, NULL, 10);
    return a->started > b->started;
}

static bool have_keys_that_differ(const struct cell_result *a, const struct cell_result *b)
{
    return a->origin.key && b->origin.key && !text_equal(a->origin.key, b->origin.key);
}

/* Two workflows may each test some cells of one commit, and one may check out two commits. */
static bool is_stale(const struct cell_result *result, const struct cell_results *all,
                     const struct cell_result *newest)
{
    array_each (other, all)
        if (have_keys_that_differ(*other, result) && is_newer(*other, result) &&
            cell_results_are_of_one_cell(*other, result) &&
            text_equal((*other)->shard ?: "", result->shard ?: ""))
            return true;
    if (result->origin.key && newest->origin.key && !have_keys_that_differ(result, newest))
        return false;
    return !result->foreign && result->origin.commit && newest->origin.commit &&
           !text_equal(result->origin.commit, newest->origin.commit);
}

/* Adds the results of the newest run to `run`, and returns the stale ones. */
static struct cell_results add_newest(const struct cell_results *results, struct matrix_run *run)
{
    struct cell_results stale = {0};
    const struct cell_result *newest = NULL;
    array_each (result, results)
        if (!(*result)->foreign && (!newest || is_newer(*result, newest)))
            newest = *result;
    if (newest)
        run->origin = newest->origin;
    array_each (entry, results) {
        struct cell_result *result = *entry;
        if (!newest || !is_stale(result, results, newest)) {
            matrix_run_add(run, result, NULL);
            continue;
        }
        matrix_run_add_loss(run, result->name, result->shard, result->matrix, CELL_MISSING,
                            arena_format(run->arena, "its result is from an earlier run, at %.9s",
                                         result->origin.commit ?: "no commit"),
                            NULL);
        array_push(run->arena, &stale, result);
    }
    return stale;
}

bool import_one_run(struct database *history, const struct import *import, struct matrix_run *run,
                    struct error *error)
{
    struct result_files files = {0};
    struct cell_results results = {0};
    struct parts parts = {run->arena, .one_run = true};
    if (!find_files(run->arena, import, &files, error))
        return false;
    array_each (file, &files)
        if (!read_file(run->arena, import, &parts, file, &results, error))
            return false;
    if (!results.count && !import->needs)
        return refuse_empty(import, error);
    struct cell_results stale = add_newest(&results, run);
    if (import->needs) {
        take_origin_from_job(run);
        if (!needs_apply(run, import->needs, error))
            return false;
    }
    struct name_masker masker = {run->arena, &import->secrets};
    mask_run_names(&masker, run);
    database_begin(history, DATABASE_WRITE);
    array_each (result, &stale) {
        mask_cell(&masker, *result);
        history_import(history, *result);
    }
    history_record(history, run);
    return database_commit(history, error);
}
