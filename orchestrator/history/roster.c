#include "orchestrator/history/roster.h"

#include <stdlib.h>
#include <sys/param.h>

static void add_count(struct buffer *text, size_t count)
{
    if (count >= 10)
        add_count(text, count / 10);
    buffer_add_byte(text, (char)('0' + count % 10));
}

void roster_write(struct buffer *text, const char *marks, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && marks[end] == marks[first])
            end++;
        if (end == count && marks[first] == MARK_NONE)
            break;
        if (end - first > 1)
            add_count(text, end - first);
        buffer_add_byte(text, marks[first]);
    }
}

struct roster roster_parse(struct arena *arena, const char *text, size_t limit)
{
    size_t most = 1;
    for (const char *c = text; *c; c++)
        most += *c > '9';
    struct roster roster = {arena_new_array(arena, struct span, most + 1), 0, most + 1};
    for (size_t first = 0; *text && first < limit; text++) {
        size_t count = 0;
        for (; *text >= '0' && *text <= '9' && text[1]; text++)
            count = MIN(count * 10 + (size_t)(*text - '0'), limit);
        size_t end = MIN(first + MAX(count, 1), limit);
        if (*text != MARK_NONE)
            array_push(arena, &roster, {first, end, (enum mark)text[0]});
        first = end;
    }
    return roster;
}

static int locate(const void *key, const void *element)
{
    size_t test = *(const size_t *)key;
    const struct span *span = element;
    return test < span->first ? -1 : test >= span->end;
}

enum mark roster_find(const struct roster *roster, size_t test)
{
    const struct span *span =
        roster->count ? bsearch(&test, roster->items, roster->count, sizeof *span, locate) : NULL;
    return span ? span->mark : MARK_NONE;
}

void roster_paint(const struct roster *roster, char *marks)
{
    array_each (span, roster)
        memset(marks + span->first, span->mark, span->end - span->first);
}
