/* The one table of options. Each scalar setting of matrix/project/settings.h is an option as well.
 */
#pragma once

#include "matrix/project/settings.h"

/* The commands that take an option, as bits. */
enum {
    FOR_PLAN = 1 << 0,
    FOR_EVAL = 1 << 1,
    FOR_HEALTH = 1 << 2,
    FOR_TEST = 1 << 3,
    FOR_RUN = 1 << 4,
    FOR_INIT = 1 << 5,
    FOR_DISPATCH = 1 << 6,
    FOR_WATCH = 1 << 7,
    FOR_REPORT = 1 << 8,
    FOR_AGENT = 1 << 9,
    FOR_BUILD = 1 << 10,
    FOR_EXEC = 1 << 11,
    FOR_BISECT = 1 << 12,

    /* No commands, but see request.h. */
    FOR_SENDING = 1 << 20,
    FOR_RECORDING = 1 << 21,
};

struct given_option {
    const char *name;
    const char *text; /* NULL for a flag */
    unsigned commands;
    bool is_setting;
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
    bool runners;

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
    const char *seed;
    const char *failed_in;
    const char *sent;
    const char *command_folder; /* from `sent` */
    bool of_run;                /* likewise */
    const char *failed_step;
    const char *built;
    const char *against_dir;
    bool keep_going;
    bool no_setup;
    bool container;
    bool fail_fast;
    bool failed;
    bool list;

    bool static_cells;
    const char *source;
    bool pages;
    const char *from;
    const char *job;
    bool update;
    bool force;

    const char *repo;
    const char *workflow;
    const char *poll;
    struct strings added;
    bool worktree;
    bool yes;
    bool no_wait;
    bool cancel;
    bool retry;
    bool original;

    const char *good;
    const char *bad;
    const char *metric;
    const char *jobs;
    bool local;

    const char *db;
    struct strings imports;
    bool fetch;
    struct strings compare;
    const char *format;
    bool check;
    const char *needs;
    const char *plan;
    const char *base;
    const char *by;
    const char *group;
    const char *since;

    const char *org;
    const char *runner_dir;
    const char *state_dir;
    const char *token_file;
    const char *token_command;
    struct strings users;
    const char *devices_per_runner;
    struct strings labels;
    const char *runner_group;
    const char *gate_label;
    const char *recheck;
    const char *on_change;
    const char *back_off;

    struct settings settings;
    struct ARRAY_OF(struct given_option) given; /* for commands that repeat this one */
    struct strings operands;
    struct strings after_dashes; /* what follows "--" */
};

struct option {
    const char *name;
    enum {
        OPTION_FLAG,
        OPTION_TEXT,
        OPTION_LIST,  /* it may be given again */
        OPTION_WORDS, /* likewise, and it takes all the words up to the next option */
        OPTION_SETTING
    } type;
    size_t offset; /* in struct options */
    unsigned commands;
    const char *placeholder; /* for its value */
    const char *help;
    char letter; /* its short form, or 0 */
};
struct option_list ARRAY_OF(struct option);

/* The options of one command, the settings among them. */
struct option_list options_of(struct arena *arena, unsigned command);

/* What stands for a setting's value, such as "TIME" or "allow|fail". */
const char *option_placeholder(struct arena *arena, const struct setting *setting);

/* Such as "-f, --field NAME=VALUE". */
const char *option_usage(struct arena *arena, const struct option *option);

/* Adds the two words, unless `value` is NULL. */
void options_add_word(struct arena *arena, struct strings *words, const char *name,
                      const char *value);

/* Adds the option as it can be typed. */
void options_spell(struct arena *arena, const struct given_option *given, struct strings *words);

/* Likewise for each that was given, and is for all of `commands`. */
void options_spell_all(struct arena *arena, const struct options *options, unsigned commands,
                       struct strings *words);

/* `words` ends with NULL. */
bool options_parse(struct arena *arena, unsigned command, const char *const *words,
                   struct options *options, struct error *error);
