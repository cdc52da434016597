#include "base/terminal/terminal.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"

#define ERASE_LINE "\r\033[K"

enum { LOG_WIDTH = 120 };

static const char *const style_codes[] = {
    [STYLE_BOLD] = "1",   [STYLE_DIM] = "2",     [STYLE_RED] = "1;31",
    [STYLE_GREEN] = "32", [STYLE_YELLOW] = "33",
};

struct terminal terminal_open(int descriptor)
{
    const char *type = getenv("TERM");
    const char *no_colour = getenv("NO_COLOR");
    bool live = isatty(descriptor) && !(type && text_equal(type, "dumb"));
    return (struct terminal){
        .descriptor = descriptor,
        .live = live,
        .colour = live && !(no_colour && *no_colour),
    };
}

/*
 * The descriptor is shared with other programs, so it stays blocking. A pipe that polls as writable
 * takes PIPE_BUF bytes without a wait. A closed pipe must not end a run that can still save its
 * results.
 */
static void write_waiting(void *owner)
{
    struct terminal *terminal = owner;
    struct buffer *bytes = &terminal->unwritten;
    size_t done = 0;
    while (done < bytes->length && !terminal->failure &&
           (!terminal->loop || poll(&(struct pollfd){terminal->descriptor, POLLOUT}, 1, 0) > 0)) {
        size_t length = terminal->loop ? MIN(bytes->length - done, PIPE_BUF) : bytes->length;
        if (!descriptor_write(terminal->descriptor, bytes->bytes + done, length))
            terminal->failure = errno;
        done += length;
    }
    if (done < bytes->length && !terminal->failure) {
        buffer_drop_front(bytes, done);
        loop_watch(terminal->loop, &terminal->writable);
    } else {
        buffer_release(bytes);
        loop_unwatch(&terminal->writable);
    }
}

void terminal_queue_on(struct terminal *terminal, struct loop *loop)
{
    loop_unwatch(&terminal->writable);
    terminal->loop = loop;
    terminal->writable = (struct watch){terminal->descriptor, POLLOUT, write_waiting, terminal};
    write_waiting(terminal);
}

/* Writes `text` over the progress line. */
static void emit(struct terminal *terminal, const char *text)
{
    struct buffer *bytes = &terminal->unwritten;
    buffer_add_text(bytes, terminal->progress_shown ? ERASE_LINE : "");
    buffer_add_text(bytes, text);
    terminal->progress_shown = false;
    if (!terminal->buffered && !terminal->writable.active)
        write_waiting(terminal);
}

/* White space as .NET sees it, which the runner trims before it looks for "::". */
static bool is_blank(uint32_t c)
{
    return c <= ' ' || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200F) ||
           (c >= 0x2028 && c <= 0x202F) || c == 0x205F || c == 0x3000 || c == 0xFEFF;
}

/* The runner obeys "::command::" at the start of a line, and "##[command]" anywhere in it. */
static bool would_make_command(const struct buffer *line, char next)
{
    const char *text = buffer_text(line);
    const char *end = text + line->length;
    if (next == '[')
        return line->length >= 2 && end[-1] == '#' && end[-2] == '#';
    if (next != ':' || !line->length || end[-1] != ':')
        return false;
    while (text < end - 1)
        if (!is_blank(unicode_next(&text, end)))
            return false;
    return true;
}

static void add_to_line(struct terminal *terminal, enum style style, const char *text,
                        size_t length)
{
    bool coloured = terminal->colour && style != STYLE_PLAIN && length;
    size_t start = terminal->visible.length;
    for (size_t i = 0; i < length; i++) {
        if (would_make_command(&terminal->visible, text[i]))
            buffer_add_byte(&terminal->visible, ' ');
        buffer_add_byte(&terminal->visible, text[i]);
    }
    const char *added = buffer_text(&terminal->visible) + start;
    if (coloured)
        buffer_format(&terminal->line, "\033[%sm%s\033[m", style_codes[style], added);
    else
        buffer_add_text(&terminal->line, added);
}

void terminal_write(struct terminal *terminal, enum style style, const char *bytes, size_t length)
{
    SCOPED_BUFFER(printable);
    unicode_add_printable(&printable, bytes, length);
    for (const char *text = buffer_text(&printable); *text;) {
        size_t part = strcspn(text, "\n");
        add_to_line(terminal, style, text, part);
        text += part;
        if (*text != '\n')
            break;
        text++;
        buffer_add_byte(&terminal->line, '\n');
        emit(terminal, terminal->line.bytes);
        buffer_truncate(&terminal->line, 0);
        buffer_truncate(&terminal->visible, 0);
    }
}

void terminal_print(struct terminal *terminal, enum style style, const char *format, ...)
{
    SCOPED_BUFFER(text);
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    terminal_write(terminal, style, buffer_text(&text), text.length);
}

void terminal_quote(struct terminal *terminal, const char *margin, const char *bytes, size_t length)
{
    SCOPED_BUFFER(printable);
    unicode_add_printable(&printable, bytes, length);
    for (const char *line = buffer_text(&printable); *line;) {
        size_t size = strcspn(line, "\n");
        terminal_print(terminal, STYLE_DIM, "%s", margin);
        terminal_print(terminal, STYLE_PLAIN, "%.*s\n", (int)size, line);
        line += size + (line[size] == '\n');
    }
}

static void add_escaped(struct buffer *line, const char *text, const char *special)
{
    SCOPED_BUFFER(printable);
    unicode_add_printable(&printable, text, strlen(text));
    for (const char *c = buffer_text(&printable); *c; c++) {
        if (would_make_command(line, *c))
            buffer_add_byte(line, ' ');
        if (strchr(special, *c))
            buffer_format(line, "%%%02X", *c);
        else
            buffer_add_byte(line, *c);
    }
}

void terminal_command(struct terminal *terminal, const char *name, const struct strings *properties,
                      const char *message)
{
    SCOPED_BUFFER(line);
    buffer_format(&line, "::%s", name);
    array_each (property, properties) {
        buffer_add_byte(&line, property == properties->items ? ' ' : ',');
        add_escaped(&line, *property, "%\n:,");
    }
    buffer_add_text(&line, "::");
    add_escaped(&line, message, "%\n");
    buffer_add_byte(&line, '\n');
    emit(terminal, line.bytes);
}

void terminal_show_progress(struct terminal *terminal, const char *text)
{
    if (!terminal->live || terminal->writable.active)
        return;
    SCOPED_BUFFER(line);
    unicode_add_printable(&line, text, strlen(text));
    buffer_truncate(&line, strcspn(buffer_text(&line), "\t\n"));
    /* A line that wrapped could not be erased. */
    buffer_truncate(&line, unicode_fit(buffer_text(&line), terminal_width(terminal) - 1));
    emit(terminal, buffer_text(&line));
    terminal->progress_shown = true;
}

size_t terminal_width(const struct terminal *terminal)
{
    struct winsize size;
    if (terminal->live && ioctl(terminal->descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
    return LOG_WIDTH;
}

void terminal_close(struct terminal *terminal)
{
    terminal->buffered = false;
    emit(terminal, buffer_text(&terminal->line));
    buffer_release(&terminal->line);
    buffer_release(&terminal->visible);
}
