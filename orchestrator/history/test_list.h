/*
 * The status of each test, by its number in the history, run-length encoded: "120p.3s" has tests 0
 * to 119 pass, no test 120, and three skips. Failures are in a second list that overrides the
 * first, so the first is the same every night until a test is added, removed or skipped.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/buffer.h"

enum mark {
    MARK_NONE = '.',
    MARK_PASSED = 'p',
    MARK_SKIPPED = 's',
    MARK_NOT_RUN = 'n',
    MARK_FLAKY = 'k',
    MARK_FAILED = 'f',
    MARK_QUARANTINE_PASSED = 'q',
    MARK_QUARANTINE_FAILED = 'x',
};

/* The number that stands for the cell itself, which fails with its build or one of its gates. */
enum { WHOLE_CELL = 0 };

/* Whether the test ran, and so says something of the code. */
static inline bool mark_is_verdict(enum mark mark)
{
    return mark != MARK_NONE && mark != MARK_SKIPPED && mark != MARK_NOT_RUN;
}

/* Whether it failed at least once. */
static inline bool mark_has_failure(enum mark mark)
{
    return mark == MARK_FAILED || mark == MARK_FLAKY || mark == MARK_QUARANTINE_FAILED;
}

/* The tests from `first` to before `end`. Those with MARK_NONE have no span. */
struct span {
    uint32_t first, end;
    enum mark mark;
};
struct test_list ARRAY_OF(struct span);

/* Adds the text for `marks`, which has one for each test. */
void test_list_encode(struct buffer *text, const char *marks, size_t count);

/* Tests from `limit` on are left out. */
struct test_list test_list_parse(struct arena *arena, const char *text, size_t limit);

enum mark test_list_find(const struct test_list *test_list, size_t test);

/* Sets those of the `count` marks that the text has, and leaves the others. */
void test_list_decode(const char *text, char *marks, size_t count);
