#include "orchestrator/init/placeholders.h"

#include "base/buffer.h"
#include "base/text.h"

static void add_indented(struct buffer *line, const char *text, int indent)
{
    for (; *text; text++) {
        if (*text != '\n')
            buffer_add_byte(line, *text);
        else if (text[1])
            buffer_format(line, "\n%*s", text[1] == '\n' ? 0 : indent, "");
    }
}

static void add_line(struct buffer *filled, const char *template_line,
                     const struct value *placeholders)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(line);
    size_t indent = strspn(template_line, " ");
    for (const char *cursor = template_line; *cursor;) {
        size_t length = *cursor == '@' ? strspn(cursor + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") : 0;
        if (!length || cursor[1 + length] != '@') {
            buffer_add_byte(&line, *cursor++);
            continue;
        }
        const char *name = arena_copy(&scratch, cursor + 1, length);
        add_indented(&line, value_get_text(placeholders, name, ""), (int)indent);
        cursor += length + strlen("@@");
    }
    if (line.length > indent || !*template_line)
        buffer_format(filled, "%s\n", buffer_text(&line));
}

const char *placeholders_fill(struct arena *arena, const char *template,
                              const struct value *placeholders)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(filled);
    unsigned false_conditions = 0; /* a bit for each open #if, the innermost lowest */
    while (*template) {
        size_t length = strcspn(template, "\n");
        const char *line = arena_copy(&scratch, template, length);
        template += length + (template[length] == '\n');
        if (text_starts_with(line, "#if "))
            false_conditions =
                false_conditions << 1 | !*value_get_text(placeholders, line + strlen("#if "), "");
        else if (text_equal(line, "#else"))
            false_conditions ^= 1;
        else if (text_equal(line, "#end"))
            false_conditions >>= 1;
        else if (!false_conditions)
            add_line(&filled, line, placeholders);
    }
    return buffer_keep(&filled, arena);
}
