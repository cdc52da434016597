/* Reads an entry of `suites`. */
#include <sys/param.h>

#include "base/text.h"
#include "matrix/expr/field.h"
#include "matrix/project/reader.h"
#include "matrix/project/spec.h"

/* Finds the one kind that the entry names, and checks its keys against that kind's. */
static const struct suite_kind_spec *find_kind(struct reader *reader, const struct value *entry)
{
    struct arena *arena = reader->arena;
    const struct suite_kind_spec *found = NULL;
    struct strings keys = {0};
    for (const struct suite_kind_spec *kind_spec = suite_kind_specs; kind_spec->kind.name;
         kind_spec++) {
        const struct member *member = value_member(entry, kind_spec->kind.name);
        if (member && found) {
            error_at(reader->error, member->at, "a suite is of one kind, not both %s and %s",
                     found->kind.name, kind_spec->kind.name);
            return NULL;
        }
        found = member ? kind_spec : found;
        array_push(arena, &keys, kind_spec->kind.name);
    }
    spec_add_names(arena, found ? found->keys : NULL, &keys);
    if (!spec_check(arena, entry, &suite_spec, &keys, reader->error))
        return NULL;
    if (!found)
        error_at(reader->error, entry->at, "a suite needs one of these keys: %s",
                 text_join(arena, &keys, ", "));
    return found;
}

static bool read_subjects(struct reader *reader, const struct suite_kind_spec *kind_spec,
                          const struct value *value, struct suite *suite)
{
    if (kind_spec->subject == SUBJECT_WORDS)
        return field_words(reader->arena, value, suite->kind, &suite->subjects, reader->error);
    if (kind_spec->subject == SUBJECT_SCRIPT && !value_is_scalar(value))
        return error_at(reader->error, value->at, "%s must be a shell command, not %s", suite->kind,
                        value_describe(reader->arena, value));
    if (!field_strings(reader->arena, value, suite->kind, &suite->subjects, reader->error))
        return false;
    return suite->subjects.count || reader->checking ||
           error_at(reader->error, value->at, "%s is empty in the cell '%s'", suite->kind,
                    reader->cell->name);
}

/* The cell's health check covers one kind of device, so a suite uses that kind or the CPU. */
static bool check_device(struct reader *reader, struct suite *suite)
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
    const struct suite_kind_spec *kind_spec = find_kind(reader, written);
    const struct value *entry =
        kind_spec ? reader_evaluate(reader, variables_defer(reader, written), NULL) : NULL;
    if (!entry)
        return false;

    struct suite suite = {.name = kind_spec->kind.name,
                          .kind = kind_spec->kind.name,
                          .at = entry->at,
                          .settings = reader->cell->settings};
    if (!field_text(arena, value_get(entry, "name"), "name", &suite.name, error) ||
        !check_name(reader, &suite) ||
        !reader_folder(reader, entry, &suite.working_directory, &suite.folder) ||
        !step_read_activate(reader, entry, &suite.activate) ||
        !read_subjects(reader, kind_spec, value_get(entry, suite.kind), &suite) ||
        !field_words(arena, value_get(entry, "args"), "args", &suite.arguments, error) ||
        !field_words(arena, value_get(entry, "wrapper"), "wrapper", &suite.wrapper, error) ||
        !field_words(arena, value_get(entry, "command"), "command", &suite.command, error) ||
        !field_strings(arena, value_get(entry, "include"), "include", &suite.include, error) ||
        !field_words(arena, value_get(entry, "flags"), "flags", &suite.flags, error) ||
        !field_words(arena, value_get(entry, "libraries"), "libraries", &suite.libraries, error) ||
        !field_variables(arena, value_get(entry, "defines"), "defines", &suite.defines, error) ||
        !reader_settings(reader, written, &suite.settings) ||
        !reader_paths(reader, written, suite.name))
        return false;
    settings_apply(arena, &suite.settings, reader->source->options);
    array_push(arena, &reader->cell->suites, suite);
    return check_device(reader, &suite);
}
