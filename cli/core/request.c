#include "cli/core/request.h"

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/field.h"
#include "results/files.h"

/* GitHub allows a dispatch 65,535 characters for all its inputs, which it counts as JSON. */
enum { LONGEST_REQUEST = 48000 };

static bool take_sent(struct invocation *invocation, struct options *options, struct error *error)
{
    static const char *const keys[] = {"arguments", "folder", "failures", "of-run", NULL};
    struct arena *arena = invocation->arena;
    const char *text = invocation->options.sent;
    const struct value *map =
        json_parse(arena, text, strlen(text), (struct position){.file = "--options"}, error);
    struct strings words = {0};
    if (!map || !field_check_keys(arena, map, "--options", keys, error) ||
        !field_strings(arena, value_get(map, "arguments"), "arguments", &words, error) ||
        !field_text(arena, value_get(map, "folder"), "folder", &options->command_folder, error))
        return false;
    if (words.count && !options_parse(arena, FOR_SENDING, words.items, options, error))
        return error_wrap(error, "--options");
    if (options->operands.count)
        return error_set(error, STATUS_USAGE, "--options: '%.200s' is not an option",
                         options->operands.items[0]);
    options->of_run = value_get_flag(map, "of-run");
    if (value_get(map, "failures"))
        invocation->failures = failures_from_value(arena, value_get(map, "failures"));
    return true;
}

static bool read_run(struct invocation *invocation, const char *name, struct matrix_run *run,
                     struct error *error)
{
    struct cell_results results = {0};
    if (file_exists(name) && !results_read(run->arena, name, &results, error))
        return false;
    array_each (result, &results)
        matrix_run_add(run, *result, NULL);
    return results.count || request_fetch_run(invocation, name, run, error);
}

/* A fork's pull request can write any results, so no command is ever taken from them. */
static bool take_failures(struct invocation *invocation, struct options *options,
                          struct error *error)
{
    struct arena *arena = invocation->arena;
    const char *name = invocation->options.failed_in;
    struct matrix_run run = {.arena = arena};
    if (!read_run(invocation, name, &run, error))
        return error_wrap(error, "--failed-in");
    invocation->failures = failures_of_run(&run);
    if (!invocation->failures.cells.count)
        return error_set(error, STATUS_USAGE, "--failed-in: the code failed no cell in %.200s",
                         name);
    const struct strings *words = &invocation->failures.options;
    if (!words->count)
        return true;
    if (!options_parse(arena, FOR_RECORDING, words->items, options, error))
        return error_wrap(error, "--failed-in: that run's options");
    if (options->after_dashes.count && !invocation->options.after_dashes.count)
        return error_set(error, STATUS_USAGE,
                         "--failed-in: that run tested a command. If you trust it, add: -- %s",
                         text_shell_join(arena, &options->after_dashes));
    options->operands = options->after_dashes = (struct strings){0};
    struct terminal terminal = terminal_open(STDERR_FILENO);
    terminal_print(&terminal, STYLE_DIM, "As in that run: %s\n", text_shell_join(arena, words));
    terminal_close(&terminal);
    return true;
}

bool request_apply(struct invocation *invocation, unsigned command, const char *const *words,
                   struct error *error)
{
    const struct options *own = &invocation->options;
    struct options options = {0};
    if (!own->sent && !own->failed_in)
        return true;
    if (own->failed_in && (own->failed || own->sent))
        return error_set(error, STATUS_USAGE, "--failed-in and %s cannot go together",
                         own->failed ? "--failed" : "--options");
    if (!(own->sent ? take_sent : take_failures)(invocation, &options, error))
        return false;
    if (command != FOR_TEST)
        options.after_dashes = (struct strings){0};
    if (command == FOR_HEALTH) /* where --timeout is not a test's */
        options.settings.given_at[SETTING_TIMEOUT].file = NULL;
    options.workflow = own->workflow; /* which the project's name may have given */
    options.db = own->db;
    invocation->options = options;
    return options_parse(invocation->arena, command, words, &invocation->options, error);
}

const char *request_make(struct invocation *invocation, const char *project_folder,
                         struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct value *map = value_map(arena);
    struct strings sendable = {0};
    options_spell_all(arena, options, FOR_SENDING, &sendable);
    struct value *words = value_from_strings(arena, &sendable);
    if (options->after_dashes.count) {
        value_put_text(arena, map, "folder", path_between(arena, project_folder, "."));
        value_append(arena, words, value_string(arena, "--"));
    }
    array_each (word, &options->after_dashes)
        value_append(arena, words, value_string(arena, *word));
    value_put_flag(arena, map, "of-run", options->of_run);
    if (words->items.count)
        value_put(arena, map, "arguments", words);
    do {
        if (invocation->failures.cells.count)
            value_put(arena, map, "failures", failures_to_value(arena, &invocation->failures));
        const char *text = map->members.count ? json_text(arena, map) : "";
        if (strlen(json_text(arena, value_string(arena, text))) <= LONGEST_REQUEST)
            return text;
    } while (failures_widen(arena, &invocation->failures));
    error_set(error, STATUS_USAGE, "the options take more than %d characters, and cannot be sent",
              LONGEST_REQUEST);
    return NULL;
}
