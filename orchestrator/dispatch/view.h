/* A run state for people: changes as they come, and below it, on a screen, a grid that is drawn
 * again.
 */
#pragma once

#include "base/terminal/terminal.h"
#include "orchestrator/dispatch/run_state.h"

struct view {
    struct terminal *terminal;
    bool verbose;
    size_t rows_drawn;
};

/* Prints a line in the grid's place. */
void view_print_line(struct view *view, enum style style, const char *format, ...) PRINTF_LIKE(3);

/* Prints each try that has ended since the last call, with the reason for a failure. */
void view_print_changes(struct view *view, const struct run_state *state);

/* Draws as much of the grid as the screen has room for. In a log, does nothing. */
void view_draw(struct view *view, const struct run_state *state);

/* Prints the whole grid, to stay. */
void view_print(struct view *view, const struct run_state *state);

/* The runs and the grid as JSON. */
struct value *view_to_value(struct arena *arena, const struct run_state *state);
