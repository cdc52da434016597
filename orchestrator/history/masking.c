#include "orchestrator/history/masking.h"

#include "base/text.h"
#include "results/log.h"
#include "runners/output/secrets.h"

#define MASK "***"

enum { LONGEST_LOG = 1 << 20 };

struct strings mask_find_secrets(struct arena *arena, const struct project *project)
{
    struct environment environment = environment_inherited(arena);
    struct strings declared = {0};
    if (project)
        array_each (cell, &project->cells)
            array_each (name, &cell->secrets)
                if (text_index(*name, declared.items) < 0)
                    array_push(arena, &declared, *name);
    return secrets_find(arena, &environment, &declared);
}

struct masking {
    struct arena *arena;
    const struct strings *secrets;
    struct ARRAY_OF(const char **) logs;
};

/* Returns `text` itself if it has nothing to hide. */
static const char *masked(struct arena *arena, const struct strings *secrets, const char *text)
{
    text = secrets_hide_text(arena, secrets, text);
    SCOPED_BUFFER(hidden);
    const char *rest = text;
    size_t length;
    for (const char *password = text; (password = secrets_next_url_password(password, &length));) {
        if (length == strlen(MASK) && text_starts_with(password, MASK))
            continue;
        buffer_add(&hidden, rest, (size_t)(password - rest));
        buffer_add_text(&hidden, MASK);
        rest = password + length;
    }
    return hidden.length ? arena_format(arena, "%s%s", hidden.bytes, rest) : text;
}

static void mask(const struct masking *masking, const char **text)
{
    *text = *text ? masked(masking->arena, masking->secrets, *text) : NULL;
}

static void mask_values(const struct masking *masking, const struct value **map)
{
    if (!*map)
        return;
    struct value *copy = value_copy(masking->arena, *map);
    array_each (member, &copy->members)
        if (member->value->type == VALUE_STRING)
            member->value = value_string(
                masking->arena, masked(masking->arena, masking->secrets, member->value->text));
    *map = copy;
}

static void mask_failure(struct masking *masking, const char **message, const char **log)
{
    mask(masking, message);
    if (*log)
        array_push(masking->arena, &masking->logs, log);
}

static bool files_hold_secrets(const struct masking *masking, const struct cell_result *result)
{
    array_each (log, &masking->logs) {
        SCOPED_ARENA(scratch);
        SCOPED_BUFFER(text);
        log_read(result, **log, LONGEST_LOG, &text);
        if (text.length && masked(&scratch, masking->secrets, text.bytes) != text.bytes)
            return true;
    }
    return false;
}

/* The log files are the user's and must not change, so they are masked in memory. */
static void load_logs(const struct masking *masking, struct cell_result *result)
{
    array_each (log, &masking->logs) {
        SCOPED_BUFFER(text);
        log_read(result, **log, LONGEST_LOG, &text);
        **log = buffer_keep(&text, masking->arena);
    }
    result->folder = NULL;
}

void mask_output(struct arena *arena, const struct strings *secrets, struct cell_result *result)
{
    struct masking masking = {arena, secrets};
    mask(&masking, &result->reason);
    mask_values(&masking, &result->versions);
    array_each (problem, &result->problems)
        mask_failure(&masking, &problem->message, &problem->log);
    array_each (test, &result->tests) {
        mask(&masking, &(*test)->id);
        mask_values(&masking, &(*test)->details.properties);
        array_each (metric, &(*test)->details.metrics)
            mask(&masking, &metric->name);
        array_each (attempt, &(*test)->attempts)
            mask_failure(&masking, &attempt->message, &attempt->log);
    }
    if (result->folder && files_hold_secrets(&masking, result))
        load_logs(&masking, result);
    if (!result->folder)
        array_each (log, &masking.logs)
            mask(&masking, *log);
}

struct masked_name {
    const char *original;
    const char *masked; /* with its number, if it needs one */
};

static bool is_taken(const struct name_masker *masker, const char *name)
{
    array_each (seen, &masker->seen)
        if (text_equal(seen->masked, name))
            return true;
    return false;
}

const char *mask_name(struct name_masker *masker, const char *name)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = masker->arena;
    const char *plain = name ? masked(&scratch, masker->secrets, name) : "";
    if (!strstr(plain, MASK))
        return name;
    array_each (seen, &masker->seen)
        if (text_equal(seen->original, name))
            return seen->masked;
    const char *unique = arena_string(arena, plain);
    for (int number = 2; is_taken(masker, unique); number++)
        unique = arena_format(arena, "%s #%d", plain, number);
    array_push(arena, &masker->seen, {arena_string(arena, name), unique});
    return unique;
}

static const struct value *mask_matrix(struct name_masker *masker, const struct value *value)
{
    struct value *copy = value_copy(masker->arena, value);
    if (copy->type == VALUE_STRING)
        copy->text = mask_name(masker, copy->text);
    array_each (item, &copy->items)
        *item = mask_matrix(masker, *item);
    array_each (member, &copy->members)
        member->value = mask_matrix(masker, member->value);
    return copy;
}

void mask_cell(struct name_masker *masker, struct cell_result *result)
{
    result->name = mask_name(masker, result->name);
    result->shard = mask_name(masker, result->shard);
    if (result->matrix)
        result->matrix = mask_matrix(masker, result->matrix);
    array_each (option, &result->options)
        *option = masked(masker->arena, masker->secrets, *option);
}

void mask_run_names(struct name_masker *masker, struct matrix_run *run)
{
    array_each (result, &run->results)
        mask_cell(masker, *result);
    array_each (job, &run->jobs)
        job->name = mask_name(masker, job->name);
}

void mask_run(const struct strings *secrets, struct matrix_run *run)
{
    array_each (result, &run->results)
        mask_output(run->arena, secrets, *result);
    mask_run_names(&(struct name_masker){run->arena, secrets}, run);
}
