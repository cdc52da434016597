/* The one table of options. Each scalar setting of matrix/settings.h is an option as well. */
#pragma once

#include "matrix/settings.h"

/* The commands that take an option, as bits. */
enum {
    FOR_PLAN = 1 << 0,
    FOR_EVAL = 1 << 1,
    FOR_HEALTH = 1 << 2,
    FOR_TEST = 1 << 3,
    FOR_RUN = 1 << 4,
};

struct options {
    const char *config;
    const char *cell;
    struct strings only;
    const char *changed;
    bool help;
    bool json;
    bool verbose;

    const char *context;
    const char *event;
    const char *ref;
    struct strings inputs;
    struct strings set;
    bool script;
    bool github_output;

    const char *level;
    bool report_only;

    const char *as;
    const char *name;
    const char *out;
    struct strings tests;
    const char *sequence;
    const char *shard;
    const char *timings;
    const char *repeat;
    bool fail_fast;
    bool failed;
    bool list;

    struct settings settings;
    struct strings setting_words; /* as they were given, for commands that repeat this one */
    struct strings operands;
    struct strings after_dashes; /* what follows "--" */
};

struct option {
    const char *name;
    enum { OPTION_FLAG, OPTION_TEXT, OPTION_LIST, OPTION_SETTING } type;
    size_t offset; /* in struct options */
    unsigned commands;
    const char *placeholder; /* for its value */
    const char *help;
    char letter; /* its short form, or 0 */
};
struct option_list ARRAY_OF(struct option);

/* The options of one command, the settings among them. */
struct option_list options_of(struct arena *arena, unsigned command);

/* `words` ends with NULL. */
bool options_parse(struct arena *arena, unsigned command, const char *const *words,
                   struct options *options, struct error *error);
