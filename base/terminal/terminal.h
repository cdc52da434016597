/*
 * Text for people, on a terminal or in a log. Whatever is printed here stays text: it cannot move
 * the cursor, and GitHub's runner never takes it for a workflow command.
 */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/process/loop.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_GREEN, STYLE_YELLOW };

struct terminal {
    int descriptor;
    bool live; /* a screen, on which a line can be drawn again */
    bool colour;
    int failure; /* errno from the first write that failed, or 0 */

    struct buffer line;    /* so far, with its colours */
    struct buffer visible; /* the same without */
    bool progress_shown;
    bool buffered; /* lines wait for terminal_close, since each write wakes whoever reads a pipe */
    struct buffer unwritten;
    struct loop *loop; /* on which lines wait for a slow reader, or NULL */
    struct watch writable;
};

struct terminal terminal_open(int descriptor);
void terminal_close(struct terminal *terminal);

/*
 * From now on a line that cannot be written at once waits on the loop, so that a slow reader delays
 * no deadline. With NULL, what waits is written, and each line after it as it comes.
 */
void terminal_queue_on(struct terminal *terminal, struct loop *loop);

/* Each line is written when its newline comes. */
void terminal_print(struct terminal *terminal, enum style style, const char *format, ...)
    PRINTF_LIKE(3);
void terminal_write(struct terminal *terminal, enum style style, const char *bytes, size_t length);

/* Shows a program's output, with `margin` before each line. */
void terminal_quote(struct terminal *terminal, const char *margin, const char *bytes,
                    size_t length);

/* Gives GitHub's runner a command: `::name KEY=VALUE,...::message`, all escaped. */
void terminal_command(struct terminal *terminal, const char *name, const struct strings *properties,
                      const char *message);

/* On a screen, shows one line that the next output replaces. In a log, does nothing. */
void terminal_show_progress(struct terminal *terminal, const char *text);

/* The width of the screen; in a log, one that suits GitHub's viewer. */
size_t terminal_width(const struct terminal *terminal);
