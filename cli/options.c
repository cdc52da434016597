#include "cli/options.h"

#include "base/buffer.h"
#include "base/text.h"

#define AT(member) offsetof(struct options, member)

enum {
    FOR_TESTS = FOR_TEST | FOR_RUN,
    FOR_CELLS = FOR_TESTS | FOR_PLAN | FOR_HEALTH,
    FOR_ALL = FOR_CELLS | FOR_EVAL,
};

static const struct option table[] = {
    {"config", OPTION_TEXT, AT(config), FOR_ALL, "FILE", "the project file; default gridci.yml"},
    {"cell", OPTION_TEXT, AT(cell), FOR_ALL & ~FOR_RUN, "CELL",
     "a cell's name, or its matrix values as JSON"},
    {"only", OPTION_LIST, AT(only), FOR_CELLS, "EXPR",
     "only the cells for which an expression, or KEY=GLOB, holds"},
    {"changed", OPTION_TEXT, AT(changed), FOR_PLAN | FOR_RUN, "BASE",
     "only the cells that the changes since BASE need"},

    {"context", OPTION_TEXT, AT(context), FOR_EVAL, "FILE", "a file whose keys are the contexts"},
    {"event", OPTION_TEXT, AT(event), FOR_PLAN, "NAME", "the event that starts the workflow"},
    {"ref", OPTION_TEXT, AT(ref), FOR_PLAN, "REF", "the branch or tag that it runs on"},
    {"field", OPTION_LIST, AT(inputs), FOR_PLAN, "NAME=VALUE", "an input of the workflow", 'f'},
    {"set", OPTION_LIST, AT(set), FOR_PLAN, "PATH=TEXT",
     "a value that cannot be known yet; PATH=@FILE reads it"},
    {"script", OPTION_FLAG, AT(script), FOR_PLAN, NULL, "print one cell's run steps as a script"},
    {"github-output", OPTION_FLAG, AT(github_output), FOR_PLAN, NULL,
     "write the cells as a step's outputs"},

    {"level", OPTION_TEXT, AT(level), FOR_HEALTH, "quick|deep", "how thoroughly to check"},
    {"report-only", OPTION_FLAG, AT(report_only), FOR_HEALTH, NULL, "exit 0 whatever is found"},

    {"as", OPTION_TEXT, AT(as), FOR_TEST, "KIND", "the kind of suite that follows --"},
    {"name", OPTION_TEXT, AT(name), FOR_TEST, "NAME", "what to call the cell in its results"},
    {"tests", OPTION_LIST, AT(tests), FOR_TESTS, "GLOB",
     "only the tests whose ids match; * and ? are special"},
    {"failed", OPTION_FLAG, AT(failed), FOR_TESTS, NULL, "only the tests that failed last time"},
    {"sequence", OPTION_TEXT, AT(sequence), FOR_TEST, "FILE",
     "only the tests that it lists, in its order and one process"},
    {"shard", OPTION_TEXT, AT(shard), FOR_TEST, "I/N", "only one part of the tests"},
    {"timings", OPTION_TEXT, AT(timings), FOR_TESTS, "FILE",
     "earlier times, to balance shards and workers by"},
    {"list", OPTION_FLAG, AT(list), FOR_TEST, NULL, "print the tests' ids, and run none"},
    {"repeat", OPTION_TEXT, AT(repeat), FOR_TESTS, "N",
     "run each test until it has passed N times"},
    {"fail-fast", OPTION_FLAG, AT(fail_fast), FOR_TESTS, NULL, "stop at the first failed test"},
    {"out", OPTION_TEXT, AT(out), FOR_TESTS | FOR_HEALTH, "DIR",
     "where results go; default under .gridci/"},

    {"json", OPTION_FLAG, AT(json), FOR_ALL, NULL,
     "one JSON document on stdout, all else on stderr"},
    {"verbose", OPTION_FLAG, AT(verbose), FOR_TESTS | FOR_PLAN, NULL, "say more", 'v'},
    {"help", OPTION_FLAG, AT(help), FOR_ALL, NULL, "show this text", 'h'},
};

static void add_setting(struct arena *arena, enum setting_id id, unsigned command,
                        struct option_list *list)
{
    static const char *const placeholders[] = {[TYPE_COUNT] = "N",
                                               [TYPE_DURATION] = "TIME",
                                               [TYPE_SIZE] = "SIZE",
                                               [TYPE_SWITCH] = "on|off",
                                               [TYPE_TEXT] = "TEXT"};
    const struct setting *setting = &settings_table[id];
    bool of_health = id == SETTING_DEVICE || id == SETTING_DEVICES || id == SETTING_MODEL ||
                     id == SETTING_TIMEOUT;
    if (setting->type == TYPE_VARIABLES || !(command & FOR_CELLS) ||
        (command == FOR_HEALTH && !of_health))
        return;

    struct option option = {setting->name, OPTION_SETTING, .help = setting->help};
    if (command == FOR_HEALTH && id == SETTING_TIMEOUT)
        option.help = "the deadline for each probe";
    SCOPED_BUFFER(choices);
    for (const char *const *choice = setting->choices; choice && *choice; choice++)
        buffer_join(&choices, "|", *choice);
    option.placeholder =
        choices.length ? buffer_keep(&choices, arena) : placeholders[setting->type];
    array_push(arena, list, option);
}

struct option_list options_of(struct arena *arena, unsigned command)
{
    struct option_list list = {0};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i].commands & command)
            array_push(arena, &list, table[i]);
    for (int id = 0; id < SETTING_COUNT; id++)
        add_setting(arena, (enum setting_id)id, command, &list);
    return list;
}

/* `word` is "--name" or "-n", without any value. */
static const struct option *find(struct arena *arena, const struct option_list *list,
                                 const char *word, struct error *error)
{
    struct strings names = {0};
    array_each (option, list) {
        const char *name = arena_format(arena, "--%s", option->name);
        if (text_equal(word, name) || (word[1] == option->letter && !word[2]))
            return option;
        array_push(arena, &names, name);
    }
    error_choice(error, (struct position){0}, "option", word, names.items);
    return NULL;
}

static bool store(struct arena *arena, const struct option *option, const char *text,
                  struct options *options, struct error *error)
{
    void *field = (char *)options + option->offset;
    if (option->type == OPTION_FLAG) {
        *(bool *)field = true;
        return !text || error_set(error, STATUS_USAGE, "--%s takes no value", option->name);
    }
    if (!text || !*text)
        return error_set(error, STATUS_USAGE, "--%s needs a value: %s", option->name,
                         option->placeholder);
    if (option->type == OPTION_TEXT)
        *(const char **)field = text;
    if (option->type == OPTION_LIST)
        array_push(arena, (struct strings *)field, text);
    if (option->type != OPTION_SETTING)
        return true;

    struct value *value = value_string(arena, text);
    value->at.file = arena_format(arena, "--%s", option->name);
    array_push(arena, &options->setting_words, value->at.file);
    array_push(arena, &options->setting_words, text);
    return settings_set(arena, &options->settings, settings_find(option->name), value, error);
}

bool options_parse(struct arena *arena, unsigned command, const char *const *words,
                   struct options *options, struct error *error)
{
    struct option_list list = options_of(arena, command);
    while (*words && !text_equal(*words, "--")) {
        const char *word = *words++;
        if (word[0] != '-' || !word[1]) {
            array_push(arena, &options->operands, word);
            continue;
        }
        size_t length = strcspn(word, "=");
        const struct option *option = find(arena, &list, arena_copy(arena, word, length), error);
        if (!option)
            return false;
        const char *text = word[length] ? word + length + 1 : NULL;
        if (!text && option->type != OPTION_FLAG && *words && !text_equal(*words, "--"))
            text = *words++;
        if (!store(arena, option, text, options, error))
            return false;
    }
    while (*words && *++words)
        array_push(arena, &options->after_dashes, *words);
    return true;
}
