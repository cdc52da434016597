#include "orchestrator/local/grid.h"

#include "base/clock.h"
#include "base/terminal/table.h"
#include "runners/output/console.h"

static const enum test_status columns[] = {TEST_PASSED, TEST_FLAKY, TEST_FAILED, TEST_SKIPPED,
                                           TEST_NOT_RUN};

/* Why a cell did not pass, where its counts do not tell. */
static const char *reason_of(const struct local_cell *local)
{
    if (!local->ran)
        return local->reason;
    return local->result.problems.count ? local->result.problems.items[0].message : NULL;
}

static void add_row(struct table *table, const struct local_cell *local)
{
    const struct cell_result *result = &local->result;
    struct tally tally = result->tally;
    table_start_row(table);
    table_add(table, STYLE_PLAIN,
              arena_format(table->arena, "%s%s", local->cell->name,
                           local->cell->settings.optional ? " (optional)" : ""));
    table_add(table, local->ran ? console_verdict_style(result->state) : STYLE_DIM,
              local->ran ? cell_state_names[result->state] : "not run");
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        size_t count = tally.of[columns[i]];
        table_add(table, count ? console_status_style(columns[i]) : STYLE_DIM,
                  count ? arena_format(table->arena, "%zu", count) : "-");
    }
    table_add(table, STYLE_DIM,
              local->ran ? duration_text(table->arena, result->job.seconds) : "-");
    table_add(table, STYLE_PLAIN, reason_of(local) ? reason_of(local) : "");
}

void grid_print(const struct local_cells *cells, struct terminal *terminal)
{
    SCOPED_ARENA(scratch);
    struct table table = {.arena = &scratch};
    table_start_row(&table);
    table_add(&table, STYLE_BOLD, "cell");
    table_add(&table, STYLE_BOLD, "verdict");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_add(&table, STYLE_BOLD, test_status_names[columns[i]]);
    table_add(&table, STYLE_BOLD, "time");
    array_each (local, cells)
        add_row(&table, local);
    table_print(&table, terminal, "");
}

struct value *grid_to_value(struct arena *arena, const struct local_cells *cells)
{
    struct value *list = value_list(arena);
    array_each (local, cells) {
        struct tally tally = local->result.tally;
        struct value *counts = value_map(arena);
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            value_put_number(arena, counts, test_status_names[columns[i]],
                             (double)tally.of[columns[i]]);
        struct value *map = value_map(arena);
        value_put_text(arena, map, "name", local->cell->name);
        value_put(arena, map, "matrix", local->cell->matrix);
        value_put_text(arena, map, "verdict",
                       local->ran ? cell_state_names[local->result.state] : "not-run");
        value_put_flag(arena, map, "optional", local->cell->settings.optional);
        value_put_text(arena, map, "reason", reason_of(local));
        value_put(arena, map, "tests", counts);
        value_put_text(arena, map, "results", local->ran ? local->options.out : NULL);
        value_append(arena, list, map);
    }
    struct value *document = value_map(arena);
    value_put_number(arena, document, "format", 1);
    value_put(arena, document, "cells", list);
    return document;
}
