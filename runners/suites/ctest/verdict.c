#include "runners/suites/ctest/verdict.h"

#include <sys/wait.h>

#include "base/clock.h"
#include "base/text.h"
#include "runners/suites/ctest/early_exit.h"
#include "runners/suites/ctest/pattern.h"

enum rule { RULE_PASS, RULE_FAIL, RULE_SKIP, RULE_TIMEOUT, RULES };

static const char *const properties[RULES] = {
    "PASS_REGULAR_EXPRESSION",
    "FAIL_REGULAR_EXPRESSION",
    "SKIP_REGULAR_EXPRESSION",
    "TIMEOUT_AFTER_MATCH",
};

struct search {
    enum rule rule;
    const char *expression;
    struct pattern *pattern;
};

struct verdict_watch {
    struct worker *worker;
    const struct entry *entry;
    struct ARRAY_OF(struct search) searches;
    const char *matched[RULES]; /* the first expression of each rule to match */
    char last_byte;
};

struct verdict_watch *verdict_watch(struct worker *worker, const struct entry *entry,
                                    struct error *error)
{
    struct arena *arena = &worker->arena;
    struct verdict_watch *watch = arena_new(arena, struct verdict_watch);
    *watch = (struct verdict_watch){worker, entry, .last_byte = '\n'};
    for (enum rule rule = 0; rule < RULES; rule++) {
        struct strings expressions =
            rule == RULE_TIMEOUT
                ? value_get_strings(arena, value_get(entry->properties, properties[rule]), "regex")
                : entry_list(arena, entry, properties[rule]);
        array_each (expression, &expressions) {
            struct pattern *pattern = pattern_compile(arena, *expression, error);
            if (!pattern) {
                error_wrap(error, "%s '%s' is invalid", properties[rule], *expression);
                return NULL;
            }
            array_push(arena, &watch->searches, {rule, *expression, pattern});
        }
    }
    return watch;
}

static double seconds_after_match(const struct verdict_watch *watch)
{
    const struct value *property = value_get(watch->entry->properties, properties[RULE_TIMEOUT]);
    return value_get_number(property, "timeout", 0);
}

static void search_in(struct verdict_watch *watch, const char *bytes, size_t length)
{
    array_each (search, &watch->searches) {
        if (watch->matched[search->rule] || !pattern_add(search->pattern, bytes, length))
            continue;
        watch->matched[search->rule] = search->expression;
        if (search->rule == RULE_TIMEOUT)
            worker_set_deadline(watch->worker, seconds_after_match(watch));
    }
}

/* ctest reads lines, so to it each ends with a lone newline, the last one included. */
void verdict_read(struct verdict_watch *watch, const char *bytes, size_t length)
{
    capture_add(watch->worker->output, bytes, length);
    if (!watch->searches.count)
        return;
    SCOPED_BUFFER(text);
    for (size_t i = 0; i < length; watch->last_byte = bytes[i++]) {
        if (watch->last_byte == '\r' && bytes[i] != '\n')
            buffer_add_byte(&text, '\r');
        if (bytes[i] != '\r')
            buffer_add_byte(&text, bytes[i]);
    }
    search_in(watch, text.bytes, text.length);
}

static void end_searches(struct verdict_watch *watch)
{
    search_in(watch, "\n", watch->last_byte != '\n');
    array_each (search, &watch->searches)
        if (!watch->matched[search->rule] && pattern_end(search->pattern))
            watch->matched[search->rule] = search->expression;
}

static bool has_skip_status(const struct entry *entry, const struct process_end *end)
{
    return !end->stopped && WIFEXITED(end->wait_status) &&
           WEXITSTATUS(end->wait_status) ==
               value_get_number(entry->properties, "SKIP_RETURN_CODE", -1);
}

/* Why the test failed, before WILL_FAIL is applied; NULL if it did not. */
static const char *find_fault(const struct verdict_watch *watch, int wait_status)
{
    struct arena *arena = &watch->worker->arena;
    struct strings required = entry_list(arena, watch->entry, properties[RULE_PASS]);
    if (watch->matched[RULE_FAIL])
        return arena_format(arena, "its output matches %s '%s'", properties[RULE_FAIL],
                            watch->matched[RULE_FAIL]);
    if (required.count && !watch->matched[RULE_PASS])
        return arena_format(arena, "its output does not match %s '%s'", properties[RULE_PASS],
                            text_join(arena, &required, "' or '"));
    return required.count || !wait_status ? NULL : spawn_describe_exit(arena, wait_status);
}

void verdict_apply(struct verdict_watch *watch, const struct process_end *end,
                   struct attempt *attempt)
{
    struct arena *arena = &watch->worker->arena;
    if (end->timed_out && watch->matched[RULE_TIMEOUT])
        attempt->message = arena_format(arena, "timed out %s after printing '%s'",
                                        duration_text(arena, seconds_after_match(watch)),
                                        watch->matched[RULE_TIMEOUT]);
    if (end->stopped || !WIFEXITED(end->wait_status))
        return;

    end_searches(watch);
    const char *fault = find_fault(watch, end->wait_status);
    if (watch->matched[RULE_SKIP] || has_skip_status(watch->entry, end)) {
        const char *reason = capture_last_line(watch->worker->output, arena);
        *attempt = (struct attempt){OUTCOME_SKIPPED, .message = *reason ? reason : fault};
    } else if (entry_has(watch->entry, "WILL_FAIL")) {
        *attempt = (struct attempt){fault ? OUTCOME_PASSED : OUTCOME_FAILED,
                                    .message = fault ? NULL : "it succeeded, but has WILL_FAIL"};
    } else if (!fault && attempt->outcome != OUTCOME_PASSED) {
        *attempt = (struct attempt){OUTCOME_PASSED};
    } else if (fault && attempt->outcome != OUTCOME_CRASHED) {
        *attempt = (struct attempt){OUTCOME_FAILED, .message = fault};
    } else if (!fault && !watch->matched[RULE_PASS]) {
        early_exit_check(watch->worker, watch->entry, attempt);
    }
}
