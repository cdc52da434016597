#include "matrix/project/spec.h"

#include "base/text.h"
#include "matrix/expr/field.h"

/* clang-format off */
#define KEYS(...) ((const struct key_spec[]){__VA_ARGS__, {NULL}})
#define CONDITION {"if", SHAPE_TEXT, "an expression that must hold"}
#define PATHS {"paths", SHAPE_TEXTS, "the files whose change --changed picks it for"}
#define BUILD {"build", SHAPE_MAP, "what is built once, for all the cells that give its name", &build_spec}
#define WRAPPER {"wrapper", SHAPE_TEXTS, "a command to run each program under"}
#define FOLDER {"working-directory", SHAPE_TEXT, "where it runs, from the project file's folder"}

const struct map_spec project_spec = {"a project file", KEYS(
    {"matrix", SHAPE_GITHUB, "a matrix, or the name of a file that holds one"},
    {"inputs", SHAPE_NAMED, "values that a dispatch or -f can set", &input_spec},
    {"name", SHAPE_TEXT, "each cell's name"},
    {"runs-on", SHAPE_GITHUB, "the labels of each cell's runner"},
    {"container", SHAPE_GITHUB, "each cell's container; an empty image is none"},
    {"platforms", SHAPE_ENTRIES, "settings for some of the cells", &platform_spec},
    BUILD,
    {"setup", SHAPE_ENTRIES, "commands before the suites", &step_spec},
    {"activate", SHAPE_TEXT, "shell whose environment the checks and suites inherit"},
    {"checks", SHAPE_ENTRIES, "the project's own health checks", &step_spec},
    {"suites", SHAPE_ENTRIES, "the tests, in the order that they run", &suite_spec},
    {"teardown", SHAPE_ENTRIES, "commands after the suites, however those went", &step_spec},
    {"artifacts", SHAPE_TEXTS, "the files to keep with the results"},
    {"overrides", SHAPE_ENTRIES_OR_FILES, "settings for single tests, or files of them", &override_spec},
    {"secrets", SHAPE_TEXTS, "variables whose values saved logs must hide"},
    {"paths-ignore", SHAPE_TEXTS, "the files whose change needs no cell"}
), true, LEVEL_CELL};

const struct map_spec platform_spec = {"a platform", KEYS(CONDITION, PATHS, BUILD), true, LEVEL_CELL};

const struct map_spec input_spec = {"an input", KEYS(
    {"description", SHAPE_TEXT, "what GitHub's form says of it"},
    {"type", SHAPE_TEXT, "string, boolean, number or choice"},
    {"options", SHAPE_TEXTS, "the values of a choice"},
    {"default", SHAPE_TEXT, "its value where none is given"},
    {"required", SHAPE_TEXT, "whether GitHub's form insists on a value"}
)};

const struct map_spec build_spec = {"a build", KEYS(
    {"name", SHAPE_TEXT, "cells that give the same one share the build"},
    {"runs-on", SHAPE_GITHUB, "the labels of its runner"},
    {"container", SHAPE_GITHUB, "its container; an empty image is none"},
    {"env", SHAPE_VARIABLES, "environment variables"},
    {"steps", SHAPE_ENTRIES, "the commands that build", &step_spec},
    {"outputs", SHAPE_TEXTS, "the files and folders that the cells get"}
)};

const struct map_spec step_spec = {"a step", KEYS(
    {"run", SHAPE_TEXT, "a shell command"},
    {"name", SHAPE_TEXT, "what to call it"},
    CONDITION,
    {"timeout", SHAPE_DURATION, "the deadline for one try"},
    {"retries", SHAPE_COUNT, "further tries, after growing pauses"},
    {"blame", SHAPE_BLAME, "whose fault its failure is"},
    {"env", SHAPE_VARIABLES, "environment variables"},
    FOLDER
)};

const struct map_spec override_spec = {"an override", KEYS(
    {"tests", SHAPE_TEXTS, "patterns for the tests' ids; * and ? are special"},
    CONDITION,
    {"skip", SHAPE_TEXT, "whether the tests are skipped"},
    {"reason", SHAPE_TEXT, "why the override is there"},
    {"until", SHAPE_TEXT, "the date, as 2027-01-31, after which the report names it"}
), true, LEVEL_TEST};

const struct map_spec suite_spec = {"a suite", KEYS(
    {"name", SHAPE_TEXT, "the first part of its tests' ids"},
    CONDITION,
    PATHS,
    FOLDER,
    {"activate", SHAPE_TEXT, "shell whose environment this suite inherits"}
), true, LEVEL_SUITE};

static const struct key_spec program_keys[] = {
    {"args", SHAPE_TEXTS, "arguments for each program"},
    WRAPPER,
    {NULL},
};

const struct suite_kind_spec suite_kind_specs[] = {
    {{"run", SHAPE_TEXT, "a shell command, which is one test"}, SUBJECT_SCRIPT},
    {{"programs", SHAPE_TEXTS, "executables, each one test"}, SUBJECT_PATTERNS, program_keys},
    {{"kernels", SHAPE_TEXTS, "kernel tests in C"}, SUBJECT_PATTERNS, KEYS(
        {"defines", SHAPE_VARIABLES, "macros for the kernels and their tests"},
        {"include", SHAPE_TEXTS, "folders to look for headers in"},
        {"flags", SHAPE_TEXTS, "options for the CUDA compiler"},
        {"libraries", SHAPE_TEXTS, "names or files of what launchers are linked with"})},
    {{"gtest", SHAPE_TEXTS, "GoogleTest programs"}, SUBJECT_PATTERNS, program_keys},
    {{"catch2", SHAPE_TEXTS, "Catch2 programs"}, SUBJECT_PATTERNS, program_keys},
    {{"ctest", SHAPE_TEXTS, "a build folder, then ctest's arguments"}, SUBJECT_WORDS, KEYS(WRAPPER)},
    {{"pytest", SHAPE_TEXTS, "pytest's arguments"}, SUBJECT_WORDS, KEYS(
        {"command", SHAPE_TEXTS, "what starts pytest"})},
    {{NULL}},
};
/* clang-format on */

void spec_add_names(struct arena *arena, const struct key_spec *keys, struct strings *names)
{
    for (; keys && keys->name; keys++)
        array_push(arena, names, keys->name);
}

const struct key_spec *spec_find(const struct map_spec *spec, const char *name)
{
    for (const struct key_spec *key = spec->keys; key->name; key++)
        if (text_equal(key->name, name))
            return key;
    return NULL;
}

static bool check_levels(const struct value *map, const struct map_spec *spec, struct error *error)
{
    array_each (member, &map->members) {
        const struct setting *setting = settings_find(member->key);
        if (setting && setting->level < spec->level)
            return error_at(error, member->at, "%s is a setting of a whole %s, not of %s",
                            member->key, setting->level == LEVEL_CELL ? "cell" : "suite",
                            spec->name);
    }
    return true;
}

bool spec_check(struct arena *arena, const struct value *map, const struct map_spec *spec,
                const struct strings *further, struct error *error)
{
    struct strings names = {0};
    spec_add_names(arena, spec->keys, &names);
    for (size_t i = 0; further && i < further->count; i++)
        array_push(arena, &names, further->items[i]);
    if (spec->has_settings)
        settings_add_names(arena, spec->level, &names);
    return check_levels(map, spec, error) &&
           field_check_keys(arena, map, spec->name, names.items, error);
}
