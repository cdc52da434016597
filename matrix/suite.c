/* Reads an entry of `suites`. */
#include <sys/param.h>

#include "base/text.h"
#include "matrix/field.h"
#include "matrix/reader.h"

/* How each kind of suite is written. What it does is in runners/. */
static const struct form {
    const char *kind;
    enum { SUBJECT_SCRIPT, SUBJECT_PATTERNS, SUBJECT_WORDS } subject;
    const char *keys[3];
} forms[] = {
    {"run", SUBJECT_SCRIPT, {NULL}},
    {"programs", SUBJECT_PATTERNS, {"args", "wrapper"}},
    {"kernels", SUBJECT_PATTERNS, {"defines", "include"}},
    {"gtest", SUBJECT_PATTERNS, {"args", "wrapper"}},
    {"catch2", SUBJECT_PATTERNS, {"args", "wrapper"}},
    {"ctest", SUBJECT_WORDS, {NULL}},
    {"pytest", SUBJECT_WORDS, {"command"}},
};

/* Finds the one kind that the entry names, and checks its keys against that kind's. */
static const struct form *find_form(struct reader *reader, const struct value *entry)
{
    struct arena *arena = reader->arena;
    const struct form *found = NULL;
    struct strings kinds = {0};
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
        const struct member *member = value_member(entry, form->kind);
        if (member && found) {
            error_at(reader->error, member->at, "a suite is of one kind, not both %s and %s",
                     found->kind, form->kind);
            return NULL;
        }
        found = member ? form : found;
        array_push(arena, &kinds, form->kind);
    }

    struct strings keys = text_split(arena, "name if paths working-directory", " ");
    array_each (kind, &kinds)
        array_push(arena, &keys, *kind);
    for (const char *const *key = found ? found->keys : NULL; key && *key; key++)
        array_push(arena, &keys, *key);
    if (!reader_check_keys(reader, entry, "a suite", keys.items, LEVEL_SUITE))
        return NULL;
    if (!found)
        error_at(reader->error, entry->at, "a suite needs one of these keys: %s",
                 text_join(arena, &kinds, ", "));
    return found;
}

static bool read_subjects(struct reader *reader, const struct form *form, const struct value *value,
                          struct suite *suite)
{
    if (form->subject == SUBJECT_WORDS)
        return field_words(reader->arena, value, form->kind, &suite->subjects, reader->error);
    if (form->subject == SUBJECT_SCRIPT && !value_is_scalar(value))
        return error_at(reader->error, value->at, "%s must be a shell command, not %s", form->kind,
                        value_describe(reader->arena, value));
    if (!field_strings(reader->arena, value, form->kind, &suite->subjects, reader->error))
        return false;
    return suite->subjects.count || reader->checking ||
           error_at(reader->error, value->at, "%s is empty in the cell '%s'", form->kind,
                    reader->cell->name);
}

/* The cell's health check vouches for one kind of device; the CPU needs none. */
static bool agree_on_devices(struct reader *reader, struct suite *suite)
{
    struct settings *cell = &reader->cell->settings;
    enum device_kind device = suite->settings.device;
    if (device == cell->device)
        cell->devices = MAX(cell->devices, suite->settings.devices);
    return device == cell->device || device == DEVICE_CPU || reader->checking ||
           error_at(reader->error, suite->settings.given_at[SETTING_DEVICE],
                    "a suite can use its cell's device (%s) or cpu, not %s; set the device at the "
                    "top level or in platforms",
                    device_kind_names[cell->device], device_kind_names[device]);
}

static bool check_name(struct reader *reader, const struct suite *suite)
{
    array_each (other, &reader->cell->suites)
        if (!reader->checking && text_equal(other->name, suite->name))
            return error_at(reader->error, suite->at,
                            "the suite on line %d is named '%s' too; give each its own name",
                            other->at.line, suite->name);
    return true;
}

bool suite_read(struct reader *reader, const struct value *written)
{
    struct arena *arena = reader->arena;
    struct error *error = reader->error;
    const struct form *form = find_form(reader, written);
    const struct value *entry = form ? reader_evaluate(reader, written, NULL) : NULL;
    if (!entry)
        return false;

    struct suite suite = {.name = form->kind,
                          .kind = form->kind,
                          .at = entry->at,
                          .settings = reader->cell->settings};
    if (!field_text(arena, value_get(entry, "name"), "name", &suite.name, error) ||
        !check_name(reader, &suite) || !reader_folder(reader, entry, &suite.folder) ||
        !read_subjects(reader, form, value_get(entry, form->kind), &suite) ||
        !field_words(arena, value_get(entry, "args"), "args", &suite.arguments, error) ||
        !field_words(arena, value_get(entry, "wrapper"), "wrapper", &suite.wrapper, error) ||
        !field_words(arena, value_get(entry, "command"), "command", &suite.command, error) ||
        !field_strings(arena, value_get(entry, "include"), "include", &suite.include, error) ||
        !field_variables(arena, value_get(entry, "defines"), "defines", &suite.defines, error) ||
        !reader_settings(reader, written, &suite.settings) || !reader_paths(reader, written))
        return false;
    settings_apply(arena, &suite.settings, reader->options);
    array_push(arena, &reader->cell->suites, suite);
    return agree_on_devices(reader, &suite);
}
