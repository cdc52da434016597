/* Output of any size in bounded memory: its start and its end are kept. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum { CAPTURE_END_SIZE = 256 << 10 };

/* A zeroed capture is empty. */
struct capture {
    struct buffer head;
    struct buffer tail;
    uint64_t total;
};

void capture_add(struct capture *capture, const char *bytes, size_t length);

/* The kept bytes: `head`, then `omitted` bytes that are gone, then `tail`. */
struct capture_ends {
    const char *head, *tail;
    size_t head_length, tail_length;
    uint64_t omitted;
};

/* Everything, as the head, if it fits in two ends of `end_size`; otherwise the two ends. */
struct capture_ends capture_ends(struct capture *capture, size_t end_size);

/* The last line that is not blank, or "": most likely a failed program's error message. */
const char *capture_last_line(struct capture *capture, struct arena *arena);

/* Empties the capture and frees its memory. */
void capture_release(struct capture *capture);
