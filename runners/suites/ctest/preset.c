#include "runners/suites/ctest/preset.h"

#include "base/data/document.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/engine/helper.h"

/* ctest has accepted the files, so they have no cycles; the depth only makes sure of an end. */
enum { DEEPEST = 20, LARGEST_ENVIRONMENT = 16 << 20 };

static bool adopt_variables(struct suite_run *suite, const char *path, struct error *error)
{
    struct arena *arena = suite->arena;
    SCOPED_BUFFER(text);
    if (!file_read(path, LARGEST_ENVIRONMENT, &text, error))
        return error_wrap(error, "ctest did not report the preset's variables");
    suite->environment = (struct environment){0};
    for (size_t at = 0; at < text.length; at += strlen(text.bytes + at) + 1)
        array_push(arena, &suite->environment.entries, arena_string(arena, text.bytes + at));
    return true;
}

static bool read_folder(struct arena *arena, const char *output, struct preset *preset,
                        struct error *error)
{
    const char *line = strstr(output, "Test project /");
    if (!line)
        return error_set(error, STATUS_FAILED, "ctest did not report the preset's build folder");
    const char *folder = strchr(line, '/');
    preset->build = arena_copy(arena, folder, strcspn(folder, "\n"));
    return true;
}

/* Macros and conditions are ctest's to work out. */
static bool ask_ctest(struct suite_run *suite, const char *ctest, const char *folder,
                      const char *name, struct preset *preset, struct error *error)
{
    static const char script[] = {
#include "runners/suites/ctest/variables.cmake.bytes"
    };
    SCOPED_ARENA(scratch);
    const char *temporary = suite_make_folder(suite, &scratch, error);
    const char *path = temporary ? path_join(&scratch, temporary, "variables.cmake") : NULL;
    if (!path || !file_write(path, script, strlen(script), error))
        return false;
    const char *listing[] = {ctest, "--preset", name, "-N", NULL};
    const char *scripted[] = {ctest, "--preset", name, "-S", path, NULL};
    struct helper where = {"ctest", .command = {listing, &suite->environment, folder}};
    struct helper variables = {"ctest", .command = {scripted, &suite->environment, folder}};
    helpers_run(suite, &(struct helpers){(struct helper *[]){&where, &variables}, 2});
    /* Before 4.0 a script that builds nothing is an error, so only its file counts. */
    return helper_check(&where, error) && read_folder(suite->arena, where.output, preset, error) &&
           adopt_variables(suite, path_join(&scratch, temporary, "variables"), error);
}

/* Adds the test presets of a file, and of those that it includes, by name. */
static void gather(struct arena *arena, const char *path, int depth, struct value *presets)
{
    struct error error;
    const struct value *root = depth < DEEPEST ? document_load(arena, path, &error) : NULL;
    array_each (preset, value_get_items(root, "testPresets"))
        value_put(arena, presets, value_get_text(*preset, "name", ""), *preset);
    struct strings included = value_get_strings(arena, root, "include");
    array_each (file, &included)
        gather(arena, path_join(arena, path_folder(arena, path), *file), depth + 1, presets);
}

/* A key of `execution`, from the preset or else from the first of its parents that has it. */
static const struct value *look_up(const struct value *presets, const char *name, const char *key,
                                   int depth)
{
    const struct value *preset = name && depth < DEEPEST ? value_get(presets, name) : NULL;
    const struct value *found = value_get(value_get(preset, "execution"), key);
    const struct value *parents = value_get(preset, "inherits");
    if (found || !parents)
        return found;
    array_each (parent, &parents->items)
        found = found ?: look_up(presets, (*parent)->text, key, depth + 1);
    return found ?: look_up(presets, parents->text, key, depth + 1);
}

static bool add_spec_file(struct arena *arena, const struct value *spec, const char *folder,
                          struct strings *arguments, struct error *error)
{
    static const char macro[] = "${sourceDir}";
    if (!spec || !spec->text)
        return true;
    bool from_source = text_starts_with(spec->text, macro);
    const char *rest = spec->text + (from_source ? strlen(macro) : 0);
    array_push(arena, arguments,
               arena_format(arena, "--resource-spec-file=%s%s", from_source ? folder : "", rest));
    return !strchr(rest, '$') ||
           error_at(error, spec->at, "gridci expands no macro in '%s' but a leading %s", spec->text,
                    macro);
}

bool preset_read(struct suite_run *suite, const char *ctest, const char *folder, const char *name,
                 struct preset *preset, struct error *error)
{
    struct arena *arena = suite->arena;
    if (!ask_ctest(suite, ctest, folder, name, preset, error))
        return false;
    struct value *presets = value_map(arena);
    presets->exact_keys = true;
    gather(arena, path_join(arena, folder, "CMakePresets.json"), 0, presets);
    gather(arena, path_join(arena, folder, "CMakeUserPresets.json"), 0, presets);

    struct strings *arguments = &preset->arguments;
    const struct value *jobs = look_up(presets, name, "jobs", 0);
    const struct value *timeout = look_up(presets, name, "timeout", 0);
    const struct value *stop = look_up(presets, name, "stopOnFailure", 0);
    const struct value *repeat = look_up(presets, name, "repeat", 0);
    if (jobs)
        array_push(arena, arguments, arena_format(arena, "--parallel=%.0f", jobs->number));
    if (timeout)
        array_push(arena, arguments, arena_format(arena, "--timeout=%g", timeout->number));
    if (stop && stop->boolean)
        array_push(arena, arguments, "--stop-on-failure");
    if (repeat)
        array_push(arena, arguments,
                   arena_format(arena, "--repeat=%s:%.0f", value_get_text(repeat, "mode", ""),
                                value_get_number(repeat, "count", 1)));
    return add_spec_file(arena, look_up(presets, name, "resourceSpecFile", 0), folder, arguments,
                         error);
}
