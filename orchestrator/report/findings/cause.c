#include "orchestrator/report/findings/cause.h"

#include <ctype.h>

#include "base/text.h"

enum { SHORTEST_NAME = 4, VALUES_NAMED = 3 };

/* The length of the name, path or number at `place` that varies between failures; or 0. */
static size_t variable_part_length(const char *place, const char *name)
{
    if (strlen(name) >= SHORTEST_NAME && text_starts_with(place, name))
        return strlen(name);
    if (text_starts_with(place, "/tmp/"))
        return strcspn(place, " \t\n'\")");
    if (text_starts_with(place, "0x"))
        return 2 + strspn(place + 2, "0123456789abcdefABCDEF");
    const char *digits = place + (*place == '-');
    return isdigit((unsigned char)*digits) ? digits - place + strspn(digits, "0123456789.e+-") : 0;
}

/* "error 700" is not "error 2". */
static bool code_follows(const char *text)
{
    static const char *const words[] = {"error ",  "Error ",  "Errno ", "code ",
                                        "status ", "signal ", "Xid "};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_ends_with(text, words[i]))
            return true;
    return false;
}

static const char *pattern_of(struct arena *arena, const char *message, const char *test_id)
{
    SCOPED_BUFFER(pattern);
    const char *name = test_id;
    for (const char *colons; (colons = strstr(name, "::"));)
        name = colons + 2;
    while (*message) {
        size_t length = variable_part_length(message, name);
        if (length &&
            !(strspn(message, "0123456789") == length && code_follows(buffer_text(&pattern))))
            buffer_add_byte(&pattern, '#');
        else
            buffer_add(&pattern, message, length ?: 1);
        message += length ?: 1;
    }
    return buffer_keep(&pattern, arena);
}

/* A test's last failure is the one that counts, and a cell's first problem leads to the others. */
struct cause cause_find(const struct timeline *timeline, struct arena *arena,
                        const struct square *square, size_t test)
{
    struct past_attempts attempts = square_attempts(timeline, arena, square, test);
    struct past_attempt failure = {.outcome = OUTCOME_FAILED};
    array_each (attempt, &attempts)
        if (outcome_is_failure(attempt->outcome) && !(test == WHOLE_CELL && failure.message))
            failure = *attempt;
    if (!failure.message || !*failure.message)
        failure.message = outcome_names[failure.outcome];
    return (struct cause){failure,
                          pattern_of(arena, failure.message, timeline->archive->tests.items[test])};
}

static bool has_value(const struct track *track, const struct member *member)
{
    SCOPED_ARENA(scratch);
    const struct value *own = value_get(track->matrix, member->key);
    return own && text_equal(value_as_text(&scratch, own), value_as_text(&scratch, member->value));
}

static size_t count_with_both(const struct tracks *tracks, const struct member *one,
                              const struct member *other)
{
    size_t count = 0;
    array_each (track, tracks)
        count += has_value(*track, one) && has_value(*track, other);
    return count;
}

/* Every shared value that no passing cell has, or else the first such pair of values. */
static struct value *distinguishing_values(struct arena *arena, const struct members *shared,
                                           const struct tracks *passing)
{
    struct value *values = value_map(arena);
    array_each (member, shared)
        if (!count_with_both(passing, member, member))
            value_put(arena, values, member->key, member->value);
    array_each (one, shared) {
        array_each (other, shared) {
            if (values->members.count || count_with_both(passing, one, other))
                continue;
            value_put(arena, values, one->key, one->value);
            value_put(arena, values, other->key, other->value);
        }
    }
    return values;
}

void cause_describe_matrix(struct report *report, const struct tracks *failing,
                           const struct tracks *passing, struct finding *finding)
{
    struct arena *arena = report->arena;
    const struct value *matrix = failing->items[0]->matrix;
    if (!passing->count || !matrix)
        return;
    struct members shared = {0};
    array_each (member, &matrix->members)
        if (count_with_both(failing, member, member) == failing->count)
            array_push(arena, &shared, *member);

    struct value *only = distinguishing_values(arena, &shared, passing);
    SCOPED_BUFFER(words);
    for (size_t i = 0; i < only->members.count && i < VALUES_NAMED; i++)
        buffer_format(&words, "%s%.100s: %.100s", i ? ", " : "only ", only->members.items[i].key,
                      value_as_text(arena, only->members.items[i].value));
    if (!words.length)
        return;
    value_put(arena, finding->data, "only", only);
    finding_add_fact(report, finding, (struct fact){"where", buffer_keep(&words, arena)});
}
