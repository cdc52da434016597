#include "cli/help.h"

#include "base/table.h"
#include "base/text.h"

enum { WIDEST_PLACEHOLDER = 12 };

static const char *program_name(const struct invocation *invocation)
{
    const char *slash = strrchr(invocation->program, '/');
    return slash ? slash + 1 : invocation->program;
}

void help_print_overview(struct invocation *invocation)
{
    struct terminal *terminal = &invocation->terminal;
    struct table table = {.arena = invocation->arena};
    for (const struct cli_command *const *command = commands; command < commands + command_count;
         command++) {
        if (!*command)
            continue;
        table_start_row(&table);
        table_add(&table, STYLE_BOLD, (*command)->name);
        table_add(&table, STYLE_PLAIN, (*command)->summary);
    }
    const char *name = program_name(invocation);
    terminal_print(terminal, STYLE_PLAIN,
                   "Runs a GPU project's tests across a matrix of back ends.\n\n"
                   "usage: %s COMMAND [OPTION...]\n\n",
                   name);
    table_print(&table, terminal, "  ");
    terminal_print(
        terminal, STYLE_PLAIN,
        "\n`%s COMMAND --help` tells more, and `%s --version` gives the version.\n"
        "Exit status: 0 passed, 1 the code failed, 2 a wrong call or file, 3 the machine "
        "failed.\n",
        name, name);
}

static void add_option(struct table *table, const struct option *option)
{
    struct arena *arena = table->arena;
    const char *placeholder = option->placeholder ? option->placeholder : "";
    const char *help = option->help;
    if (strlen(placeholder) > WIDEST_PLACEHOLDER) {
        help = arena_format(arena, "%s: %s", help, placeholder);
        placeholder = "WORD";
    }
    const char *letter = option->letter ? arena_format(arena, "-%c, ", option->letter) : "";
    table_start_row(table);
    table_add(table, STYLE_BOLD,
              arena_format(arena, "%s--%s %s", letter, option->name, placeholder));
    table_add(table, STYLE_PLAIN, help);
}

void help_print_command(struct invocation *invocation, const struct cli_command *command)
{
    struct arena *arena = invocation->arena;
    struct terminal *terminal = &invocation->terminal;
    struct table table = {.arena = arena};
    struct option_list options = options_of(arena, command->bit);
    array_each (option, &options)
        add_option(&table, option);

    const char *name = program_name(invocation);
    terminal_print(terminal, STYLE_PLAIN, "%s\n\nusage: %s %s [OPTION...]%s%s\n\n",
                   command->summary, name, command->name, *command->operands ? " " : "",
                   command->operands);
    table_print(&table, terminal, "  ");
    terminal_print(terminal, STYLE_PLAIN, "\nexamples:\n");
    struct strings examples = text_split(arena, command->examples, "\n");
    array_each (example, &examples)
        terminal_print(terminal, STYLE_PLAIN, "  %s %s\n", name, *example);
}
