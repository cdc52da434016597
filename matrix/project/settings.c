#include "matrix/project/settings.h"

#include "base/text.h"
#include "matrix/expr/field.h"

const char *const device_kind_names[] = {
    [DEVICE_AUTO] = "auto", [DEVICE_CPU] = "cpu",     [DEVICE_CUDA] = "cuda",
    [DEVICE_HIP] = "hip",   [DEVICE_XPU] = "xpu",     [DEVICE_OPENCL] = "opencl",
    [DEVICE_TPU] = "tpu",   [DEVICE_METAL] = "metal", NULL,
};

static const char *const enabled_names[] = {
    [ENABLED_TRUE] = "true", [ENABLED_FALSE] = "false", [ENABLED_ALWAYS] = "always", NULL};

static const char *const policy_names[] = {[POLICY_ALLOW] = "allow", [POLICY_FAIL] = "fail", NULL};

static const char *const health_level_names[] = {
    [HEALTH_QUICK] = "quick", [HEALTH_MEMORY] = "memory", [HEALTH_DEEP] = "deep", NULL};

static const char *const compiler_names[] = {
    [COMPILER_AUTO] = "auto", [COMPILER_NVCC] = "nvcc", [COMPILER_NVRTC] = "nvrtc", NULL};

const char *const sanitizer_names[] = {[SANITIZE_OFF] = "off",
                                       [SANITIZE_MEMCHECK] = "memcheck",
                                       [SANITIZE_RACECHECK] = "racecheck",
                                       NULL};

const struct settings settings_defaults = {
    .devices = 1,
    .health = true,
    .shards = 1,
    .timeout = 10 * 60,
    .compile_timeout = 10 * 60,
    .budget = 2 * 60,
    .threshold = 0.02,
    .guards = true,
    .queue_timeout = 30 * 60,
    .machine_retries = 2,
    .keep_logs = 30,
};

#define FIELD(member)                                                                              \
    offsetof(struct settings, member), sizeof(__typeof__(settings_defaults.member))

const struct setting settings_table[SETTING_COUNT] = {
    [SETTING_ENABLED] = {"enabled", TYPE_CHOICE, LEVEL_CELL, FIELD(enabled),
                         "whether the cell is chosen; always: whatever files changed",
                         .choices = enabled_names},
    [SETTING_OPTIONAL] = {"optional", TYPE_SWITCH, LEVEL_CELL, FIELD(optional),
                          "whether the cell may fail without failing the run"},
    [SETTING_DEVICE] = {"device", TYPE_CHOICE, LEVEL_SUITE, FIELD(device),
                        "the back end to test on", .choices = device_kind_names},
    [SETTING_DEVICES] = {"devices", TYPE_COUNT, LEVEL_SUITE, FIELD(devices),
                         "how many devices the cell needs", .least = 1, .most = MOST_DEVICES},
    [SETTING_MODEL] = {"model", TYPE_TEXT, LEVEL_CELL, FIELD(model),
                       "words that each device's name must have"},
    [SETTING_HEALTH] = {"health", TYPE_SWITCH, LEVEL_CELL, FIELD(health),
                        "whether the devices are checked first"},
    [SETTING_HEALTH_LEVEL] = {"health-level", TYPE_CHOICE, LEVEL_CELL, FIELD(health_level),
                              "how thoroughly they are checked", .choices = health_level_names},
    [SETTING_HEALTH_CHECKS] = {"health-checks", TYPE_VARIABLES, LEVEL_CELL, FIELD(health_checks),
                               "single checks set to fail, warn or off"},
    [SETTING_SHARDS] = {"shards", TYPE_COUNT, LEVEL_CELL, FIELD(shards),
                        "how many cells share this one's tests", .least = 1, .most = 256},
    [SETTING_TIMEOUT] = {"timeout", TYPE_DURATION, LEVEL_TEST, FIELD(timeout),
                         "the deadline for one attempt of one test"},
    [SETTING_COMPILE_TIMEOUT] =
        {"compile-timeout", TYPE_DURATION, LEVEL_SUITE, FIELD(compile_timeout),
         "the deadline for a compile, a listing, or a worker's start or end"},
    [SETTING_CELL_TIMEOUT] = {"cell-timeout", TYPE_DURATION, LEVEL_CELL, FIELD(cell_timeout),
                              "the deadline for the whole cell"},
    [SETTING_RERUNS] = {"reruns", TYPE_COUNT, LEVEL_TEST, FIELD(reruns),
                        "further attempts after a failure, each in a new process", .most = 100},
    [SETTING_WORKERS] = {"workers", TYPE_COUNT, LEVEL_SUITE, FIELD(workers),
                         "the most tests that run at once, or auto", .may_be_auto = true,
                         .default_text = "1; auto for programs and kernels", .least = 1,
                         .most = 256},
    [SETTING_ISOLATE] = {"isolate", TYPE_SWITCH, LEVEL_TEST, FIELD(isolate),
                         "whether each test gets a new process",
                         .default_text = "as the framework"},
    [SETTING_EXCLUSIVE] = {"exclusive", TYPE_SWITCH, LEVEL_TEST, FIELD(exclusive),
                           "whether a test runs alone on its devices"},
    [SETTING_DEVICES_PER_TEST] = {"devices-per-test", TYPE_COUNT, LEVEL_TEST,
                                  FIELD(devices_per_test), "how many devices a test sees",
                                  .default_text = "all", .least = 1, .most = MOST_DEVICES},
    [SETTING_VRAM] = {"vram", TYPE_SIZE, LEVEL_TEST, FIELD(vram),
                      "the memory that a test needs on each of its devices"},
    [SETTING_SKIPS] = {"skips", TYPE_CHOICE, LEVEL_TEST, FIELD(skips),
                       "whether a skipped test fails the cell", .choices = policy_names},
    [SETTING_FLAKY] = {"flaky", TYPE_CHOICE, LEVEL_TEST, FIELD(flaky),
                       "whether a test that passes on a rerun fails the cell",
                       .choices = policy_names},
    [SETTING_QUARANTINE] = {"quarantine", TYPE_SWITCH, LEVEL_TEST, FIELD(quarantine),
                            "whether a test may fail without failing the cell"},
    [SETTING_MIN_TESTS] = {"min-tests", TYPE_COUNT, LEVEL_SUITE, FIELD(min_tests),
                           "the fewest tests that must run", .most = 100000000},
    [SETTING_AGAINST] = {"against", TYPE_TEXT, LEVEL_CELL, FIELD(against),
                         "a branch, tag or commit to compare the metrics with"},
    [SETTING_BUDGET] = {"budget", TYPE_DURATION, LEVEL_CELL, FIELD(budget),
                        "how long that comparison may measure for"},
    [SETTING_REGRESSIONS] = {"regressions", TYPE_CHOICE, LEVEL_TEST, FIELD(regressions),
                             "whether a metric that it finds worse fails the cell",
                             .choices = policy_names},
    [SETTING_THRESHOLD] = {"threshold", TYPE_PERCENT, LEVEL_TEST, FIELD(threshold),
                           "by how much a metric must be worse for that"},
    [SETTING_COMPILER] = {"compiler", TYPE_CHOICE, LEVEL_SUITE, FIELD(compiler),
                          "what compiles kernel tests' CUDA sources", .choices = compiler_names},
    [SETTING_GUARDS] = {"guards", TYPE_SWITCH, LEVEL_TEST, FIELD(guards),
                        "whether to catch out-of-bounds and unwritten device memory",
                        .default_text = "off; on for kernels"},
    [SETTING_RELAUNCHES] = {"relaunches", TYPE_COUNT, LEVEL_TEST, FIELD(relaunches),
                            "further launches of each kernel, which must give the same result",
                            .most = 100000},
    [SETTING_SANITIZE] = {"sanitize", TYPE_CHOICE, LEVEL_SUITE, FIELD(sanitize),
                          "the tool of compute-sanitizer to run the tests under",
                          .choices = sanitizer_names},
    [SETTING_QUEUE_TIMEOUT] = {"queue-timeout", TYPE_DURATION, LEVEL_CELL, FIELD(queue_timeout),
                               "how long a cell may wait for a runner before that is reported"},
    [SETTING_MACHINE_RETRIES] = {"machine-retries", TYPE_COUNT, LEVEL_CELL, FIELD(machine_retries),
                                 "how often a cell is sent again after a machine's fault",
                                 .most = 10},
    [SETTING_KEEP_LOGS] = {"keep-logs", TYPE_COUNT, LEVEL_CELL, FIELD(keep_logs),
                           "how many days the history keeps logs for", .most = 36500},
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
        if (setting->may_be_auto && value->text && text_equal(value->text, "auto")) {
            *(int *)field = COUNT_AUTO;
            return true;
        }
        return field_count(arena, value, name, setting->least, setting->most, field, error);
    case TYPE_DURATION:
        return field_duration(arena, value, name, field, error);
    case TYPE_PERCENT:
        return field_percent(arena, value, name, field, error);
    case TYPE_SIZE:
        return field_size(arena, value, name, field, error);
    case TYPE_TEXT:
        return field_text(arena, value, name, field, error);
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
        if (*(const int *)field == COUNT_AUTO)
            return value_string(arena, "auto");
        return *(const int *)field < setting->least ? &value_null
                                                    : value_number(arena, *(const int *)field);
    case TYPE_DURATION:
    case TYPE_SIZE:
        return *(const double *)field == 0 ? &value_null
                                           : value_number(arena, *(const double *)field);
    case TYPE_PERCENT:
        return value_string(arena, arena_format(arena, "%g%%", 100 * *(const double *)field));
    case TYPE_TEXT:
        return value_string(arena, *(const char *const *)field);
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
