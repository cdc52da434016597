/*
 * The settings that say how tests run. One table describes them, for the project file, the command
 * line and JSON alike. A `struct settings` is a layer: it knows which settings it gives, and where.
 */
#pragma once

#include "results/cell.h"

enum setting_id {
    SETTING_ENABLED,
    SETTING_OPTIONAL,
    SETTING_DEVICE,
    SETTING_DEVICES,
    SETTING_MODEL,
    SETTING_HEALTH,
    SETTING_HEALTH_LEVEL,
    SETTING_HEALTH_CHECKS,
    SETTING_SHARDS,
    SETTING_TIMEOUT,
    SETTING_COMPILE_TIMEOUT,
    SETTING_CELL_TIMEOUT,
    SETTING_RERUNS,
    SETTING_WORKERS,
    SETTING_ISOLATE,
    SETTING_EXCLUSIVE,
    SETTING_DEVICES_PER_TEST,
    SETTING_VRAM,
    SETTING_SKIPS,
    SETTING_FLAKY,
    SETTING_QUARANTINE,
    SETTING_MIN_TESTS,
    SETTING_AGAINST,
    SETTING_BUDGET,
    SETTING_REGRESSIONS,
    SETTING_THRESHOLD,
    SETTING_COMPILER,
    SETTING_GUARDS,
    SETTING_RELAUNCHES,
    SETTING_SANITIZE,
    SETTING_QUEUE_TIMEOUT,
    SETTING_MACHINE_RETRIES,
    SETTING_KEEP_LOGS,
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

enum { COUNT_AUTO = -1 }; /* for a count that may be `auto` */

enum enabled { ENABLED_TRUE, ENABLED_FALSE, ENABLED_ALWAYS };
enum policy { POLICY_ALLOW, POLICY_FAIL };
enum health_level { HEALTH_QUICK, HEALTH_MEMORY, HEALTH_DEEP };
enum compiler { COMPILER_AUTO, COMPILER_NVCC, COMPILER_NVRTC };
enum sanitizer { SANITIZE_OFF, SANITIZE_MEMCHECK, SANITIZE_RACECHECK };
extern const char *const sanitizer_names[];

/* Where the table gives a count a least value above 0, or for a time or size, 0 is "not set". */
struct settings {
    enum enabled enabled;
    bool optional;

    enum device_kind device;
    int devices;
    const char *model;
    bool health;
    enum health_level health_level;
    const struct value *health_checks; /* a map of strings, or NULL */
    int shards;

    double timeout;
    double compile_timeout;
    double cell_timeout;
    int reruns;

    int workers;
    bool isolate;
    bool exclusive;
    int devices_per_test;
    double vram; /* in bytes */

    enum policy skips;
    enum policy flaky;
    bool quarantine;
    int min_tests;

    const char *against;
    double budget;
    enum policy regressions;
    double threshold; /* 0.02 is 2% */

    enum compiler compiler;
    bool guards;
    int relaunches;
    enum sanitizer sanitize;

    double queue_timeout;
    int machine_retries;
    int keep_logs; /* in days */

    const struct value *env; /* a map of strings, or NULL */

    struct position given_at[SETTING_COUNT]; /* no file: not given */
};

/* The narrowest thing that a setting can be given for. */
enum setting_level { LEVEL_CELL, LEVEL_SUITE, LEVEL_TEST };

struct setting {
    const char *name;
    enum setting_type {
        TYPE_CHOICE,
        TYPE_COUNT,
        TYPE_DURATION,
        TYPE_PERCENT,
        TYPE_SIZE,
        TYPE_SWITCH,
        TYPE_TEXT,
        TYPE_VARIABLES
    } type;
    enum setting_level level;
    size_t offset;
    size_t size;
    const char *help;
    const char *const *choices;
    int least, most;
    bool may_be_auto;
    const char *default_text; /* for the manual, where the default depends on the suite */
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

/* Applies what `layer` gives to `settings`. Variables merge; all else is replaced. */
void settings_apply(struct arena *arena, struct settings *settings, const struct settings *layer);

static inline bool settings_given(const struct settings *settings, enum setting_id id)
{
    return settings->given_at[id].file != NULL;
}

/* Every setting by its name, with durations in seconds. */
struct value *settings_to_value(struct arena *arena, const struct settings *settings);
