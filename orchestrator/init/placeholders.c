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

static void add_line(struct buffer *filled, const char *written, const struct value *blanks)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(line);
    size_t indent = strspn(written, " ");
    for (const char *cursor = written; *cursor;) {
        size_t length = *cursor == '@' ? strspn(cursor + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") : 0;
        if (!length || cursor[1 + length] != '@') {
            buffer_add_byte(&line, *cursor++);
            continue;
        }
        const char *name = arena_copy(&scratch, cursor + 1, length);
        add_indented(&line, value_get_text(blanks, name, ""), (int)indent);
        cursor += length + strlen("@@");
    }
    if (line.length > indent || !*written)
        buffer_format(filled, "%s\n", buffer_text(&line));
}

const char *blanks_fill(struct arena *arena, const char *template, const struct value *blanks)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(filled);
    unsigned unmet = 0; /* a bit for each open #if, the innermost lowest */
    while (*template) {
        size_t length = strcspn(template, "\n");
        const char *line = arena_copy(&scratch, template, length);
        template += length + (template[length] == '\n');
        if (text_starts_with(line, "#if "))
            unmet = unmet << 1 | !*value_get_text(blanks, line + strlen("#if "), "");
        else if (text_equal(line, "#else"))
            unmet ^= 1;
        else if (text_equal(line, "#end"))
            unmet >>= 1;
        else if (!unmet)
            add_line(&filled, line, blanks);
    }
    return buffer_keep(&filled, arena);
}
