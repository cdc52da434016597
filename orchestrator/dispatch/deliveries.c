#include "orchestrator/dispatch/deliveries.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/github/contract.h"
#include "orchestrator/history/results.h"

enum { PLAN_SIZE_LIMIT = 8 << 20 };

struct case_to_judge {
    const struct entry *entry;
    struct trial *trial;
};
struct docket ARRAY_OF(struct case_to_judge);
struct deliveries ARRAY_OF(struct delivery *);

/* An artifact never changes, so a folder with its id in the name can be used again. */
static const char *folder_of(const struct board *board, struct arena *arena,
                             const struct artifact *artifact)
{
    return arena_format(arena, "%s/%s.%" PRId64, board->folder, text_slug(arena, artifact->name),
                        artifact->id);
}

static bool load_plan(struct board *board, struct board_run *run, const char *folder,
                      struct error *error)
{
    SCOPED_BUFFER(text);
    if (!file_read(path_join(board->arena, folder, CONTRACT_PLAN_FILE), PLAN_SIZE_LIMIT, &text,
                   error))
        return false;
    const struct value *plan = json_parse(board->arena, buffer_text(&text), text.length,
                                          (struct position){CONTRACT_PLAN_FILE}, error);
    return plan && board_take_plan(board, run, plan, error);
}

bool deliveries_read_plan(struct board *board, struct board_run *run, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct artifacts artifacts = {0};
    if (!artifacts_list(board->github, &scratch, run->id, &artifacts, error))
        return false;
    struct download plan = {0};
    array_each (artifact, &artifacts)
        if (text_equal(artifact->name, CONTRACT_ARTIFACT_PLAN))
            plan = (struct download){artifact, folder_of(board, &scratch, artifact)};
    struct downloads wanted = {&plan, plan.artifact && !file_is_folder(plan.folder)};
    if (!artifacts_fetch(board->github, board->arena, &wanted, error))
        return false;

    struct error problem;
    run->plan_problem =
        plan.artifact ? plan.problem : "there is no artifact " CONTRACT_ARTIFACT_PLAN;
    if (!run->plan_problem && !load_plan(board, run, plan.folder, &problem))
        run->plan_problem = arena_string(board->arena, problem.message);
    return true;
}

static bool is_known(const struct board_run *run, const struct artifact *artifact)
{
    array_each (delivery, &run->deliveries)
        if ((*delivery)->artifact.id == artifact->id)
            return true;
    return false;
}

static bool list_deliveries(struct board *board, struct board_run *run, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = board->arena;
    struct artifacts artifacts = {0};
    if (!artifacts_list(board->github, &scratch, run->id, &artifacts, error))
        return false;
    array_each (artifact, &artifacts) {
        struct delivery found = {*artifact};
        if (is_known(run, artifact) ||
            !(found.cell_id = contract_read_result_name(arena, artifact->name, &found.attempt)))
            continue;
        found.artifact.name = arena_string(arena, artifact->name);
        found.artifact.digest = artifact->digest ? arena_string(arena, artifact->digest) : NULL;
        struct delivery *delivery = arena_new(arena, struct delivery);
        *delivery = found;
        array_push(arena, &run->deliveries, delivery);
    }
    return true;
}

/* What an earlier attempt left must not stand in for a trial that left nothing. */
static bool is_timely(const struct delivery *delivery, const struct trial *trial)
{
    double created = delivery->artifact.created;
    return !delivery->claimed && delivery->attempt <= trial->attempt &&
           (created && trial->job.started
                ? created >= trial->job.started
                : !delivery->attempt || delivery->attempt == trial->attempt);
}

/* Without a plan, nothing but the results themselves says which job they came from. */
static bool came_from(const struct delivery *delivery, const struct remote_job *job)
{
    if (text_equal(delivery->cell_id, job->name))
        return true;
    array_each (result, &delivery->results) {
        const char *runner = (*result)->job.runner;
        if (text_equal((*result)->name, job->name) ||
            (runner && text_equal(runner, job->runner) && delivery->artifact.created <= job->ended))
            return true;
    }
    return false;
}

/* The newest, if there are several. */
static struct delivery *delivery_of(const struct case_to_judge *subject)
{
    const char *id = subject->entry->cell_id;
    const struct trial *trial = subject->trial;
    struct delivery *newest = NULL;
    array_each (each, &trial->run->deliveries) {
        struct delivery *delivery = *each;
        bool own = id ? text_equal(delivery->cell_id, id)
                      : !trial->run->planned && came_from(delivery, &trial->job);
        if (own && is_timely(delivery, trial) && (!newest || delivery->attempt >= newest->attempt))
            newest = delivery;
    }
    return newest;
}

static void read_delivery(struct board *board, struct delivery *delivery)
{
    struct error error;
    const char *folder = folder_of(board, board->arena, &delivery->artifact);
    if (delivery->problem)
        return;
    if (!results_read(board->arena, folder, &delivery->results, &error)) {
        delivery->problem = arena_string(board->arena, error.message);
        delivery->results.count = 0;
    } else if (!delivery->results.count) {
        delivery->problem =
            arena_format(board->arena, "the artifact %s holds no result", delivery->artifact.name);
    }
}

static bool fetch(struct board *board, const struct board_run *run, const struct docket *docket,
                  struct error *error)
{
    SCOPED_ARENA(scratch);
    struct deliveries wanted = {0};
    if (!run->planned)
        array_each (delivery, &run->deliveries)
            array_push(&scratch, &wanted, *delivery);
    else
        array_each (subject, docket)
            array_push(&scratch, &wanted, delivery_of(subject));

    struct deliveries fresh = {0};
    struct downloads downloads = {0};
    array_each (each, &wanted) {
        if (!*each || (*each)->fetched)
            continue;
        (*each)->fetched = true;
        const char *folder = folder_of(board, &scratch, &(*each)->artifact);
        if (file_is_folder(folder)) {
            read_delivery(board, *each);
            continue;
        }
        array_push(&scratch, &fresh, *each);
        array_push(&scratch, &downloads, {&(*each)->artifact, folder});
    }
    if (!artifacts_fetch(board->github, board->arena, &downloads, error))
        return false;
    for (size_t i = 0; i < fresh.count; i++) {
        fresh.items[i]->problem = downloads.items[i].problem;
        read_delivery(board, fresh.items[i]);
    }
    return true;
}

static bool read_annotations(struct board *board, const struct remote_job *job,
                             struct strings *messages, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *path =
        github_path(board->github, &scratch, "/check-runs/%" PRId64 "/annotations?per_page=100",
                    job->check_run);
    const struct value *list = github_get(board->github, &scratch, path, error);
    if (!list)
        return error->cause == 403 || error->cause == 404;
    array_each (annotation, &list->items)
        if (text_equal(value_get_text(*annotation, "annotation_level", ""), "failure"))
            array_push(board->arena, messages,
                       arena_string(board->arena, value_get_text(*annotation, "message", "")));
    return true;
}

static const struct cell_result *worst_of(const struct cell_results *results)
{
    const struct cell_result *worst = NULL;
    array_each (result, results)
        if (!worst || worst->state == CELL_PASSED || (*result)->state == CELL_FAILED)
            worst = *result;
    return worst;
}

/* A run with the contract's plan job and its required check is owed a plan. */
static const char *what_is_owed(const struct board *board, const struct entry *entry)
{
    if (entry->cell_id)
        return "the job left no result";
    if (entry_is(board, entry, CONTRACT_JOB_PLAN))
        array_each (other, &board->entries)
            if (entry_is(board, *other, CONTRACT_JOB_VERDICT))
                return board_first_run(board)->plan_problem;
    return NULL;
}

static bool judge(struct board *board, const struct case_to_judge *subject, struct error *error)
{
    struct trial *trial = subject->trial;
    struct delivery *delivery = delivery_of(subject);
    struct evidence evidence = {.missing = what_is_owed(board, subject->entry)};
    if (delivery) {
        delivery->claimed = true;
        trial->results = delivery->results;
        evidence = (struct evidence){worst_of(&trial->results), delivery->problem};
    }
    if (!trial->run->cancel_sent && remote_job_needs_annotations(&trial->job, &evidence) &&
        !read_annotations(board, &trial->job, &evidence.annotations, error))
        return false;
    trial->judgement = remote_job_judge(board->arena, &trial->job, &evidence);
    trial->judged = true;
    return true;
}

static bool is_due(const struct trial *trial, bool passes)
{
    if (trial->judged)
        return false;
    if (remote_job_succeeded(&trial->job))
        return passes && trial->run->ended;
    return remote_job_has_ended(&trial->job) || trial->run->ended;
}

static bool judge_run(struct board *board, struct board_run *run, bool passes, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct docket docket = {0};
    array_each (entry, &board->entries)
        array_each (trial, &(*entry)->trials)
            if ((*trial)->run == run && is_due(*trial, passes))
                array_push(&scratch, &docket, {*entry, *trial});
    if (docket.count && !(list_deliveries(board, run, error) && fetch(board, run, &docket, error)))
        return false;
    array_each (subject, &docket)
        if (!judge(board, subject, error))
            return false;
    return true;
}

bool deliveries_judge(struct board *board, bool passes, struct error *error)
{
    array_each (run, &board->runs)
        if (!judge_run(board, *run, passes, error))
            return false;
    return true;
}
