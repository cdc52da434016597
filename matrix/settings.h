/*
 * The settings that say how tests run. One table describes them, for the project file, the command
 * line and JSON alike. A `struct settings` is a layer: it knows which settings it gives, and where.
 */
#pragma once

#include "base/value.h"

enum setting_id {
    SETTING_DEVICE,
    SETTING_DEVICES,
    SETTING_HEALTH,
    SETTING_TIMEOUT,
    SETTING_COMPILE_TIMEOUT,
    SETTING_RERUNS,
    SETTING_WORKERS,
    SETTING_EXCLUSIVE,
    SETTING_SKIPS,
    SETTING_FLAKY,
    SETTING_ENV,
    SETTING_COUNT
};

enum device_kind {
    DEVICE_AUTO,
    DEVICE_CPU,
    DEVICE_CUDA,
    DEVICE_HIP,
    DEVICE_XPU,
    DEVICE_OPENCL,
    DEVICE_TPU,
    DEVICE_METAL,
};
extern const char *const device_kind_names[];

enum policy { POLICY_ALLOW, POLICY_FAIL };

struct settings {
    enum device_kind device;
    int devices;
    bool health;
    double timeout;
    double compile_timeout;
    int reruns;
    int workers; /* 0: as many as suit the machine */
    bool exclusive;
    enum policy skips;
    enum policy flaky;
    const struct value *env; /* a map of strings, or NULL */

    struct position given_at[SETTING_COUNT]; /* no file: not given */
};

/* The narrowest thing that a setting can be given for. */
enum setting_level { LEVEL_CELL, LEVEL_SUITE, LEVEL_TEST };

struct setting {
    const char *name;
    enum setting_type { TYPE_CHOICE, TYPE_COUNT, TYPE_DURATION, TYPE_SWITCH, TYPE_VARIABLES } type;
    enum setting_level level;
    size_t offset;
    size_t size;
    const char *help;
    const char *const *choices;
    int least, most;
};

extern const struct setting settings_table[SETTING_COUNT];
extern const struct settings settings_defaults;

/* NULL if there is none of that name. */
const struct setting *settings_find(const char *name);

/* Adds the names of the settings that can be given at `level`. */
void settings_add_names(struct arena *arena, enum setting_level level, struct strings *names);

/* Sets one setting. A value that is not given, as field.h has it, changes nothing. */
bool settings_set(struct arena *arena, struct settings *settings, const struct setting *setting,
                  const struct value *value, struct error *error);

/* Lays what `layer` gives over `settings`. Variables merge; all else is replaced. */
void settings_apply(struct arena *arena, struct settings *settings, const struct settings *layer);

static inline bool settings_given(const struct settings *settings, enum setting_id id)
{
    return settings->given_at[id].file != NULL;
}

/* Every setting by its name, with durations in seconds. */
struct value *settings_to_value(struct arena *arena, const struct settings *settings);
