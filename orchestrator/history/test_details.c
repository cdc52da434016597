#include "orchestrator/history/test_details.h"

#include <math.h>
#include <stdlib.h>

/* A time is a step on a logarithmic scale, written in the letters from '#' to '~'. */
enum { FIRST_LETTER = '#', LETTERS = 92, STEPS = LETTERS * LETTERS };
static const double shortest = 1e-5, steps_for_e = 333;

void test_times_encode(struct buffer *text, double seconds)
{
    int step = (int)fmin(round(log(fmax(seconds / shortest, 1)) * steps_for_e), STEPS - 1);
    buffer_add_byte(text, (char)(FIRST_LETTER + step / LETTERS));
    buffer_add_byte(text, (char)(FIRST_LETTER + step % LETTERS));
}

void test_times_decode(const char *text, const char *marks, size_t count, double *seconds)
{
    double coarse[LETTERS], fine[LETTERS];
    for (int digit = 0; digit < LETTERS; digit++) {
        coarse[digit] = shortest * exp(digit * LETTERS / steps_for_e);
        fine[digit] = exp(digit / steps_for_e);
    }
    for (size_t test = WHOLE_CELL + 1; test < count && text[0] && text[1]; test++) {
        if (!mark_is_verdict(marks[test]))
            continue;
        unsigned high = (unsigned)(*text++ - FIRST_LETTER);
        unsigned low = (unsigned)(*text++ - FIRST_LETTER);
        seconds[test] =
            (high || low) && high < LETTERS && low < LETTERS ? coarse[high] * fine[low] : 0;
    }
}

void test_skips_encode(struct buffer *text, const char *marks, size_t count, const int64_t *reasons)
{
    size_t length = 0;
    int64_t reason = 0;
    for (size_t test = WHOLE_CELL + 1; test < count; test++) {
        if (marks[test] != MARK_SKIPPED)
            continue;
        if (length && reasons[test] != reason) {
            buffer_format(text, "%zu:%lld ", length, (long long)reason);
            length = 0;
        }
        reason = reasons[test];
        length++;
    }
    if (reason)
        buffer_format(text, "%zu:%lld ", length, (long long)reason);
}

void test_skips_decode(const char *text, const char *marks, size_t count, int64_t *reasons)
{
    unsigned long left = 0;
    int64_t reason = 0;
    for (size_t test = WHOLE_CELL + 1; test < count; test++) {
        if (marks[test] != MARK_SKIPPED)
            continue;
        if (!left) {
            char *end;
            if (!(left = strtoul(text, &end, 10)) || *end != ':')
                return;
            reason = strtoll(end + 1, &end, 10);
            text = end;
        }
        reasons[test] = reason;
        left--;
    }
}
