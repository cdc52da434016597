#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

static bool fill(struct error *error, enum status status, const struct buffer *message)
{
    error->status = status;
    error->cause = 0;
    snprintf(error->message, sizeof error->message, "%s", buffer_text(message));
    return false;
}

#define ADD_FORMATTED(buffer, format)                                                              \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        buffer_vformat(buffer, format, arguments);                                                 \
        va_end(arguments);                                                                         \
    } while (0)

bool error_set(struct error *error, enum status status, const char *format, ...)
{
    SCOPED_BUFFER(message);
    ADD_FORMATTED(&message, format);
    return fill(error, status, &message);
}

bool error_at(struct error *error, struct position at, const char *format, ...)
{
    SCOPED_BUFFER(message);
    if (at.file && at.line)
        buffer_format(&message, "%s:%d:%d: ", at.file, at.line, at.column);
    else if (at.file)
        buffer_format(&message, "%s: ", at.file);
    ADD_FORMATTED(&message, format);
    return fill(error, STATUS_USAGE, &message);
}

bool error_system(struct error *error, const char *format, ...)
{
    int cause = errno;
    SCOPED_BUFFER(message);
    ADD_FORMATTED(&message, format);
    buffer_format(&message, ": %s", strerror(cause));
    return fill(error, STATUS_MACHINE, &message);
}

bool error_choice(struct error *error, struct position at, const char *what, const char *word,
                  const char *const *choices)
{
    SCOPED_BUFFER(list);
    for (const char *const *choice = choices; choice && *choice; choice++)
        buffer_join(&list, ", ", *choice);
    if (!list.length)
        return error_at(error, at, "unknown %s '%.200s' (there are none here)", what, word);

    const char *nearest = text_nearest(word, choices);
    if (!nearest)
        return error_at(error, at, "unknown %s '%.200s' (choices: %s)", what, word, list.bytes);
    return error_at(error, at, "unknown %s '%s'; did you mean '%s'? (choices: %s)", what, word,
                    nearest, list.bytes);
}

bool error_wrap(struct error *error, const char *format, ...)
{
    SCOPED_BUFFER(message);
    ADD_FORMATTED(&message, format);
    buffer_format(&message, ": %s", error->message);
    snprintf(error->message, sizeof error->message, "%s", message.bytes);
    return false;
}
