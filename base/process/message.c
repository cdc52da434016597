#include "base/process/message.h"

#include <fcntl.h>
#include <stdlib.h>

#include "base/data/json.h"
#include "base/file.h"

enum { LONGEST_MESSAGE = 16 << 20 };

/* How many bytes at the end of `bytes` could be the start of the mark. */
static size_t partial_mark(const char *mark, const char *bytes, size_t length)
{
    for (size_t size = strlen(mark) - 1; size; size--)
        if (size <= length && memcmp(bytes + length - size, mark, size) == 0)
            return size;
    return 0;
}

/* Passes on the next run of output or the next message, and returns its length. */
static size_t take(struct message_reader *reader, const char *bytes, size_t length)
{
    size_t mark_length = strlen(reader->mark);
    const char *mark = memmem(bytes, length, reader->mark, mark_length);
    if (mark != bytes) {
        size_t plain =
            mark ? (size_t)(mark - bytes) : length - partial_mark(reader->mark, bytes, length);
        reader->output(reader->owner, bytes, plain);
        return plain;
    }

    const char *newline = memchr(bytes, '\n', length);
    if (!newline && length <= LONGEST_MESSAGE)
        return 0;
    size_t taken = newline ? (size_t)(newline - bytes) + 1 : length;
    SCOPED_ARENA(scratch);
    struct error error;
    const struct value *message = json_parse(&scratch, bytes + mark_length, taken - mark_length,
                                             (struct position){0}, &error);
    if (message)
        reader->message(reader->owner, message);
    else
        reader->output(reader->owner, bytes + mark_length, taken - mark_length);
    return taken;
}

void message_reader_add(struct message_reader *reader, const char *bytes, size_t length)
{
    struct buffer *pending = &reader->pending;
    buffer_add(pending, bytes, length);
    size_t done = 0;
    for (size_t taken = 1; taken && done < pending->length; done += taken)
        taken = take(reader, pending->bytes + done, pending->length - done);
    buffer_drop_front(pending, done);
}

void message_reader_finish(struct message_reader *reader)
{
    if (reader->pending.length)
        reader->output(reader->owner, reader->pending.bytes, reader->pending.length);
    buffer_release(&reader->pending);
}

/* Private copies, as the code under test may close or redirect the standard descriptors. */
static struct {
    FILE *requests;
    int replies;
    const char *word;
} supervisor;

bool message_open(struct error *error)
{
    supervisor.word = getenv(MESSAGE_MARK_VARIABLE);
    if (!supervisor.word)
        return error_set(error, STATUS_USAGE, "this command is for gridci's own use");
    supervisor.replies = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    supervisor.requests = fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r");
    SCOPED_DESCRIPTOR(nothing) = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (supervisor.replies < 0 || !supervisor.requests || dup2(nothing, STDIN_FILENO) < 0)
        return error_system(error, "cannot talk to the supervisor");
    /* Line buffering keeps what a test printed before it crashed or hung. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    return true;
}

const struct value *message_receive(struct arena *arena)
{
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&line, &capacity, supervisor.requests);
    struct error error;
    const struct value *request =
        length > 0 ? json_parse(arena, line, (size_t)length, (struct position){0}, &error) : NULL;
    free(line);
    return request;
}

void message_send(const struct value *message)
{
    SCOPED_BUFFER(line);
    buffer_format(&line, MESSAGE_MARK_START "%s", supervisor.word);
    json_add(&line, message, JSON_ONE_LINE);
    buffer_add_byte(&line, '\n');
    fflush(stdout);
    fflush(stderr);
    if (!descriptor_write(supervisor.replies, line.bytes, line.length))
        _exit(STATUS_MACHINE); /* the supervisor is gone */
}
