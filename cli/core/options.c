#include "cli/core/options.h"

#include "base/buffer.h"
#include "base/text.h"

#define AT(member) offsetof(struct options, member)

enum {
    FOR_TESTS = FOR_TEST | FOR_RUN,
    FOR_CELLS = FOR_TESTS | FOR_EXEC | FOR_PLAN | FOR_HEALTH,
    FOR_EVENTS = FOR_TESTS | FOR_EXEC | FOR_PLAN | FOR_EVAL | FOR_BUILD,
    FOR_ANY_TESTS = FOR_TESTS | FOR_DISPATCH | FOR_SENDING,
    FOR_JOBS = FOR_PLAN | FOR_HEALTH | FOR_BUILD | FOR_TEST,
    FOR_FOLLOWING = FOR_DISPATCH | FOR_WATCH,
    FOR_ALL = FOR_CELLS | FOR_EVAL | FOR_BUILD | FOR_INIT | FOR_FOLLOWING | FOR_REPORT | FOR_AGENT |
              FOR_BISECT,
};

static const struct option table[] = {
    {"config", OPTION_TEXT, AT(config), FOR_ALL, "FILE", "the project file; default gridci.yml"},
    {"cell", OPTION_TEXT, AT(cell),
     FOR_PLAN | FOR_EVAL | FOR_HEALTH | FOR_BUILD | FOR_TEST | FOR_EXEC | FOR_BISECT, "CELL",
     "a cell's name, or its matrix values as JSON"},
    {"only", OPTION_LIST, AT(only), FOR_CELLS | FOR_DISPATCH | FOR_BISECT, "EXPR",
     "only the cells for which an expression, or KEY=GLOB, holds"},
    {"changed", OPTION_TEXT, AT(changed), FOR_PLAN | FOR_RUN | FOR_DISPATCH, "BASE",
     "only the cells that the changes since BASE need"},

    {"context", OPTION_TEXT, AT(context), FOR_EVAL, "FILE", "a file whose keys are the contexts"},
    {"event", OPTION_TEXT, AT(event), FOR_EVENTS | FOR_BISECT | FOR_RECORDING, "NAME",
     "the event that starts the run"},
    {"ref", OPTION_TEXT, AT(ref), FOR_EVENTS | FOR_DISPATCH, "REF", "the branch or tag of the run"},
    {"field", OPTION_LIST, AT(inputs), FOR_EVENTS | FOR_DISPATCH | FOR_BISECT | FOR_RECORDING,
     "NAME=VALUE", "an input of the workflow or the project", 'f'},
    {"set", OPTION_LIST, AT(set), FOR_EVENTS, "PATH=TEXT",
     "a value that cannot be known yet; PATH=@FILE reads it"},
    {"script", OPTION_FLAG, AT(script), FOR_PLAN, NULL, "print one cell's run steps as a script"},
    {"github-output", OPTION_FLAG, AT(github_output), FOR_PLAN, NULL,
     "write the cells as a step's outputs"},
    {"runners", OPTION_FLAG, AT(runners), FOR_PLAN, NULL,
     "show the cells that no online runner can serve"},

    {"level", OPTION_TEXT, AT(level), FOR_HEALTH, "quick|memory|deep", "how thoroughly to check"},
    {"report-only", OPTION_FLAG, AT(report_only), FOR_HEALTH, NULL, "exit 0 whatever is found"},

    {"as", OPTION_TEXT, AT(as), FOR_TEST | FOR_DISPATCH | FOR_BISECT | FOR_SENDING, "KIND",
     "the kind of suite that follows --"},
    {"name", OPTION_TEXT, AT(name), FOR_TEST | FOR_REPORT, "NAME",
     "what to call the cell in its results"},
    {"tests", OPTION_LIST, AT(tests), FOR_TESTS | FOR_DISPATCH | FOR_BISECT, "GLOB",
     "only the tests whose ids match; * and ? are special"},
    {"failed", OPTION_FLAG, AT(failed), FOR_TESTS, NULL, "only the tests that failed last time"},
    {"failed-in", OPTION_TEXT, AT(failed_in), FOR_TESTS | FOR_DISPATCH, "RUN",
     "only what failed in a run on GitHub, or in a results folder"},
    {"sequence", OPTION_TEXT, AT(sequence), FOR_TEST, "FILE",
     "only the tests in this file, in its order and in one process"},
    {"shard", OPTION_TEXT, AT(shard), FOR_TEST, "I/N", "only one part of the tests"},
    {"timings", OPTION_TEXT, AT(timings), FOR_TESTS, "FILE",
     "earlier times, to balance shards and workers by"},
    {"list", OPTION_FLAG, AT(list), FOR_TEST, NULL, "print the tests' ids, and run none"},
    {"repeat", OPTION_TEXT, AT(repeat), FOR_ANY_TESTS | FOR_RECORDING, "N",
     "run each test until it has passed N times"},
    {"keep-going", OPTION_FLAG, AT(keep_going), FOR_ANY_TESTS | FOR_RECORDING, NULL,
     "with --repeat, go on after a failure, and give its failure rate"},
    {"seed", OPTION_TEXT, AT(seed), FOR_ANY_TESTS | FOR_BISECT, "N", "the seed of an earlier run"},
    {"options", OPTION_TEXT, AT(sent), FOR_JOBS, "JSON", "in a job, what gridci dispatch sent"},
    {"fail-fast", OPTION_FLAG, AT(fail_fast), FOR_ANY_TESTS, NULL, "stop at the first failed test"},
    {"no-setup", OPTION_FLAG, AT(no_setup), FOR_TESTS | FOR_EXEC, NULL,
     "skip set-up, with any compiling in it, and teardown; reuse its exports"},
    {"container", OPTION_FLAG, AT(container), FOR_TESTS | FOR_EXEC, NULL,
     "run in the cell's image, through docker or podman"},
    {"failed-step", OPTION_TEXT, AT(failed_step), FOR_TEST | FOR_BUILD, "NAME",
     "run nothing, and record that this step of the job failed"},
    {"built", OPTION_TEXT, AT(built), FOR_TEST, "DIR",
     "unpack the outputs that gridci build left here, and build nothing"},
    {"against-dir", OPTION_TEXT, AT(against_dir), FOR_TEST, "DIR",
     "a checkout of the commit to compare with, so that git is not needed"},
    {"out", OPTION_TEXT, AT(out),
     FOR_PLAN | FOR_BUILD | FOR_TESTS | FOR_HEALTH | FOR_FOLLOWING | FOR_REPORT, "DIR",
     "where results go; default under .gridci/"},

    {"static", OPTION_FLAG, AT(static_cells), FOR_INIT, NULL,
     "write the cells out in the workflow, as Gitea needs"},
    {"source", OPTION_TEXT, AT(source), FOR_INIT, "URL@REF", "where the workflows get gridci from"},
    {"pages", OPTION_FLAG, AT(pages), FOR_INIT, NULL, "publish the nightly report to GitHub Pages"},
    {"name", OPTION_TEXT, AT(name), FOR_INIT, "NAME",
     "add a workflow, with a project file and a history of its own"},
    {"from", OPTION_TEXT, AT(from), FOR_INIT, "WORKFLOW", "start from a workflow that you have"},
    {"job", OPTION_TEXT, AT(job), FOR_INIT, "ID", "the job of that workflow to carry over"},
    {"update", OPTION_FLAG, AT(update), FOR_INIT, NULL, "bring the generated files up to date"},
    {"force", OPTION_FLAG, AT(force), FOR_INIT, NULL, "with --update, replace edited files too"},

    {"repo", OPTION_TEXT, AT(repo), FOR_PLAN | FOR_FOLLOWING | FOR_BISECT | FOR_REPORT | FOR_AGENT,
     "OWNER/NAME", "the repository on GitHub"},
    {"workflow", OPTION_TEXT, AT(workflow), FOR_FOLLOWING | FOR_BISECT | FOR_REPORT, "FILE",
     "the workflow, by its file's name"},
    {"worktree", OPTION_FLAG, AT(worktree), FOR_DISPATCH, NULL,
     "test the working tree, by way of a temporary branch"},
    {"add", OPTION_LIST, AT(added), FOR_DISPATCH, "PATH",
     "an untracked file or folder to send too"},
    {"yes", OPTION_FLAG, AT(yes), FOR_DISPATCH, NULL,
     "with --worktree, agree to make the code public"},
    {"poll", OPTION_TEXT, AT(poll), FOR_FOLLOWING, "TIME",
     "how often to ask GitHub; default 5s, or 1s with --worktree"},
    {"no-wait", OPTION_FLAG, AT(no_wait), FOR_FOLLOWING, NULL, "do not follow the run to its end"},
    {"cancel", OPTION_FLAG, AT(cancel), FOR_DISPATCH, NULL, "make Ctrl-C cancel the run"},
    {"cancel", OPTION_FLAG, AT(cancel), FOR_WATCH, NULL, "cancel the run"},
    {"retry", OPTION_FLAG, AT(retry), FOR_WATCH, NULL, "run again the cells that machines broke"},
    {"original", OPTION_FLAG, AT(original), FOR_WATCH, NULL,
     "follow the run that tested this one's commit, and exit as its check did"},

    {"good", OPTION_TEXT, AT(good), FOR_BISECT, "COMMIT",
     "a commit that passed; default from the history"},
    {"bad", OPTION_TEXT, AT(bad), FOR_BISECT, "COMMIT",
     "a commit that fails; default from the history, or with --good HEAD"},
    {"metric", OPTION_TEXT, AT(metric), FOR_BISECT, "GLOB",
     "look for the commit that made this metric worse"},
    {"local", OPTION_FLAG, AT(local), FOR_BISECT, NULL, "test the commits on this machine"},
    {"jobs", OPTION_TEXT, AT(jobs), FOR_BISECT, "N",
     "how many commits the runners get at a time; default 3"},
    {"repeat", OPTION_TEXT, AT(repeat), FOR_BISECT, "N",
     "attempts at each commit; default as many as the test needs"},
    {"ref", OPTION_TEXT, AT(ref), FOR_BISECT, "REF", "the branch whose workflow runs the commits"},
    {"poll", OPTION_TEXT, AT(poll), FOR_BISECT, "TIME", "how often to ask GitHub; default 5s"},

    {"db", OPTION_TEXT, AT(db), FOR_RUN | FOR_FOLLOWING | FOR_BISECT | FOR_REPORT, "FILE",
     "the history; default .gridci/history.db"},
    {"import", OPTION_WORDS, AT(imports), FOR_REPORT, "PATH...",
     "first record these result folders or JUnit files"},
    {"fetch", OPTION_FLAG, AT(fetch), FOR_REPORT, NULL, "first record past runs from GitHub"},
    {"compare", OPTION_WORDS, AT(compare), FOR_REPORT, "A B",
     "what changed from one run to another"},
    {"format", OPTION_TEXT, AT(format), FOR_REPORT,
     "terminal|json|markdown|html|timings|coverage|cost", "what to write"},
    {"by", OPTION_TEXT, AT(by), FOR_REPORT, "KEY", "coverage: the matrix key for its columns"},
    {"group", OPTION_TEXT, AT(group), FOR_REPORT, "REGEX",
     "coverage: the part of a test's id for its rows"},
    {"since", OPTION_TEXT, AT(since), FOR_REPORT, "TIME", "cost: a period or a date; default 30d"},
    {"base", OPTION_TEXT, AT(base), FOR_REPORT, "BRANCH",
     "judge a pull request's failures by this branch's; record nothing"},
    {"check", OPTION_FLAG, AT(check), FOR_REPORT, NULL, "exit with the run's verdict"},
    {"needs", OPTION_TEXT, AT(needs), FOR_REPORT, "JSON",
     "the needs context: how each job ended; @FILE reads it"},
    {"plan", OPTION_TEXT, AT(plan), FOR_REPORT, "DIR",
     "what plan --out wrote: the cells to expect"},

    {"org", OPTION_TEXT, AT(org), FOR_AGENT | FOR_PLAN, "NAME",
     "the organisation that has the runners"},
    {"runner-dir", OPTION_TEXT, AT(runner_dir), FOR_AGENT, "DIR",
     "where GitHub's runner program is"},
    {"state-dir", OPTION_TEXT, AT(state_dir), FOR_AGENT, "DIR", "where the agent keeps its state"},
    {"token-file", OPTION_TEXT, AT(token_file), FOR_AGENT, "FILE", "a file that holds the token"},
    {"token-command", OPTION_TEXT, AT(token_command), FOR_AGENT, "COMMAND",
     "a command that prints a fresh token"},
    {"user", OPTION_LIST, AT(users), FOR_AGENT, "NAME",
     "who jobs run as; once for all slots, or once for each"},
    {"devices-per-runner", OPTION_TEXT, AT(devices_per_runner), FOR_AGENT, "N",
     "the size of a slot; default 1"},
    {"label", OPTION_LIST, AT(labels), FOR_AGENT, "NAME", "a label besides those of the hardware"},
    {"runner-group", OPTION_TEXT, AT(runner_group), FOR_AGENT, "ID", "the group that runners join"},
    {"gate-label", OPTION_TEXT, AT(gate_label), FOR_AGENT, "NAME",
     "keep this label on a registered runner while it is healthy"},
    {"recheck", OPTION_TEXT, AT(recheck), FOR_AGENT, "TIME", "how often an idle slot is checked"},
    {"back-off", OPTION_TEXT, AT(back_off), FOR_AGENT, "TIME",
     "the first pause after a failure at GitHub; default 5s"},
    {"on-change", OPTION_TEXT, AT(on_change), FOR_AGENT, "COMMAND",
     "a command to run when a slot changes state"},

    {"json", OPTION_FLAG, AT(json), FOR_ALL & ~FOR_EXEC, NULL,
     "one JSON document on stdout, all else on stderr"},
    {"verbose", OPTION_FLAG, AT(verbose),
     FOR_CELLS | FOR_BUILD | FOR_FOLLOWING | FOR_BISECT | FOR_REPORT | FOR_AGENT, NULL,
     "print more details", 'v'},
    {"help", OPTION_FLAG, AT(help), FOR_ALL, NULL, "show this text", 'h'},
};

/* The commands that take a setting as an option. */
static unsigned commands_of(enum setting_id id)
{
    enum { FOR_REPEATING = FOR_ANY_TESTS | FOR_BISECT | FOR_RECORDING };
    switch (id) {
    case SETTING_DEVICE:
    case SETTING_MODEL:
    case SETTING_TIMEOUT:
        return FOR_REPEATING | FOR_PLAN | FOR_HEALTH | FOR_AGENT;
    case SETTING_ENABLED:
        return FOR_TESTS | FOR_PLAN | FOR_DISPATCH;
    case SETTING_DEVICES:
        return FOR_REPEATING | FOR_PLAN | FOR_HEALTH;
    case SETTING_QUEUE_TIMEOUT:
    case SETTING_MACHINE_RETRIES:
        return FOR_FOLLOWING | FOR_BISECT;
    case SETTING_KEEP_LOGS:
        return FOR_RUN | FOR_FOLLOWING | FOR_REPORT;
    default:
        return settings_table[id].type == TYPE_VARIABLES ? 0 : FOR_REPEATING | FOR_PLAN;
    }
}

const char *option_placeholder(struct arena *arena, const struct setting *setting)
{
    static const char *const placeholders[] = {
        [TYPE_COUNT] = "N",       [TYPE_DURATION] = "TIME", [TYPE_SIZE] = "SIZE",
        [TYPE_SWITCH] = "on|off", [TYPE_TEXT] = "TEXT",     [TYPE_VARIABLES] = "MAP",
        [TYPE_PERCENT] = "N%",
    };
    SCOPED_BUFFER(choices);
    for (const char *const *choice = setting->choices; choice && *choice; choice++)
        buffer_join(&choices, "|", *choice);
    return choices.length ? buffer_keep(&choices, arena) : placeholders[setting->type];
}

const char *option_usage(struct arena *arena, const struct option *option)
{
    const char *letter = option->letter ? arena_format(arena, "-%c, ", option->letter) : "";
    return arena_format(arena, "%s--%s%s%s", letter, option->name, option->placeholder ? " " : "",
                        option->placeholder ? option->placeholder : "");
}

static void add_setting(struct arena *arena, enum setting_id id, unsigned command,
                        struct option_list *list)
{
    const struct setting *setting = &settings_table[id];
    struct option option = {setting->name, OPTION_SETTING, .commands = commands_of(id),
                            option_placeholder(arena, setting), setting->help};
    if (command & (FOR_HEALTH | FOR_AGENT) && id == SETTING_TIMEOUT)
        option.help = "the deadline for each probe";
    if (id == SETTING_AGAINST)
        option.placeholder = "REF";
    if (command & option.commands)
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

void options_add_word(struct arena *arena, struct strings *words, const char *name,
                      const char *value)
{
    if (!value)
        return;
    array_push(arena, words, name);
    array_push(arena, words, value);
}

void options_spell(struct arena *arena, const struct given_option *given, struct strings *words)
{
    array_push(arena, words, arena_format(arena, "--%s", given->name));
    if (given->text)
        array_push(arena, words, given->text);
}

void options_spell_all(struct arena *arena, const struct options *options, unsigned commands,
                       struct strings *words)
{
    array_each (given, &options->given)
        if ((given->commands & commands) == commands)
            options_spell(arena, given, words);
}

static bool store(struct arena *arena, const struct option *option, const char *text,
                  struct options *options, struct error *error)
{
    void *field = (char *)options + option->offset;
    array_push(arena, &options->given,
               {option->name, text, option->commands, option->type == OPTION_SETTING});
    if (option->type == OPTION_FLAG) {
        *(bool *)field = true;
        return !text || error_set(error, STATUS_USAGE, "--%s takes no value", option->name);
    }
    if (!text || !*text)
        return error_set(error, STATUS_USAGE, "--%s needs a value: %s", option->name,
                         option->placeholder);
    if (option->type == OPTION_TEXT)
        *(const char **)field = text;
    if (option->type == OPTION_LIST || option->type == OPTION_WORDS)
        array_push(arena, (struct strings *)field, text);
    if (option->type != OPTION_SETTING)
        return true;

    struct value *value = value_string(arena, text);
    value->at.file = arena_format(arena, "--%s", option->name);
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
        while (option->type == OPTION_WORDS && *words && **words != '-')
            if (!store(arena, option, *words++, options, error))
                return false;
    }
    while (*words && *++words)
        array_push(arena, &options->after_dashes, *words);
    return true;
}
