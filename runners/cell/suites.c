#include "runners/cell/suites.h"

#include "base/process/descendants.h"
#include "runners/cell/advice.h"
#include "runners/cell/gates.h"
#include "runners/cell/prepare.h"
#include "runners/engine/diagnosis/review.h"
#include "runners/engine/diagnosis/test_order.h"
#include "runners/engine/engine.h"
#include "runners/engine/selection.h"
#include "runners/suites/kinds.h"

/* Processes that left their test's group could hold a device that the next suite needs. */
static void kill_leftovers(struct run *run, const struct os_processes *services)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(names);
    struct os_processes leftovers = descendants_kill(&scratch, services);
    for (size_t i = 0; i < leftovers.count && i < 5; i++)
        buffer_join(&names, ", ", leftovers.items[i].name);
    if (leftovers.count && !run->loop->stop_requests)
        run_note(run, "killed %zu process%s that tests left running: %s", leftovers.count,
                 leftovers.count == 1 ? "" : "es", names.bytes);
}

/* False if it cannot be run. The suite keeps a copy of the environment that was made for it. */
static bool list_suite(struct run *run, struct step_processes *processes, struct suite *suite,
                       struct suite_run *suite_run)
{
    const struct suite_kind *kind = suite_kind_of(suite);
    bool wanted = kind->one_test
                      ? selection_wants(run, suite->name)
                      : selection_may_want(run, arena_format(run->arena, "%s::", suite->name));
    struct environment cells = run->environment;
    run->environment = environment_copy(run->arena, &cells);
    bool ready = run_is_over(run) || !wanted || prepare_suite(run, processes, suite);
    if (ready)
        suite_list(run, suite, kind, suite_run);
    run->environment = cells;
    return ready;
}

/* Runs the suite at `first` with the neighbours that may run beside it; returns how many. */
static size_t run_group(struct run *run, struct step_processes *processes, size_t first)
{
    const struct suites *suites = &run->cell->suites;
    size_t taken = 1;
    while (first + taken < suites->count && suite_kind_of(&suites->items[first])->one_test &&
           suite_kind_of(&suites->items[first + taken])->one_test)
        taken++;

    struct os_processes services = descendants_snapshot(run->arena);
    struct suite_run *group = arena_new_array(run->arena, struct suite_run, taken);
    size_t count = 0;
    for (size_t i = first; i < first + taken; i++)
        count += list_suite(run, processes, &suites->items[i], &group[count]);
    for (bool goes_on = true; goes_on;) {
        engine_run(run, group, count);
        goes_on = false;
        for (size_t i = 0; i < count; i++)
            goes_on = review_run(&group[i]) || goes_on;
    }
    if (count)
        advice_consider(group, count);
    for (size_t i = 0; i < count; i++) {
        diagnose_test_order(&group[i]);
        suite_finish(&group[i]);
        if (!run->options->list)
            gates_check_suite(&group[i]);
    }
    kill_leftovers(run, &services);
    return taken;
}

void suites_run(struct run *run, struct step_processes *processes)
{
    for (size_t next = 0; next < run->cell->suites.count;)
        next += run_group(run, processes, next);
}
