#include "base/process/capture.h"

#include <ctype.h>
#include <sys/param.h>

enum { HEAD_SIZE = 2 * CAPTURE_END_SIZE, LONGEST_LINE = 500 };

/* Until the head is full it holds everything; from then on the tail holds the latest bytes. */
void capture_add(struct capture *capture, const char *bytes, size_t length)
{
    capture->total += length;
    size_t fitting = MIN(length, HEAD_SIZE - capture->head.length);
    buffer_add(&capture->head, bytes, fitting);
    if (fitting == length)
        return;

    struct buffer *tail = &capture->tail;
    if (!tail->length)
        buffer_add(tail, capture->head.bytes + CAPTURE_END_SIZE, CAPTURE_END_SIZE);
    if (tail->length > 4 * (size_t)CAPTURE_END_SIZE)
        buffer_drop_front(tail, tail->length - CAPTURE_END_SIZE);
    buffer_add(tail, bytes + fitting, length - fitting);
}

struct capture_ends capture_ends(struct capture *capture, size_t end_size)
{
    const char *head = buffer_text(&capture->head);
    end_size = MIN(end_size, CAPTURE_END_SIZE);
    if (capture->total <= 2 * end_size)
        return (struct capture_ends){.head = head, .head_length = capture->head.length, .tail = ""};

    const struct buffer *last = capture->tail.length ? &capture->tail : &capture->head;
    return (struct capture_ends){
        .head = head,
        .head_length = end_size,
        .omitted = capture->total - 2 * end_size,
        .tail = last->bytes + last->length - end_size,
        .tail_length = end_size,
    };
}

const char *capture_last_line(struct capture *capture, struct arena *arena)
{
    const struct buffer *last = capture->tail.length ? &capture->tail : &capture->head;
    const char *bytes = buffer_text(last);
    size_t end = last->length;
    while (end && isspace((unsigned char)bytes[end - 1]))
        end--;
    size_t start = end;
    while (start && bytes[start - 1] != '\n')
        start--;
    return arena_copy(arena, bytes + start, MIN(end - start, LONGEST_LINE));
}

void capture_release(struct capture *capture)
{
    buffer_release(&capture->head);
    buffer_release(&capture->tail);
    capture->total = 0;
}
