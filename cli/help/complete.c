#include "cli/help/complete.h"

#include <unistd.h>

#include "base/text.h"
#include "cli/core/command.h"
#include "runners/suites/kinds.h"

static void offer(struct invocation *invocation, const char *typed, const char *word,
                  const char *help)
{
    if (text_starts_with(word, typed) && !strpbrk(word, "\t\n"))
        terminal_print(&invocation->terminal, STYLE_PLAIN, "%s\t%s\n", word, help);
}

static void offer_cells(struct invocation *invocation, const char *typed)
{
    struct project project;
    struct error error;
    if (command_load_project(invocation, &project, &error))
        array_each (cell, &project.cells)
            offer(invocation, typed, cell->name, "");
}

static void offer_values(struct invocation *invocation, const char *typed,
                         const struct option *option)
{
    if (text_equal(option->name, "cell"))
        offer_cells(invocation, typed);
    if (text_equal(option->name, "as"))
        for (const struct suite_kind *const *kind = suite_kinds; *kind; kind++)
            offer(invocation, typed, (*kind)->name, "");
    struct strings choices = text_split(invocation->arena, option->placeholder, "|");
    if (choices.count > 1)
        array_each (choice, &choices)
            offer(invocation, typed, *choice, "");
}

static void offer_within(struct invocation *invocation, const struct cli_command *command,
                         const char *const *words, size_t count)
{
    struct arena *arena = invocation->arena;
    const char *typed = words[count - 1];
    for (size_t i = 1; i + 1 < count; i++) {
        if (text_equal(words[i], "--"))
            return;
        if (text_equal(words[i], "--config"))
            invocation->options.config = words[i + 1];
    }

    struct option_list options = options_of(arena, command->bit);
    array_each (option, &options) {
        if (option->placeholder &&
            text_equal(words[count - 2], arena_format(arena, "--%s", option->name))) {
            offer_values(invocation, typed, option);
            return;
        }
    }
    array_each (option, &options)
        if (*typed == '-')
            offer(invocation, typed, arena_format(arena, "--%s", option->name), option->help);
    struct strings verbs = text_split(arena, command->operands, "[]| ");
    array_each (verb, &verbs)
        if (**verb >= 'a' && **verb <= 'z')
            offer(invocation, typed, *verb, "");
}

bool complete_main(const char *const *words, struct error *error)
{
    (void)error;
    SCOPED_ARENA(arena);
    struct invocation invocation = {.arena = &arena, .terminal = terminal_open(STDOUT_FILENO)};
    size_t count = 0;
    while (words[count])
        count++;
    bool names_command = count == 1 || (count == 2 && text_equal(words[0], "help"));
    for (size_t i = 0; count && commands[i]; i++) {
        if (names_command)
            offer(&invocation, words[count - 1], commands[i]->name, commands[i]->summary);
        else if (text_equal(words[0], commands[i]->name))
            offer_within(&invocation, commands[i], words, count);
    }
    terminal_close(&invocation.terminal);
    return true;
}
