/*
 * How a child talks to its supervisor. Requests arrive on its standard input, a JSON object a line.
 * Its own messages travel within its output, as a mark, a JSON object and a newline. Sharing one
 * pipe fixes which output came between which messages without a round trip, and works through any
 * wrapper. The mark is MESSAGE_MARK_START and a random word that the child finds in its
 * environment, so no output imitates it by chance, not even a listing of that environment.
 */
#pragma once

#include "base/buffer.h"
#include "base/data/value.h"

#define MESSAGE_MARK_VARIABLE "GRIDCI_MARK"
#define MESSAGE_MARK_START "\x1e"

/* The supervisor's end: sorts a child's stream into output and messages. */
struct message_reader {
    const char *mark; /* with MESSAGE_MARK_START */
    void (*output)(void *owner, const char *bytes, size_t length);
    void (*message)(void *owner, const struct value *message); /* valid during the call */
    void *owner;

    struct buffer pending;
};

void message_reader_add(struct message_reader *reader, const char *bytes, size_t length);

/* Passes on what was held back as output, and frees it. */
void message_reader_finish(struct message_reader *reader);

/* The child's end. Opening it leaves /dev/null as the standard input of the code under test. */
bool message_open(struct error *error);

/* The next request, or NULL when there are no more. */
const struct value *message_receive(struct arena *arena);

/* Flushes stdio first, so that what was printed before the message arrives before it. */
void message_send(const struct value *message);
