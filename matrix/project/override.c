#include "matrix/project/override.h"

#include <sys/param.h>

#include "base/data/document.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "matrix/expr/field.h"
#include "matrix/project/reader.h"
#include "matrix/project/spec.h"
#include "results/run.h"

static const struct value *load(struct arena *arena, const struct value *root,
                                const struct value *name, struct error *error)
{
    const char *path = path_join(arena, path_folder(arena, root->at.file), name->text);
    if (file_exists(path))
        return document_load(arena, path, error);
    error_at(error, name->at, "the file of overrides %s does not exist", path);
    return NULL;
}

const struct value *overrides_gather(struct arena *arena, const struct value *root,
                                     struct value *files, struct error *error)
{
    const struct value *written = value_get(root, "overrides");
    if (!field_is_given(written) || (written->type != VALUE_LIST && written->type != VALUE_STRING))
        return root;
    struct values items =
        written->type == VALUE_LIST ? written->items : (struct values){&written, 1};
    struct value *entries = value_list(arena);
    array_each (item, &items) {
        if ((*item)->type != VALUE_STRING) {
            value_append(arena, entries, *item);
            continue;
        }
        const struct value *list = value_get(files, (*item)->text);
        if (!list && !(list = load(arena, root, *item, error)))
            return NULL;
        if (field_is_given(list) && list->type != VALUE_LIST) {
            error_at(error, list->at, "a file of overrides holds a list, not %s",
                     value_describe(arena, list));
            return NULL;
        }
        value_put(arena, files, (*item)->text, list);
        array_each (entry, &list->items)
            value_append(arena, entries, *entry);
    }
    struct value *gathered = value_copy(arena, root);
    value_put(arena, gathered, "overrides", entries);
    return gathered;
}

static double start_of_day(const char *date)
{
    SCOPED_ARENA(scratch);
    return timestamp_parse(arena_format(&scratch, "%sT00:00:00Z", date));
}

static bool read_until(struct reader *reader, const struct value *value, const char **until)
{
    return field_text(reader->arena, value, "until", until, reader->error) &&
           (!*until || text_equal(timestamp_date(reader->arena, start_of_day(*until)), *until) ||
            error_at(reader->error, value->at, "until must be a date such as 2027-01-31, not %s",
                     value_describe(reader->arena, value)));
}

bool override_read(struct reader *reader, const struct value *written)
{
    struct arena *arena = reader->arena;
    struct error *error = reader->error;
    if (!spec_check(arena, written, &override_spec, NULL, error))
        return false;
    if (!field_is_given(value_get(written, "tests")))
        return error_at(error, written->at, "an override needs a pattern in 'tests'");

    struct override override = {.at = written->at};
    const struct value *entry = reader_evaluate(reader, written, NULL);
    bool skip = false;
    if (!entry || !reader_settings(reader, written, &override.layer) ||
        !field_strings(arena, value_get(entry, "tests"), "tests", &override.tests, error) ||
        !field_switch(arena, value_get(entry, "skip"), "skip", &skip, error) ||
        !field_text(arena, value_get(entry, "reason"), "reason", &override.reason, error) ||
        !read_until(reader, value_get(entry, "until"), &override.until))
        return false;
    if (field_is_given(value_get(entry, "skip")))
        override.skip = skip ? SKIP_YES : SKIP_NO;
    array_push(arena, &reader->cell->overrides, override);
    return true;
}

/* An id starts with the name of its suite. */
static bool may_match(const struct cell *cell, const char *pattern)
{
    array_each (suite, &cell->suites)
        if (!strncmp(pattern, suite->name, MIN(strcspn(pattern, "*?"), strlen(suite->name))))
            return true;
    return false;
}

/* What the overrides do to the cell's tests, without the words that explain it. */
static const struct value *effects_on(struct arena *arena, const struct cell *cell)
{
    struct value *effects = value_list(arena);
    array_each (override, &cell->overrides) {
        struct value *effect = value_map(arena);
        const struct value *settings = settings_to_value(arena, &override->layer);
        for (int id = 0; id < SETTING_COUNT; id++)
            if (settings_given(&override->layer, id))
                value_put(arena, effect, settings_table[id].name,
                          value_get(settings, settings_table[id].name));
        value_put_number(arena, effect, "skip", override->skip);
        array_each (pattern, &override->tests) {
            if (!may_match(cell, *pattern))
                continue;
            value_append(arena, effects, value_string(arena, *pattern));
            value_append(arena, effects, effect);
        }
    }
    return effects;
}

bool overrides_differ(const struct cell *a, const struct cell *b)
{
    SCOPED_ARENA(scratch);
    return !matrix_values_equal(effects_on(&scratch, a), effects_on(&scratch, b));
}

const struct override *override_skipping(const struct cell *cell, const char *id)
{
    const struct override *last = NULL;
    array_each (override, &cell->overrides)
        if (override->skip != SKIP_UNSET && glob_match_any(&override->tests, id))
            last = override;
    return last && last->skip == SKIP_YES ? last : NULL;
}

bool override_has_expired(const struct override *override, double now)
{
    return override->until && now >= start_of_day(override->until) + SECONDS_PER_DAY;
}
