#include "cli/help/manual.h"

#include "base/text.h"
#include "base/version.h"
#include "cli/core/command.h"

static const char frame[] = {
#include "cli/help/manual.1.in.bytes"
};

/* Adds a line of text, after `request` unless that is empty. */
static void add_line(struct buffer *page, const char *request, const char *text)
{
    buffer_format(page, "%s\\&", request);
    for (; *text; text++) {
        const char *escape = *text == '\\' ? "\\e" : *text == '\'' ? "\\(aq" : NULL;
        escape = *text == '-' ? "\\-" : *text == '"' ? "\\(dq" : escape;
        if (escape)
            buffer_add_text(page, escape);
        else
            buffer_add_byte(page, *text);
    }
    buffer_add_byte(page, '\n');
}

static void add_entry(struct buffer *page, const char *term, const char *help)
{
    add_line(page, ".TP\n.B ", term);
    add_line(page, "", help);
}

static void add_command(struct arena *arena, struct buffer *page, const struct cli_command *command)
{
    add_line(page, ".SS ", arena_format(arena, "gridci %s %s", command->name, command->operands));
    add_line(page, "", arena_format(arena, "%s.", command->summary));

    SCOPED_BUFFER(settings);
    struct option_list options = options_of(arena, command->bit);
    array_each (option, &options) {
        if (option->type == OPTION_SETTING)
            buffer_join(&settings, ", ", option->name);
        else
            add_entry(page, option_usage(arena, option), option->help);
    }
    if (settings.length)
        add_line(page, ".PP\nSettings: ", settings.bytes);

    buffer_add_text(page, ".PP\n.EX\n");
    struct strings examples = text_split(arena, command->examples, "\n");
    array_each (example, &examples)
        add_line(page, "gridci ", *example);
    buffer_add_text(page, ".EE\n");
}

static void add_settings(struct arena *arena, struct buffer *page)
{
    for (const struct setting *setting = settings_table; setting < settings_table + SETTING_COUNT;
         setting++)
        add_entry(page,
                  arena_format(arena, "%s: %s", setting->name, option_placeholder(arena, setting)),
                  setting->help);
}

void manual_write(struct arena *arena, struct buffer *page)
{
    struct strings pieces = text_split(arena, frame, "@");
    array_each (piece, &pieces) {
        if (text_equal(*piece, "VERSION"))
            buffer_add_text(page, GRIDCI_VERSION);
        else if (text_equal(*piece, "SETTINGS"))
            add_settings(arena, page);
        else if (text_equal(*piece, "COMMANDS"))
            for (const struct cli_command *const *command = commands; *command; command++)
                add_command(arena, page, *command);
        else
            buffer_add_text(page, *piece + (**piece == '\n'));
    }
}
