#include "cli/help/reference.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/core/command.h"

#define NOTICE "<!-- Written by `make docs`. Edit the tables in the source instead. -->\n\n"

static const char *table_cell(struct arena *arena, const char *text)
{
    SCOPED_BUFFER(cell);
    for (; *text; text++)
        buffer_format(&cell, *text == '|' ? "\\%c" : "%c", *text);
    return buffer_keep(&cell, arena);
}

static unsigned every_command(void)
{
    unsigned bits = 0;
    for (const struct cli_command *const *command = commands; *command; command++)
        bits |= (*command)->bit;
    return bits;
}

static const char *command_names(struct arena *arena, unsigned bits)
{
    SCOPED_BUFFER(names);
    for (const struct cli_command *const *command = commands; *command; command++)
        if ((*command)->bit & bits)
            buffer_join(&names, ", ", (*command)->name);
    return (bits & every_command()) == every_command() ? "all" : buffer_keep(&names, arena);
}

void reference_write_commands(struct arena *arena, struct buffer *page)
{
    buffer_add_text(page, NOTICE "# Commands and options\n\n`gridci COMMAND --help` has one "
                                 "command's options, with examples. Most [settings](settings.md) "
                                 "are options too.\n\n| Command | Purpose |\n|---|---|\n");
    for (const struct cli_command *const *command = commands; *command; command++)
        buffer_format(page, "| `%s%s%s` | %s |\n", (*command)->name,
                      *(*command)->operands ? " " : "", table_cell(arena, (*command)->operands),
                      (*command)->summary);
    buffer_add_text(page, "\n| Option | Commands | Meaning |\n|---|---|---|\n");
    struct option_list options = options_of(arena, every_command());
    array_each (option, &options)
        if (option->type != OPTION_SETTING)
            buffer_format(page, "| `%s` | %s | %s |\n",
                          table_cell(arena, option_usage(arena, option)),
                          command_names(arena, option->commands), table_cell(arena, option->help));
}

static const char *default_of(struct arena *arena, const struct setting *setting)
{
    const struct value *value =
        value_get(settings_to_value(arena, &settings_defaults), setting->name);
    if (setting->default_text)
        return setting->default_text;
    switch (value->type) {
    case VALUE_BOOLEAN:
        return value->boolean ? "on" : "off";
    case VALUE_NUMBER:
        return setting->type == TYPE_DURATION ? duration_text(arena, value->number)
                                              : arena_format(arena, "%.0f", value->number);
    default:
        return value->text ?: "";
    }
}

static const char *values_of(struct arena *arena, const struct setting *setting)
{
    if (setting->type != TYPE_COUNT)
        return table_cell(arena, option_placeholder(arena, setting));
    return arena_format(arena, "%d to %d%s", setting->least, setting->most,
                        setting->may_be_auto ? ", or auto" : "");
}

void reference_write_settings(struct arena *arena, struct buffer *page)
{
    static const char *const headings[] = {
        [LEVEL_CELL] = "For a whole cell",
        [LEVEL_SUITE] = "For a cell or a suite",
        [LEVEL_TEST] = "For a cell, a suite or a test",
    };
    buffer_add_text(page, NOTICE "# Settings\n\nEach is a key of the "
                                 "[project file](project-file.md#settings). Each that is no map is "
                                 "also an option, as in `--timeout 5m`.\n");
    for (enum setting_level level = LEVEL_CELL; level < COUNT_OF(headings); level++) {
        buffer_format(page,
                      "\n## %s\n\n| Setting | Values | Default | Meaning |\n|---|---|---|---|\n",
                      headings[level]);
        for (const struct setting *setting = settings_table;
             setting < settings_table + SETTING_COUNT; setting++)
            if (setting->level == level)
                buffer_format(page, "| `%s` | %s | %s | %s |\n", setting->name,
                              values_of(arena, setting), default_of(arena, setting),
                              table_cell(arena, setting->help));
    }
}
