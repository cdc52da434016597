/* The keys of each map in a project file, other than settings: for its readers and its schema. */
#pragma once

#include "matrix/project/settings.h"

struct key_spec {
    const char *name;
    enum key_shape {
        SHAPE_TEXT,
        SHAPE_TEXTS, /* one, or a list */
        SHAPE_COUNT,
        SHAPE_DURATION,
        SHAPE_BLAME,
        SHAPE_VARIABLES,
        SHAPE_GITHUB,           /* whatever a workflow allows under the same key */
        SHAPE_ENTRIES,          /* a list of maps */
        SHAPE_ENTRIES_OR_FILES, /* the same, or the names of files that hold such lists */
        SHAPE_NAMED,            /* a map of maps */
        SHAPE_MAP,              /* one, or false */
    } shape;
    const char *help;
    const struct map_spec *entries;
};

struct map_spec {
    const char *name;            /* for messages, as in "a step" */
    const struct key_spec *keys; /* ends with one that has no name */
    bool has_settings;
    enum setting_level level; /* takes the settings of this level and of narrower ones */
};

extern const struct map_spec project_spec, platform_spec, input_spec, build_spec, step_spec,
    override_spec;

/* A suite has these keys, and those of one kind. */
extern const struct map_spec suite_spec;

/* The keys of each kind of suite. The code that runs it is in runners/. */
struct suite_kind_spec {
    struct key_spec kind;
    enum { SUBJECT_SCRIPT, SUBJECT_PATTERNS, SUBJECT_WORDS } subject;
    const struct key_spec *keys;
};

/* Ends with an entry whose kind has no name. */
extern const struct suite_kind_spec suite_kind_specs[];

/* Adds the names of `keys`, which may be NULL. */
void spec_add_names(struct arena *arena, const struct key_spec *keys, struct strings *names);

/* NULL if the spec has no such key. */
const struct key_spec *spec_find(const struct map_spec *spec, const char *name);

/* Requires a map with only the spec's keys and settings, and the `further` names (may be NULL). */
bool spec_check(struct arena *arena, const struct value *map, const struct map_spec *spec,
                const struct strings *further, struct error *error);
