#include "runners/output/console.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "results/rate.h"
#include "runners/output/comparison.h"
#include "runners/output/folder.h"
#include "runners/output/metrics.h"
#include "runners/output/progress.h"

/* How much is shown of each end of a log, and of all logs together. */
enum { SHOWN_END_SIZE = 3 << 10, SHOWN_BUDGET = 1 << 20, SKIP_REASONS_SHOWN = 5 };
enum { UNFOLDED_SIZE = 400, MOST_RATES_OF_PASSES = 20 };

struct console {
    struct terminal *terminal;
    struct progress progress;
    double suite_started;
    const char *last_log;
    size_t shown;
    struct tests in_doubt; /* failures that are shown when their suite ends, if they still stand */
};

enum style console_verdict_style(enum cell_state verdict)
{
    if (verdict == CELL_PASSED)
        return STYLE_GREEN;
    return verdict == CELL_FAILED ? STYLE_RED : STYLE_YELLOW;
}

enum style console_status_style(enum test_status status)
{
    static const enum style styles[] = {
        [TEST_NOT_RUN] = STYLE_DIM, [TEST_PASSED] = STYLE_GREEN, [TEST_FLAKY] = STYLE_YELLOW,
        [TEST_FAILED] = STYLE_RED,  [TEST_SKIPPED] = STYLE_DIM,
    };
    return styles[status];
}

void console_open(struct run *run)
{
    run->console = arena_new(run->arena, struct console);
    run->console->terminal = run->options->terminal;
    terminal_queue_on(run->options->terminal, run->loop);
    progress_start(&run->console->progress, run);
}

void console_close(struct run *run)
{
    progress_stop(&run->console->progress);
    terminal_queue_on(run->options->terminal, NULL);
}

static void show_log(struct run *run, const char *log)
{
    struct console *console = run->console;
    struct terminal *terminal = console->terminal;
    if (!log || log == console->last_log)
        return;
    if (console->shown > SHOWN_BUDGET) {
        terminal_print(terminal, STYLE_DIM, "    output: %s/%s\n",
                       path_to_display(run->folder->path), log);
        return;
    }
    SCOPED_BUFFER(text);
    folder_read_log(run, log, SHOWN_END_SIZE, &text);
    console->last_log = log;
    console->shown += text.length;
    /* A long log is folded on GitHub, so that the failures can be seen together. */
    bool folded = environment_is_github_actions() && text.length > UNFOLDED_SIZE;
    if (folded)
        terminal_command(terminal, "group", &(struct strings){0}, "    output");
    terminal_quote(terminal, "    | ", buffer_text(&text), text.length);
    if (folded)
        terminal_command(terminal, "endgroup", &(struct strings){0}, "");
}

static void show_attempt(struct terminal *terminal, const struct attempt *attempt)
{
    SCOPED_ARENA(scratch);
    terminal_print(terminal, STYLE_DIM, " (%s)", duration_text(&scratch, attempt->seconds));
    if (!outcome_is_plain(attempt->outcome))
        terminal_print(terminal, STYLE_PLAIN, ": %s", outcome_names[attempt->outcome]);
    terminal_print(terminal, STYLE_PLAIN, "%s%s\n", attempt->message ? ": " : "",
                   attempt->message ?: "");
}

static void show_step(struct run *run, const struct event *event)
{
    struct terminal *terminal = run->console->terminal;
    bool passed = event->attempt.outcome == OUTCOME_PASSED;
    terminal_print(terminal, STYLE_PLAIN, "  %s: ", event->phase);
    terminal_print(terminal, passed ? STYLE_GREEN : STYLE_YELLOW, "%s",
                   passed ? "passed" : (event->again ? "will retry" : "failed"));
    if (!text_equal(event->phase, event->name))
        terminal_print(terminal, STYLE_PLAIN, ", %s", event->name);
    show_attempt(terminal, &event->attempt);
    if (passed && (run->options->verbose || environment_is_github_actions()))
        show_log(run, event->attempt.log);
}

static void show_repeat(struct run *run, const char *option, const char *value)
{
    SCOPED_ARENA(scratch);
    terminal_print(run->console->terminal, STYLE_DIM, "    repeat: %s\n",
                   run_command_to_repeat(run, &scratch, option, value));
}

/* A test that fails only after others most likely fails because of one of them. */
static void show_predecessors(struct run *run, const struct event *event)
{
    SCOPED_ARENA(scratch);
    const struct predecessors *predecessors = event->attempt.predecessors;
    terminal_print(run->console->terminal, STYLE_PLAIN,
                   "  %s passed in a new process, and failed after ", event->test->id);
    if (event->count > 1)
        terminal_print(run->console->terminal, STYLE_PLAIN, "%zu other cases: %s", event->count,
                       event->count > predecessors->latest.count ? "..., " : "");
    terminal_print(run->console->terminal, STYLE_PLAIN, "%s\n",
                   text_join(&scratch, &predecessors->latest, ", "));
    if (predecessors->sequence)
        show_repeat(
            run, "--sequence",
            path_join(&scratch, path_to_display(run->folder->path), predecessors->sequence));
}

static void show_failure(struct run *run, const struct test *test, const struct attempt *failure)
{
    struct terminal *terminal = run->console->terminal;
    if (test->status == TEST_FLAKY || test->quarantined)
        terminal_print(terminal, STYLE_YELLOW, "  %s ",
                       test->status == TEST_FLAKY ? "FLAKY" : "QUARANTINED");
    else
        terminal_print(terminal, STYLE_RED, "  FAILED ");
    terminal_print(terminal, STYLE_BOLD, "%s", test->id);
    /* Every case of a file that does not compile has the one log. */
    if (failure->log && failure->log == run->console->last_log) {
        terminal_print(terminal, STYLE_PLAIN, ": as above\n");
        return;
    }
    show_attempt(terminal, failure);
    show_log(run, failure->log);
    show_repeat(run, "--tests", test->id);
}

static void show_rate(struct run *run, const struct test *test)
{
    SCOPED_ARENA(scratch);
    struct failure_rate rate = failure_rate_of(test);
    if (rate.failures || (rate.runs && run->result->tests.count <= MOST_RATES_OF_PASSES))
        terminal_print(run->console->terminal, STYLE_PLAIN, "  %s %s\n", test->id,
                       failure_rate_text(&scratch, rate));
}

static void show_test(struct run *run, const struct event *event)
{
    static const char *const excuses[] = {
        [EXCUSE_CROWDED] = "it ran out of memory beside another worker, and is tried alone",
        [EXCUSE_KILLED] = "something else killed it, and it is tried alone",
        [EXCUSE_SHARED] = "it failed in a shared process, and is judged in its own",
    };
    struct terminal *terminal = run->console->terminal;
    const struct test *test = event->test;
    const struct attempt *attempt = &event->attempt;
    bool passed = attempt->outcome == OUTCOME_PASSED;
    if (attempt->is_sample && event->again && !run->options->verbose)
        return;
    if (event->in_doubt) {
        if (!passed && !event->again)
            array_push(run->arena, &run->console->in_doubt, event->test);
    } else if (test_last_failure(test)) {
        show_failure(run, test, test_last_failure(test));
    } else if (attempt->excused) {
        terminal_print(terminal, STYLE_DIM, "  rerunning ");
        terminal_print(terminal, STYLE_PLAIN, "%s: %s\n", test->id, excuses[attempt->excused]);
    } else if (run->options->verbose || (passed ? attempt->message != NULL : event->again)) {
        terminal_print(terminal, STYLE_DIM, "  %s ",
                       event->again && !passed ? "rerunning" : outcome_names[attempt->outcome]);
        terminal_print(terminal, STYLE_PLAIN, "%s", test->id);
        /* The reason is shown once, after the last attempt. */
        struct attempt brief = {attempt->outcome, attempt->seconds};
        show_attempt(terminal, outcome_is_failure(brief.outcome) && !run->options->verbose
                                   ? &brief
                                   : attempt);
    }
    if (attempt->is_sample && !event->again)
        show_rate(run, test);
    if (!event->again)
        metrics_print(test, terminal);
}

static void show_skip_reasons(struct run *run, const char *suite)
{
    SCOPED_ARENA(scratch);
    struct value *reasons = value_map(&scratch);
    array_each (test, &run->result->tests) {
        if (!text_equal((*test)->suite, suite) || (*test)->status != TEST_SKIPPED)
            continue;
        const char *reason = test_last_attempt(*test)->message;
        if (reason && (value_get(reasons, reason) || reasons->members.count < SKIP_REASONS_SHOWN))
            value_put_number(&scratch, reasons, reason, value_get_number(reasons, reason, 0) + 1);
    }
    array_each (reason, &reasons->members)
        terminal_print(run->console->terminal, STYLE_DIM, "    %.0f skipped: %s\n",
                       reason->value->number, reason->key);
}

static void show_suite(struct run *run, const char *suite)
{
    SCOPED_ARENA(scratch);
    struct console *console = run->console;
    array_each (test, &console->in_doubt)
        if ((*test)->status == TEST_FAILED)
            show_failure(run, *test, test_last_failure(*test));
    console->in_doubt.count = 0;
    struct tally tally = tally_of_suite(run->result, suite);
    terminal_print(console->terminal, STYLE_PLAIN, "  %s: %s", suite, tally_text(&scratch, &tally));
    terminal_print(console->terminal, STYLE_DIM, " (%s)\n",
                   duration_text(&scratch, clock_now() - console->suite_started));
    show_skip_reasons(run, suite);
}

static void show_problem(struct run *run, const struct problem *problem)
{
    bool code = problem->blame == BLAME_CODE;
    terminal_print(run->console->terminal, code ? STYLE_RED : STYLE_YELLOW, "  %s ",
                   code ? "FAILED" : "MACHINE");
    terminal_print(run->console->terminal, STYLE_PLAIN, "%s\n", problem->message);
    show_log(run, problem->log);
}

static void show_verdict(struct run *run)
{
    SCOPED_ARENA(scratch);
    struct terminal *terminal = run->console->terminal;
    const struct cell_result *result = run->result;
    struct tally tally = result->tally;
    terminal_print(terminal, STYLE_PLAIN, "  ");
    terminal_print(terminal, console_verdict_style(result->state), "%s",
                   result->state == CELL_MACHINE ? "the machine failed"
                                                 : cell_state_names[result->state]);
    terminal_print(terminal, STYLE_PLAIN, " in %s: %s%s; results in %s\n",
                   duration_text(&scratch, result->job.seconds), tally_text(&scratch, &tally),
                   comparison_unjudged(&scratch, result->comparison),
                   path_to_display(run->folder->path));
}

void console_on_event(struct run *run, const struct event *event)
{
    struct console *console = run->console;
    progress_on_event(&console->progress, event);
    bool is_trouble = event->type == EVENT_PROBLEM || event->type == EVENT_STEP_ENDED ||
                      event->type == EVENT_ATTEMPT_ENDED ||
                      (event->type == EVENT_NOTE && run->options->exec);
    if (run->options->list && !is_trouble)
        return;
    switch (event->type) {
    case EVENT_CELL_STARTED:
        terminal_print(console->terminal, STYLE_BOLD, "%s\n", run->cell->name);
        break;
    case EVENT_HEALTH:
        health_print(run->health, console->terminal, run->options->verbose);
        break;
    case EVENT_STEP_ENDED:
        show_step(run, event);
        break;
    case EVENT_SUITE_STARTED:
        console->suite_started = clock_now();
        break;
    case EVENT_ATTEMPT_ENDED:
        show_test(run, event);
        break;
    case EVENT_TEST_EXCUSED:
        if (event->attempt.excused == EXCUSE_DEVICE && !test_count_failures(event->test))
            terminal_print(console->terminal, STYLE_DIM, "  not its fault: %s\n", event->test->id);
        break;
    case EVENT_TEST_EXPLAINED:
        if (event->attempt.predecessors)
            show_predecessors(run, event);
        break;
    case EVENT_TEST_CONCLUDED:
        if (test_last_failure(event->test))
            show_failure(run, event->test, test_last_failure(event->test));
        break;
    case EVENT_SUITE_ENDED:
        show_suite(run, event->name);
        break;
    case EVENT_COMPARED:
        comparison_print(event->value, run->options->verbose, console->terminal);
        break;
    case EVENT_PROBLEM:
        show_problem(run, &event->problem);
        break;
    case EVENT_NOTE:
        terminal_print(console->terminal, STYLE_DIM, "  note: %s\n", event->name);
        break;
    case EVENT_CELL_ENDED:
        show_verdict(run);
        break;
    default:
        break;
    }
}
