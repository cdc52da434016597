#include "cli/help/help.h"

#include "base/data/json.h"
#include "base/path.h"
#include "base/terminal/table.h"
#include "base/text.h"
#include "cli/help/manual.h"
#include "cli/help/reference.h"
#include "matrix/project/schema.h"

enum { WIDEST_PLACEHOLDER = 12 };

void help_print_overview(struct invocation *invocation)
{
    struct terminal *terminal = &invocation->terminal;
    struct table table = {.arena = invocation->arena};
    for (const struct cli_command *const *command = commands; *command; command++) {
        table_start_row(&table);
        table_add(&table, STYLE_BOLD, (*command)->name);
        table_add(&table, STYLE_PLAIN, (*command)->summary);
    }
    const char *name = path_name(invocation->program);
    terminal_print(terminal, STYLE_PLAIN,
                   "Runs a GPU project's tests across a matrix of back ends.\n\n"
                   "usage: %s COMMAND [OPTION...]\n\n",
                   name);
    table_print(&table, terminal, "  ");
    terminal_print(
        terminal, STYLE_PLAIN,
        "\n`%s COMMAND --help` lists its options, and `%s --version` gives the version.\n"
        "Exit status: 0 passed, 1 the code failed, 2 a usage error, 3 the machine "
        "failed.\n",
        name, name);
}

static void add_option(struct table *table, struct option option)
{
    if (option.placeholder && strlen(option.placeholder) > WIDEST_PLACEHOLDER) {
        option.help = arena_format(table->arena, "%s: %s", option.help, option.placeholder);
        option.placeholder = "WORD";
    }
    table_start_row(table);
    table_add(table, STYLE_BOLD, option_usage(table->arena, &option));
    table_add(table, STYLE_PLAIN, option.help);
}

void help_print_command(struct invocation *invocation, const struct cli_command *command)
{
    struct arena *arena = invocation->arena;
    struct terminal *terminal = &invocation->terminal;
    const char *name = path_name(invocation->program);
    terminal_print(terminal, STYLE_PLAIN, "%s\n\nusage: %s %s [OPTION...]%s%s\n\nexamples:\n",
                   command->summary, name, command->name, *command->operands ? " " : "",
                   command->operands);
    struct strings examples = text_split(arena, command->examples, "\n");
    array_each (example, &examples)
        terminal_print(terminal, STYLE_PLAIN, "  %s %s\n", name, *example);

    struct table own = {.arena = arena};
    struct table settings = {.arena = arena};
    struct option_list options = options_of(arena, command->bit);
    array_each (option, &options)
        add_option(option->type == OPTION_SETTING ? &settings : &own, *option);
    terminal_print(terminal, STYLE_PLAIN, "\noptions:\n");
    table_print(&own, terminal, "  ");
    if (settings.rows.count)
        terminal_print(terminal, STYLE_PLAIN, "\nsettings, as in the project file:\n");
    table_print(&settings, terminal, "  ");
}

bool help_print_topic(struct invocation *invocation, const char *topic)
{
    SCOPED_BUFFER(text);
    if (text_equal(topic, "manual"))
        manual_write(invocation->arena, &text);
    if (text_equal(topic, "commands"))
        reference_write_commands(invocation->arena, &text);
    if (text_equal(topic, "settings"))
        reference_write_settings(invocation->arena, &text);
    if (text_equal(topic, "schema")) {
        json_add(&text, schema_of_project(invocation->arena), JSON_INDENTED);
        buffer_add_byte(&text, '\n');
    }
    terminal_write(&invocation->terminal, STYLE_PLAIN, buffer_text(&text), text.length);
    return text.length > 0;
}
