#include "orchestrator/history/test_list.h"

#include <stdlib.h>
#include <sys/param.h>

/* Long runs of one mark are compared this many bytes at a time. */
enum { STRIDE = 16 };

static void add_count(struct buffer *text, size_t count)
{
    if (count >= 10)
        add_count(text, count / 10);
    buffer_add_byte(text, (char)('0' + count % 10));
}

void test_list_encode(struct buffer *text, const char *marks, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (end++; end + STRIDE <= count && !memcmp(marks + end - 1, marks + end, STRIDE);)
            end += STRIDE;
        while (end < count && marks[end] == marks[first])
            end++;
        if (end == count && marks[first] == MARK_NONE)
            break;
        if (end - first > 1)
            add_count(text, end - first);
        buffer_add_byte(text, marks[first]);
    }
}

/* Moves `span` on to the one that follows it. False at the end of the text or of the tests. */
static inline bool next_span(const char **cursor, size_t limit, struct span *span)
{
    size_t count = 0;
    for (; **cursor >= '0' && **cursor <= '9'; ++*cursor)
        count = MIN(count * 10 + (size_t)(**cursor - '0'), limit);
    if (!**cursor || span->end >= limit)
        return false;
    *span = (struct span){span->end, MIN(span->end + MAX(count, 1), limit), *(*cursor)++};
    return true;
}

struct test_list test_list_parse(struct arena *arena, const char *text, size_t limit)
{
    /* Each span takes a letter, so this is room for all. */
    struct test_list test_list = {.capacity = 2};
    for (const char *c = text; *c; c++)
        test_list.capacity += *c > '9' || *c < '0';
    test_list.items = arena_new_array(arena, struct span, test_list.capacity);
    for (struct span span = {0}; next_span(&text, limit, &span);)
        if (span.mark != MARK_NONE)
            array_push(arena, &test_list, span);
    return test_list;
}

static int locate(const void *key, const void *element)
{
    size_t test = *(const size_t *)key;
    const struct span *span = element;
    return test < span->first ? -1 : test >= span->end;
}

enum mark test_list_find(const struct test_list *test_list, size_t test)
{
    const struct span *span =
        test_list->count ? bsearch(&test, test_list->items, test_list->count, sizeof *span, locate)
                         : NULL;
    return span ? span->mark : MARK_NONE;
}

void test_list_decode(const char *text, char *marks, size_t count)
{
    for (struct span span = {0}; next_span(&text, count, &span);) {
        if (span.mark == MARK_NONE)
            continue;
        if (span.end - span.first == 1)
            marks[span.first] = (char)span.mark;
        else
            memset(marks + span.first, span.mark, span.end - span.first);
    }
}
