#include "results/junit_case.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "results/formats.h"

enum { LONGEST_MESSAGE = 2000 };

/* CTest fails for a test that it could not start, but writes that it was skipped. */
bool junit_is_failure(const struct xml_element *element)
{
    static const char *const not_started[] = {"Unable to find executable", "Required Files Missing",
                                              "Missing Configuration", NULL};
    return text_equal(element->name, "failure") || text_equal(element->name, "error") ||
           (text_equal(element->name, "skipped") &&
            text_index(xml_get(element, "message", ""), not_started) >= 0);
}

/* Surefire groups thousands, as in "1,234.5"; some locales write "0,5". */
double junit_seconds(const struct xml_element *element)
{
    SCOPED_BUFFER(number);
    const char *text = xml_get(element, "time", "");
    for (const char *c = text; *c; c++)
        if (*c != ',' || !strchr(text, '.'))
            buffer_add_byte(&number, *c == ',' ? '.' : *c);
    return format_seconds(strtod(buffer_text(&number), NULL));
}

const char *junit_first_line(struct arena *arena, const char *text)
{
    text += strspn(text, " \t\r\n");
    size_t length = strcspn(text, "\r\n");
    return length ? arena_copy(arena, text, MIN(length, LONGEST_MESSAGE)) : NULL;
}

/* GoogleTest's first line is only the place, as in "gemm.cc:12", and Catch2's only a heading. */
static const char *message_of(struct arena *arena, const struct xml_element *failure)
{
    const char *text = xml_get(failure, "message", "");
    const char *line =
        junit_first_line(arena, text) ?: junit_first_line(arena, text = failure->text);
    if (line && text_equal(line, "FAILED:"))
        return junit_first_line(arena, strstr(text, line) + strlen(line)) ?: line;
    if (!line || strchr(line, ' ') || !strchr(line, ':') ||
        !isdigit((unsigned char)line[strlen(line) - 1]))
        return line;
    return junit_first_line(arena, text_single_spaced(arena, text, " \t\r\n"));
}

/* The output of a rerun lies within its element; that of the first failure lies beside it. */
struct attempt junit_read_failure(struct arena *arena, const struct xml_element *failure,
                                  const struct xml_element *output)
{
    static const char *const streams[] = {"stackTrace", "system-out", "system-err", NULL};
    SCOPED_BUFFER(log);
    if (output == failure && failure->text[strspn(failure->text, " \t\r\n")])
        buffer_add_text(&log, failure->text);
    xml_each (child, output)
        if (junit_is_failure(child) || text_index(child->name, streams) >= 0)
            buffer_join(&log, "\n", child->text);

    int outcome = text_index(xml_get(failure, "type", ""), outcome_names);
    return (struct attempt){
        .outcome = outcome >= 0 && outcome_is_failure(outcome) ? outcome : OUTCOME_FAILED,
        .seconds = junit_seconds(failure),
        .message = message_of(arena, failure),
        .log = log.length ? buffer_keep(&log, arena) : NULL,
    };
}

static const char *id_of(struct arena *arena, const struct xml_element *test, const char *suite)
{
    const char *name = xml_get(test, "name", "");
    const char *group = xml_get(test, "classname", suite);
    if (!*group || text_equal(group, name))
        return arena_string(arena, *name ? name : "(unnamed)");
    return arena_format(arena, "%s::%s", group, name);
}

/* Catch2 writes this beside the failures that [!mayfail] or [!shouldfail] allows. */
static bool allows_failure(const struct xml_element *skip)
{
    return skip && text_equal(xml_get(skip, "message", ""), "TEST_CASE tagged with !mayfail");
}

static struct attempt read_skip(struct arena *arena, const struct xml_element *skip,
                                struct test *test)
{
    const char *reason = skip ? message_of(arena, skip) : NULL;
    test->details.expected_failure =
        allows_failure(skip) || (skip && text_equal(xml_get(skip, "type", ""), "pytest.xfail"));
    if (test->details.expected_failure)
        reason = arena_format(arena, "expected failure%s%s", reason ? ": " : "", reason ?: "");
    return (struct attempt){OUTCOME_SKIPPED, .message = reason};
}

struct test *junit_read_case(struct arena *arena, const struct xml_element *element,
                             const char *suite)
{
    static const char *const reruns[] = {"flakyFailure", "flakyError", "rerunFailure", "rerunError",
                                         NULL};
    static const char *const left_out[] = {"notrun", "disabled", "skipped", NULL};
    static const char *const gone_wrong[] = {"fail", "failed", "failure", "error", NULL};
    struct test *test = arena_new(arena, struct test);
    const char *status = xml_get(element, "status", "");
    const struct xml_element *skip = xml_child(element, "skipped");
    double seconds = junit_seconds(element);
    bool failed = false;
    test->id = id_of(arena, element, suite);
    xml_each (child, element) {
        /* Each assertion that failed may have an element, though they are one attempt. */
        if (junit_is_failure(child) && !failed && !allows_failure(skip)) {
            struct attempt attempt = junit_read_failure(arena, child, element);
            attempt.seconds = seconds;
            test_add_attempt(arena, test, attempt);
            failed = true;
        } else if (text_index(child->name, reruns) >= 0) {
            test_add_attempt(arena, test, junit_read_failure(arena, child, child));
        }
    }
    if (!failed) {
        struct attempt last = {OUTCOME_PASSED};
        if (text_index(status, gone_wrong) >= 0)
            last = junit_read_failure(arena, element, element);
        else if (skip || text_index(status, left_out) >= 0 ||
                 text_equal(xml_get(element, "result", ""), "skipped")) /* GoogleTest 1.10 */
            last = read_skip(arena, skip, test);
        last.seconds = seconds;
        test_add_attempt(arena, test, last);
    }
    test->status = test_conclude(test);
    return test;
}
