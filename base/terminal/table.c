#include "base/terminal/table.h"

#include <sys/param.h>

#include "base/unicode.h"

enum { GAP = 2 };

struct widths ARRAY_OF(size_t);

void table_start_row(struct table *table)
{
    array_push(table->arena, &table->rows, {0});
}

void table_add(struct table *table, enum style style, const char *text)
{
    SCOPED_BUFFER(printable);
    unicode_add_printable(&printable, text, strlen(text));
    char *entry = buffer_keep(&printable, table->arena);
    for (char *blank = entry; (blank = strpbrk(blank, "\t\n"));)
        *blank = ' ';
    array_push(table->arena, &table->rows.items[table->rows.count - 1], {entry, style});
}

static struct widths measure(const struct table *table)
{
    struct widths widths = {0};
    array_each (row, &table->rows) {
        for (size_t i = 0; i < row->count; i++) {
            if (i == widths.count)
                array_push(table->arena, &widths, 0);
            widths.items[i] = MAX(widths.items[i], unicode_width(row->items[i].text));
        }
    }
    return widths;
}

void table_print(const struct table *table, struct terminal *terminal, const char *indent)
{
    struct widths widths = measure(table);
    array_each (row, &table->rows) {
        terminal_print(terminal, STYLE_PLAIN, "%s", indent);
        size_t padding = 0;
        for (size_t i = 0; i < row->count && i < widths.count; i++) {
            const struct table_entry *entry = &row->items[i];
            if (*entry->text) {
                terminal_print(terminal, STYLE_PLAIN, "%*s", (int)padding, "");
                terminal_print(terminal, entry->style, "%s", entry->text);
                padding = 0;
            }
            padding += widths.items[i] - unicode_width(entry->text) + GAP;
        }
        terminal_print(terminal, STYLE_PLAIN, "\n");
    }
}
