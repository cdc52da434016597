/* Cells for people: side by side in a table, or one by one with where each fact was written. */
#pragma once

#include "base/terminal/table.h"
#include "matrix/project/placement.h"

/* Starts as `{.arena = arena}`. */
struct sheet {
    struct arena *arena;
    struct strings names;
    struct ARRAY_OF(struct sheet_column) columns;
};

enum sheet_role {
    SHEET_COLUMN, /* in the table if it differs and fits, and otherwise listed below */
    SHEET_NOTE,   /* listed below */
    SHEET_EXTRA,  /* in the table if it differs, fits and adds something; otherwise left out */
};

/* A scalar as an expression would give it, and anything else as JSON. */
const char *sheet_text(struct arena *arena, const struct value *value);

void sheet_add_cell(struct sheet *sheet, const char *name);

/* Each of these is about the last cell. `text` may be NULL. */
void sheet_put(struct sheet *sheet, enum sheet_role role, const char *heading, const char *text);
void sheet_put_placement(struct sheet *sheet, const struct placement *placement);
void sheet_put_matrix(struct sheet *sheet, const struct value *matrix);

void sheet_print(const struct sheet *sheet, struct terminal *terminal, const char *indent);

/* Prints `text` on as many lines as it needs. */
void sheet_print_sentence(struct terminal *terminal, enum style style, const char *indent,
                          const char *text);

/* Rows for --verbose: a fact, its value, and the place that gave it, which may be none. */
void details_add(struct table *table, const char *label, const char *text, struct position at);
void details_add_map(struct table *table, const char *prefix, const struct value *map);
void details_add_placement(struct table *table, const struct placement *placement,
                           const struct value *written);
