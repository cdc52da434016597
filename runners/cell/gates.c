#include "runners/cell/gates.h"

#include "base/text.h"
#include "matrix/project/override.h"
#include "runners/engine/selection.h"

static void check_policy(struct run *run, enum test_status status, const char *setting)
{
    size_t count = 0;
    const struct test *first = NULL;
    array_each (job, &run->jobs) {
        const struct settings *settings = (*job)->settings;
        const struct test *test = (*job)->test;
        enum policy policy = status == TEST_SKIPPED ? settings->skips : settings->flaky;
        bool excused = settings->quarantine ||
                       (status == TEST_SKIPPED &&
                        (test->details.expected_failure || override_skipping(run->cell, test->id)));
        if (test->status == status && policy == POLICY_FAIL && !excused && !count++)
            first = test;
    }
    if (first)
        run_problem(run, BLAME_CODE, NULL, "%s is 'fail', and %zu test%s %s: %s%s", setting, count,
                    count == 1 ? " was" : "s were", test_status_names[status], first->id,
                    count > 1 ? ", ..." : "");
}

/* Tests that were left to other shards are taken to run there. */
static void check_count(struct run *run, const struct suite *suite, int least, size_t other_shards)
{
    struct tally tally = suite ? tally_of_suite(run->result, suite->name) : run->result->tally;
    size_t ran = tally.of[TEST_PASSED] + tally.of[TEST_FLAKY] + tally.of[TEST_FAILED] +
                 tally.expected_failures + other_shards;
    if (ran < (size_t)least && !run_is_over(run) && !selection_is_narrow(run))
        run_problem(run, BLAME_CODE, NULL, "min-tests is %d%s%s, and only %zu test%s ran", least,
                    suite ? " for " : "", suite ? suite->name : "", ran, text_plural(ran));
}

void gates_check_suite(const struct suite_run *suite)
{
    int least = suite->settings->min_tests;
    bool is_in_entry = suite->settings->given_at[SETTING_MIN_TESTS].line &&
                       suite_overrides(suite, SETTING_MIN_TESTS);
    if (is_in_entry || least != suite->record->run->cell->settings.min_tests)
        check_count(suite->record->run, suite->suite, least, suite->record->other_shards);
}

static void note_expired_overrides(struct run *run)
{
    array_each (override, &run->cell->overrides)
        if (override_has_expired(override, run->result->started))
            run_note(run, "%s:%d: the override for %s was to last until %s", override->at.file,
                     override->at.line, text_join(run->arena, &override->tests, ", "),
                     override->until);
}

/* A failure that was renamed, or that skips itself here, has not been shown to be fixed. */
static void check_repeated(struct run *run)
{
    struct strings missed = selection_unrepeated(run);
    if (!missed.count || run_is_over(run))
        return;
    const char *message = arena_format(
        run->arena, "--failed-in: %zu of that run's failures did not run here, such as %s",
        missed.count, missed.items[0]);
    if (cell_result_decide(run->result) == CELL_PASSED)
        run_add_problem(run, (struct problem){BLAME_CODE, message, .is_usage_error = true});
    else
        run_note(run, "%s", message);
}

bool gates_check_cell(struct run *run)
{
    const struct cell_result *result = run->result;
    note_expired_overrides(run);
    check_policy(run, TEST_SKIPPED, "skips");
    check_policy(run, TEST_FLAKY, "flaky");
    check_repeated(run);
    if (!run->cell->lacks_suites)
        check_count(run, NULL, run->cell->settings.min_tests, result->elsewhere);
    if (run_is_over(run) || result->problems.count || tally_has_tested(&result->tally))
        return false;
    if (result->elsewhere || run->cell->lacks_suites ||
        (run->options->one_of_several && run->options->tests.count))
        return true;

    const char *why = "the cell has none";
    if (result->tally.quarantined)
        why = "all that ran are in quarantine, and failed";
    else if (result->tally.of[TEST_SKIPPED])
        why = "all were skipped";
    else if (selection_is_narrow(run))
        why = "none matches the tests that were asked for";
    run_problem(run, BLAME_CODE, NULL, "no test ran: %s", why);
    return false;
}
