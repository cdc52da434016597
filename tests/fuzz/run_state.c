/* Any plan and any listings of jobs, as {"plan": ..., "attempts": [[JOB...]...]}, get a verdict. */
#include <stdlib.h>

#include "base/data/json.h"
#include "orchestrator/dispatch/collect.h"
#include "orchestrator/dispatch/record.h"
#include "orchestrator/dispatch/view.h"
#include "orchestrator/github/contract.h"

static void judge(struct run_state *state, struct job_try *job_try)
{
    const char *name = job_try->job.name;
    struct cell_result result = {name, .state = CELL_MACHINE, .reason = name};
    struct evidence evidence = {job_try->job.id % 2 ? &result : NULL, NULL, job_try->job.labels};
    job_try->judgement = remote_job_judge(state->arena, &job_try->job, &evidence);
    job_try->judged = true;
    contract_read_result_name(state->arena, name, &(int){0});
    dispatch_nonce_in(state->arena, name);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    SCOPED_ARENA(arena);
    struct error error;
    const struct value *root =
        json_parse(&arena, (const char *)bytes, length, (struct position){"input"}, &error);
    if (!root)
        return 0;
    struct run_state state = {&arena, &(struct github){0}, &settings_defaults,
                              &(struct settings){0}};
    struct remote_run *run = run_state_add_run(&state, 1);
    run->prefix = "";
    run_state_take_plan(&state, run, value_get(root, "plan"), &error);
    array_each (jobs, &(value_get(root, "attempts") ?: &value_null)->items)
        run_state_take_jobs(&state, run, ++run->attempt, &(*jobs)->items);
    array_each (entry, &state.entries)
        array_each (job_try, &(*entry)->tries)
            judge(&state, *job_try);

    json_text(&arena, view_to_value(&arena, &state));
    struct matrix_run collected = {.arena = &arena};
    run->conclusion = "success";
    collect_run(&state, &collected);
    /* No cell has left a result. */
    if (run->cell_jobs.count && matrix_run_status(&collected) == STATUS_PASSED)
        abort();
    return 0;
}
