#include "orchestrator/dispatch/record.h"

#include <time.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "orchestrator/github/listing.h"

#define RECORD_FILE "dispatch.json"

enum {
    FORMAT = 1,
    NONCE_DIGITS = 12,
    SIZE_LIMIT = 8 << 20,
    LONGEST_RUN = 35 * SECONDS_PER_DAY, /* GitHub's limit */
};

static const char *const state_names[] = {"new", "in-doubt", "accepted", NULL};

const char *dispatch_nonce_in(struct arena *arena, const char *title)
{
    for (const char *start = title; (start = strstr(start, RECORD_NONCE_PREFIX)); start++) {
        const char *end = start + strlen(RECORD_NONCE_PREFIX);
        if (strspn(end, "0123456789abcdef") < NONCE_DIGITS)
            continue;
        end += NONCE_DIGITS;
        size_t number = *end == '.' ? strspn(end + 1, "0123456789") : 0;
        return arena_copy(arena, start, (size_t)(end - start) + (number ? number + 1 : 0));
    }
    return "";
}

static const char *site_text(struct arena *arena, const struct github_site *site)
{
    return arena_format(arena, "%s/repos/%s", site->api, site->repository);
}

static struct value *spec_to_value(struct arena *arena, const struct dispatch_spec *spec)
{
    struct value *map = value_map(arena);
    value_put_text(arena, map, "workflow", spec->workflow);
    value_put_text(arena, map, "ref", spec->ref);
    value_put_text(arena, map, "commit", spec->commit);
    value_put(arena, map, "inputs", spec->inputs);
    value_put_text(arena, map, "nonce-input", spec->nonce_input);
    value_put(arena, map, "takes-cells", value_boolean(spec->takes_cells));
    return map;
}

bool dispatch_record_save(const struct dispatch_record *record, struct error *error)
{
    SCOPED_ARENA(arena);
    struct value *dispatches = value_list(&arena);
    array_each (each, &record->dispatches) {
        const struct dispatch *dispatch = *each;
        struct value *map = value_map(&arena);
        value_put_text(&arena, map, "nonce", dispatch->nonce);
        value_put(&arena, map, "cells", value_from_strings(&arena, &dispatch->cells));
        value_put_text(&arena, map, "commit", dispatch->commit);
        value_put_text(&arena, map, "state", state_names[dispatch->state]);
        value_put_number(&arena, map, "newest-before", (double)dispatch->newest_before);
        value_put_number(&arena, map, "run", (double)dispatch->run);
        value_append(&arena, dispatches, map);
    }
    struct value *map = spec_to_value(&arena, &record->spec);
    value_put_number(&arena, map, "format", FORMAT);
    value_put_text(&arena, map, "site", record->site);
    value_put_number(&arena, map, "started", record->started);
    value_put(&arena, map, "left", value_boolean(record->left));
    value_put(&arena, map, "sendings", dispatches);
    const char *text = json_text(&arena, map);
    return file_write(path_join(&arena, record->folder, RECORD_FILE), text, strlen(text), error);
}

static struct dispatch *read_dispatch(struct arena *arena, const struct value *map)
{
    int state = text_index(value_get_text(map, "state", ""), state_names);
    struct dispatch *dispatch = arena_new(arena, struct dispatch);
    *dispatch = (struct dispatch){
        .nonce = value_get_text(map, "nonce", "none"),
        .cells = value_get_strings(arena, map, "cells"),
        .commit = value_get_text(map, "commit", NULL),
        .state = state < 0 ? DISPATCH_IN_DOUBT : (enum dispatch_state)state,
        .newest_before = github_number(map, "newest-before"),
        .run = github_number(map, "run"),
    };
    return dispatch;
}

/* False for a record that is damaged, or of another version: its purpose is unknown. */
static bool load(struct arena *arena, const char *folder, struct dispatch_record *record)
{
    SCOPED_BUFFER(text);
    struct error ignored;
    if (!file_read(path_join(arena, folder, RECORD_FILE), SIZE_LIMIT, &text, &ignored))
        return false;
    const struct value *map =
        json_parse(arena, buffer_text(&text), text.length, (struct position){0}, &ignored);
    *record = (struct dispatch_record){
        .arena = arena,
        .site = value_get_text(map, "site", ""),
        .spec = {value_get_text(map, "workflow", ""), value_get_text(map, "ref", ""),
                 value_get_text(map, "commit", ""), value_get(map, "inputs") ?: &value_null,
                 value_get_text(map, "nonce-input", NULL),
                 (value_get(map, "takes-cells") ?: &value_null)->boolean},
        .started = value_get_number(map, "started", 0),
        .left = (value_get(map, "left") ?: &value_null)->boolean,
    };
    array_each (dispatch, &(value_get(map, "sendings") ?: &value_null)->items)
        array_push(arena, &record->dispatches, read_dispatch(arena, *dispatch));
    return value_get_number(map, "format", 0) == FORMAT && record->dispatches.count &&
           record->spec.inputs->type == VALUE_MAP;
}

struct wanted {
    const char *site;
    const char *spec; /* as JSON; or else NULL, and the other two */
    int64_t run;
    const char *nonce;
};

static bool is_wanted(const struct dispatch_record *record, const struct wanted *wanted, double age)
{
    const struct dispatch *first = record->dispatches.items[0];
    if (!text_equal(record->site, wanted->site))
        return false;
    if (!wanted->spec)
        return first->run == wanted->run || text_equal(first->nonce, wanted->nonce);
    return !record->left && age < SECONDS_PER_DAY &&
           text_equal(json_text(record->arena, spec_to_value(record->arena, &record->spec)),
                      wanted->spec);
}

static bool resume(struct dispatch_record *record, const char *root, const struct wanted *wanted)
{
    struct arena *arena = record->arena;
    struct strings names = {0};
    glob_paths(arena, root, RECORD_NONCE_PREFIX "*", false, &names);
    array_each (name, &names) {
        SCOPED_ARENA(scratch);
        struct dispatch_record found;
        const char *folder = path_join(arena, root, *name);
        if (!load(&scratch, folder, &found))
            continue;
        double age = (double)time(NULL) - found.started;
        if (age > LONGEST_RUN)
            file_remove_tree(folder);
        int lock = is_wanted(&found, wanted, age) ? file_lock_folder(folder) : -1;
        /* Its last holder may have written more before letting go. */
        if (lock >= 0 && load(arena, folder, &found) && is_wanted(&found, wanted, age)) {
            *record = found;
            record->folder = folder;
            record->lock = lock;
            return true;
        }
        descriptor_close(&lock);
    }
    return false;
}

bool dispatch_record_resume_spec(struct dispatch_record *record, const char *root,
                                 const struct github_site *site, const struct dispatch_spec *spec)
{
    struct arena *arena = record->arena;
    struct wanted wanted = {site_text(arena, site), json_text(arena, spec_to_value(arena, spec))};
    return resume(record, root, &wanted);
}

bool dispatch_record_resume_run(struct dispatch_record *record, const char *root,
                                const struct github_site *site, int64_t run, const char *title)
{
    struct arena *arena = record->arena;
    struct wanted wanted = {site_text(arena, site), NULL, run, dispatch_nonce_in(arena, title)};
    return resume(record, root, &wanted);
}

bool dispatch_record_create(struct dispatch_record *record, const char *root,
                            const struct github_site *site, const struct dispatch_spec *spec,
                            struct error *error)
{
    struct arena *arena = record->arena;
    struct dispatch *first = arena_new(arena, struct dispatch);
    first->nonce = arena_format(arena, RECORD_NONCE_PREFIX "%0*" PRIx64, NONCE_DIGITS,
                                os_random() >> (64 - 4 * NONCE_DIGITS));
    const char *folder = path_join(arena, root, first->nonce);
    if (!file_make_folders(folder, error))
        return false;
    int lock = file_lock_folder(folder);
    if (lock < 0)
        return error_system(error, "cannot lock %s", folder);
    *record = (struct dispatch_record){
        arena, folder, lock, site_text(arena, site), *spec, (double)time(NULL)};
    array_push(arena, &record->dispatches, first);
    return true;
}

struct dispatch *dispatch_record_add(struct dispatch_record *record, const struct strings *cells,
                                     const char *commit)
{
    struct dispatch *dispatch = arena_new(record->arena, struct dispatch);
    const char *nonce = arena_format(record->arena, "%s.%zu", record->dispatches.items[0]->nonce,
                                     record->dispatches.count);
    *dispatch = (struct dispatch){nonce, *cells, commit};
    array_push(record->arena, &record->dispatches, dispatch);
    return dispatch;
}

void dispatch_record_close(struct dispatch_record *record)
{
    if (record->folder)
        descriptor_close(&record->lock);
    record->folder = NULL;
}

void dispatch_record_discard(struct dispatch_record *record)
{
    if (record->folder)
        file_remove_tree(record->folder);
    dispatch_record_close(record);
}
