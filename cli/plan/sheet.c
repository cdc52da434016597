#include "cli/plan/sheet.h"

#include <sys/param.h>

#include "base/data/json.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "matrix/expr/coerce.h"

enum { GAP = 2, NARROWEST_NOTE = 30 };

struct sheet_column {
    const char *heading;
    enum sheet_role role;
    struct strings texts; /* by row; it ends at the last row that has one */
};

/* A line below the table: what some of the rows have in a column that is not in it. */
struct note {
    const char *heading, *rows, *text;
};
struct notes ARRAY_OF(struct note);

void sheet_add_cell(struct sheet *sheet, const char *name)
{
    array_push(sheet->arena, &sheet->names, name);
}

void sheet_put(struct sheet *sheet, enum sheet_role role, const char *heading, const char *text)
{
    struct sheet_column *found = NULL;
    array_each (column, &sheet->columns)
        if (column->role == role && column->texts.count < sheet->names.count &&
            text_equal(column->heading, heading) && !found)
            found = column;
    if (!found) {
        array_push(sheet->arena, &sheet->columns, {heading, role});
        found = &sheet->columns.items[sheet->columns.count - 1];
    }
    while (found->texts.count + 1 < sheet->names.count)
        array_push(sheet->arena, &found->texts, "");
    array_push(sheet->arena, &found->texts, text ? text : "");
}

static const char *runner_text(struct arena *arena, const struct placement *placement)
{
    const char *labels = text_join(arena, &placement->labels, ", ");
    return placement->group
               ? arena_format(arena, "group %s%s%s", placement->group, *labels ? ": " : "", labels)
               : labels;
}

const char *sheet_text(struct arena *arena, const struct value *value)
{
    return value_is_scalar(value) ? coerce_text(arena, value) : json_text(arena, value);
}

void sheet_put_placement(struct sheet *sheet, const struct placement *placement)
{
    sheet_put(sheet, SHEET_COLUMN, "runs-on", runner_text(sheet->arena, placement));
    sheet_put(sheet, SHEET_COLUMN, "container",
              value_get_text(placement->container, "image", NULL));
}

void sheet_put_matrix(struct sheet *sheet, const struct value *matrix)
{
    array_each (member, &matrix->members)
        sheet_put(sheet, SHEET_EXTRA, member->key, sheet_text(sheet->arena, member->value));
}

static const char *text_at(const struct sheet_column *column, size_t row)
{
    return row < column->texts.count ? column->texts.items[row] : "";
}

static bool differs(const struct sheet *sheet, const struct sheet_column *column)
{
    for (size_t row = 1; row < sheet->names.count; row++)
        if (!text_equal(text_at(column, row), text_at(column, 0)))
            return true;
    return false;
}

static bool adds_something(const struct sheet *sheet, const struct sheet_column *extra)
{
    for (size_t row = 0; row < sheet->names.count; row++) {
        const char *text = text_at(extra, row);
        bool shown = strstr(sheet->names.items[row], text) != NULL;
        array_each (column, &sheet->columns)
            shown = shown || (column->role != SHEET_EXTRA && strstr(text_at(column, row), text));
        if (!shown)
            return true;
    }
    return false;
}

static size_t width_of(const char *heading, const struct strings *texts)
{
    size_t width = unicode_width(heading);
    array_each (text, texts)
        width = MAX(width, unicode_width(*text));
    return width;
}

/* Which of the columns go in the table. */
static bool *fit(const struct sheet *sheet, size_t room)
{
    bool *in_table = arena_new_array(sheet->arena, bool, sheet->columns.count + 1);
    size_t used = strlen(arena_format(sheet->arena, "%zu", sheet->names.count)) + GAP +
                  width_of("cell", &sheet->names);
    for (size_t i = 0; i < sheet->columns.count; i++) {
        const struct sheet_column *column = &sheet->columns.items[i];
        size_t width = GAP + width_of(column->heading, &column->texts);
        in_table[i] = column->role != SHEET_NOTE && used + width <= room &&
                      differs(sheet, column) &&
                      (column->role != SHEET_EXTRA || adds_something(sheet, column));
        used += in_table[i] ? width : 0;
    }
    return in_table;
}

static void print_table(const struct sheet *sheet, const bool *in_table, struct terminal *terminal,
                        const char *indent)
{
    struct table table = {.arena = sheet->arena};
    table_start_row(&table);
    table_add(&table, STYLE_BOLD, "#");
    table_add(&table, STYLE_BOLD, "cell");
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (in_table[i])
            table_add(&table, STYLE_BOLD, sheet->columns.items[i].heading);
    for (size_t row = 0; row < sheet->names.count; row++) {
        table_start_row(&table);
        table_add(&table, STYLE_DIM, arena_format(sheet->arena, "%zu", row + 1));
        table_add(&table, STYLE_PLAIN, sheet->names.items[row]);
        for (size_t i = 0; i < sheet->columns.count; i++) {
            const char *text = text_at(&sheet->columns.items[i], row);
            if (in_table[i])
                table_add(&table, *text ? STYLE_PLAIN : STYLE_DIM, *text ? text : "-");
        }
    }
    table_print(&table, terminal, indent);
}

/* The rows with the same text as `first`, as "1-4,7", each of which it marks as listed. */
static const char *rows_like(const struct sheet *sheet, const struct sheet_column *column,
                             size_t first, bool *listed)
{
    SCOPED_BUFFER(list);
    size_t count = sheet->names.count;
    for (size_t row = first; row < count; row++) {
        size_t start = row;
        while (row < count && text_equal(text_at(column, row), text_at(column, first)))
            listed[row++] = true;
        if (row - start == count)
            return count > 1 ? "all" : "";
        if (row > start)
            buffer_format(&list, "%s%zu", list.length ? "," : "", start + 1);
        if (row > start + 1)
            buffer_format(&list, "-%zu", row);
    }
    return buffer_keep(&list, sheet->arena);
}

static void add_notes(const struct sheet *sheet, const struct sheet_column *column,
                      struct notes *notes)
{
    bool *listed = arena_new_array(sheet->arena, bool, sheet->names.count);
    const char *heading = column->heading;
    for (size_t row = 0; row < sheet->names.count; row++) {
        if (listed[row] || !*text_at(column, row))
            continue;
        array_push(sheet->arena, notes,
                   {heading, rows_like(sheet, column, row, listed), text_at(column, row)});
        heading = "";
    }
}

/* The length of the words at the start of `text` that fit in `room`; at least one word. */
static size_t fit_words(const char *text, size_t room)
{
    size_t length = unicode_fit(text, room);
    while (length && text[length] && text[length] != ' ')
        length--;
    return length ? length : 1 + strcspn(text + 1, " ");
}

static void print_notes(struct arena *arena, const struct notes *notes, size_t width,
                        struct terminal *terminal, const char *indent)
{
    size_t headings = 0;
    size_t rows = 0;
    array_each (note, notes) {
        headings = MAX(headings, unicode_width(note->heading) + GAP);
        rows = MAX(rows, *note->rows ? strlen(note->rows) + GAP : 0);
    }
    size_t room = MAX(width, headings + rows + NARROWEST_NOTE) - headings - rows;
    struct table table = {.arena = arena};
    array_each (note, notes) {
        for (const char *text = note->text; *text; text += strspn(text, " ")) {
            size_t length = fit_words(text, room);
            table_start_row(&table);
            table_add(&table, STYLE_DIM, text == note->text ? note->heading : "");
            if (rows)
                table_add(&table, STYLE_DIM, text == note->text ? note->rows : "");
            table_add(&table, STYLE_PLAIN, arena_copy(arena, text, length));
            text += length;
        }
    }
    table_print(&table, terminal, indent);
}

void sheet_print(const struct sheet *sheet, struct terminal *terminal, const char *indent)
{
    size_t width = terminal_width(terminal);
    width -= MIN(width, strlen(indent));
    const bool *in_table = fit(sheet, width);
    struct notes notes = {0};
    if (sheet->names.count > 1)
        print_table(sheet, in_table, terminal, indent);
    else if (sheet->names.count)
        array_push(sheet->arena, &notes, {"cell", "", sheet->names.items[0]});
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (!in_table[i] && sheet->columns.items[i].role != SHEET_EXTRA)
            add_notes(sheet, &sheet->columns.items[i], &notes);
    if (sheet->names.count > 1 && notes.count)
        terminal_print(terminal, STYLE_PLAIN, "\n");
    print_notes(sheet->arena, &notes, width, terminal, indent);
}

void sheet_print_sentence(struct terminal *terminal, enum style style, const char *indent,
                          const char *text)
{
    size_t room = MAX(terminal_width(terminal), strlen(indent) + NARROWEST_NOTE) - strlen(indent);
    for (; *text; text += strspn(text, " ")) {
        size_t length = fit_words(text, room);
        terminal_print(terminal, style, "%s%.*s\n", indent, (int)length, text);
        text += length;
    }
}

void details_add(struct table *table, const char *label, const char *text, struct position at)
{
    table_start_row(table);
    table_add(table, STYLE_DIM,
              at.line   ? arena_format(table->arena, "%s:%d", path_name(at.file), at.line)
              : at.file ? at.file
                        : "");
    table_add(table, STYLE_PLAIN, label);
    table_add(table, STYLE_PLAIN, text);
}

void details_add_map(struct table *table, const char *prefix, const struct value *map)
{
    if (map)
        array_each (member, &map->members)
            details_add(table, arena_format(table->arena, "%s.%s", prefix, member->key),
                        sheet_text(table->arena, member->value), member->value->at);
}

void details_add_placement(struct table *table, const struct placement *placement,
                           const struct value *written)
{
    const char *runner = runner_text(table->arena, placement);
    const struct value *container = placement->container;
    if (*runner)
        details_add(table, "runs-on", runner, value_get(written, "runs-on")->at);
    if (container)
        details_add(table, "container",
                    arena_format(table->arena, "%s %s", value_get_text(container, "image", ""),
                                 value_get_text(container, "options", "")),
                    value_get(written, "container")->at);
}
