#include "matrix/settings.h"

#include "base/text.h"
#include "matrix/field.h"

const char *const device_kind_names[] = {
    [DEVICE_AUTO] = "auto", [DEVICE_CPU] = "cpu",     [DEVICE_CUDA] = "cuda",
    [DEVICE_HIP] = "hip",   [DEVICE_XPU] = "xpu",     [DEVICE_OPENCL] = "opencl",
    [DEVICE_TPU] = "tpu",   [DEVICE_METAL] = "metal", NULL,
};

static const char *const policy_names[] = {[POLICY_ALLOW] = "allow", [POLICY_FAIL] = "fail", NULL};

const struct settings settings_defaults = {
    .devices = 1,
    .health = true,
    .timeout = 10 * 60,
    .compile_timeout = 10 * 60,
};

#define FIELD(member)                                                                              \
    offsetof(struct settings, member), sizeof(__typeof__(settings_defaults.member))

const struct setting settings_table[SETTING_COUNT] = {
    [SETTING_DEVICE] = {"device", TYPE_CHOICE, LEVEL_SUITE, FIELD(device),
                        "the back end to test on", .choices = device_kind_names},
    [SETTING_DEVICES] = {"devices", TYPE_COUNT, LEVEL_SUITE, FIELD(devices),
                         "how many devices the cell needs", .least = 1, .most = 1024},
    [SETTING_HEALTH] = {"health", TYPE_SWITCH, LEVEL_CELL, FIELD(health),
                        "whether the devices are checked first"},
    [SETTING_TIMEOUT] = {"timeout", TYPE_DURATION, LEVEL_TEST, FIELD(timeout),
                         "the deadline for one attempt of one test"},
    [SETTING_COMPILE_TIMEOUT] = {"compile-timeout", TYPE_DURATION, LEVEL_SUITE,
                                 FIELD(compile_timeout),
                                 "the deadline for compiling one file or starting one worker"},
    [SETTING_RERUNS] = {"reruns", TYPE_COUNT, LEVEL_TEST, FIELD(reruns),
                        "further attempts after a failure, each in a new process", .most = 100},
    [SETTING_WORKERS] = {"workers", TYPE_COUNT, LEVEL_SUITE, FIELD(workers),
                         "the most tests that run at once", .least = 1, .most = 256},
    [SETTING_EXCLUSIVE] = {"exclusive", TYPE_SWITCH, LEVEL_TEST, FIELD(exclusive),
                           "whether a test runs alone on its devices"},
    [SETTING_SKIPS] = {"skips", TYPE_CHOICE, LEVEL_TEST, FIELD(skips),
                       "whether a skipped test fails the cell", .choices = policy_names},
    [SETTING_FLAKY] = {"flaky", TYPE_CHOICE, LEVEL_TEST, FIELD(flaky),
                       "whether a test that passes on a rerun fails the cell",
                       .choices = policy_names},
    [SETTING_ENV] = {"env", TYPE_VARIABLES, LEVEL_TEST, FIELD(env), "environment variables"},
};

const struct setting *settings_find(const char *name)
{
    for (int id = 0; id < SETTING_COUNT; id++)
        if (text_equal(settings_table[id].name, name))
            return &settings_table[id];
    return NULL;
}

void settings_add_names(struct arena *arena, enum setting_level level, struct strings *names)
{
    for (int id = 0; id < SETTING_COUNT; id++)
        if (settings_table[id].level >= level)
            array_push(arena, names, settings_table[id].name);
}

bool settings_set(struct arena *arena, struct settings *settings, const struct setting *setting,
                  const struct value *value, struct error *error)
{
    if (!field_is_given(value))
        return true;
    settings->given_at[setting - settings_table] = value->at;
    void *field = (char *)settings + setting->offset;
    const char *name = setting->name;
    switch (setting->type) {
    case TYPE_CHOICE:
        return field_choice(arena, value, name, setting->choices, field, error);
    case TYPE_COUNT:
        return field_count(arena, value, name, setting->least, setting->most, field, error);
    case TYPE_DURATION:
        return field_duration(arena, value, name, field, error);
    case TYPE_SWITCH:
        return field_switch(arena, value, name, field, error);
    default:
        return field_variables(arena, value, name, field, error);
    }
}

void settings_apply(struct arena *arena, struct settings *settings, const struct settings *layer)
{
    for (int id = 0; id < SETTING_COUNT; id++) {
        const struct setting *setting = &settings_table[id];
        if (!settings_given(layer, id))
            continue;
        settings->given_at[id] = layer->given_at[id];
        void *field = (char *)settings + setting->offset;
        const void *given = (const char *)layer + setting->offset;
        struct error none; /* the layer's variables were checked when they were read */
        if (setting->type == TYPE_VARIABLES)
            field_variables(arena, *(const struct value *const *)given, setting->name, field,
                            &none);
        else
            memcpy(field, given, setting->size);
    }
}

static const struct value *setting_to_value(struct arena *arena, const struct setting *setting,
                                            const void *field)
{
    switch (setting->type) {
    case TYPE_CHOICE:
        return value_string(arena, setting->choices[*(const int *)field]);
    case TYPE_COUNT:
        /* A count below its least is one that gridci chooses on the machine. */
        return *(const int *)field < setting->least ? &value_null
                                                    : value_number(arena, *(const int *)field);
    case TYPE_DURATION:
        return value_number(arena, *(const double *)field);
    case TYPE_SWITCH:
        return value_boolean(*(const bool *)field);
    default:
        return *(const struct value *const *)field ? *(const struct value *const *)field
                                                   : value_map(arena);
    }
}

struct value *settings_to_value(struct arena *arena, const struct settings *settings)
{
    struct value *map = value_map(arena);
    for (const struct setting *setting = settings_table; setting < settings_table + SETTING_COUNT;
         setting++)
        value_put(arena, map, setting->name,
                  setting_to_value(arena, setting, (const char *)settings + setting->offset));
    return map;
}
