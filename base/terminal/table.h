/* Text in aligned columns. */
#pragma once

#include "base/array.h"
#include "base/terminal/terminal.h"

struct table_entry {
    const char *text;
    enum style style;
};

struct table_row ARRAY_OF(struct table_entry);

/* Starts as `{.arena = arena}`. Rows may differ in length. */
struct table {
    struct arena *arena;
    struct ARRAY_OF(struct table_row) rows;
};

void table_start_row(struct table *table);

/* Adds an entry to the last row. Line breaks in it become spaces. */
void table_add(struct table *table, enum style style, const char *text);

void table_print(const struct table *table, struct terminal *terminal, const char *indent);
