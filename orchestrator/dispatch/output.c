#include "orchestrator/dispatch/output.h"

#include "results/log.h"
#include "results/rate.h"
#include "runners/output/comparison.h"
#include "runners/output/metrics.h"

enum { MOST_TESTS_SHOWN = 40, LOG_SIZE = 64 << 10 };

static void print_log(const struct cell_result *result, const char *log, struct terminal *terminal)
{
    SCOPED_BUFFER(text);
    log_read(result, log, LOG_SIZE, &text);
    terminal_quote(terminal, "    | ", buffer_text(&text), text.length);
}

static void print_cell(const struct cell_result *result, bool verbose, bool logs,
                       struct terminal *terminal)
{
    SCOPED_ARENA(arena);
    size_t count = 0;
    if (result->comparison)
        terminal_print(terminal, STYLE_BOLD, "\n%s\n", cell_result_title(&arena, result));
    array_each (each, &result->tests) {
        SCOPED_ARENA(scratch);
        const struct test *test = *each;
        struct failure_rate rate = failure_rate_of(test);
        const char *log = logs && test->status == TEST_PASSED && test->attempts.count
                              ? test_last_attempt(test)->log
                              : NULL;
        if (!(log || rate.runs || test->details.metrics.count) ||
            (++count > MOST_TESTS_SHOWN && !verbose && !rate.failures))
            continue;
        if (count == 1 && !result->comparison)
            terminal_print(terminal, STYLE_BOLD, "\n%s\n", cell_result_title(&scratch, result));
        if (rate.runs)
            terminal_print(terminal, STYLE_PLAIN, "  %s %s\n", test->id,
                           failure_rate_text(&scratch, rate));
        metrics_print(test, terminal);
        if (log) {
            terminal_print(terminal, STYLE_PLAIN, "  %s printed\n", test->id);
            print_log(result, log, terminal);
        }
    }
    if (count > MOST_TESTS_SHOWN && !verbose)
        terminal_print(terminal, STYLE_DIM, "  -v shows all %zu tests\n", count);
    if (result->comparison)
        comparison_print(result->comparison, verbose, terminal);
}

void output_print(const struct matrix_run *run, bool verbose, bool logs, struct terminal *terminal)
{
    array_each (result, &run->results)
        if (!(*result)->superseded)
            print_cell(*result, verbose, logs, terminal);
}
