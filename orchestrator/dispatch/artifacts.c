#include "orchestrator/dispatch/artifacts.h"

#include <math.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/github/contract.h"
#include "results/files.h"

enum { PLAN_SIZE_LIMIT = 8 << 20, MOST_LOOKS = 5, RECENT_SECONDS = 300 };

struct uploads ARRAY_OF(struct result_artifact *);

/* An artifact never changes, so its folder can be used again. Two servers may share an id. */
static const char *folder_of(const struct run_state *state, struct arena *arena,
                             const struct artifact *artifact)
{
    struct hash hash = hash_start();
    hash_add_text(&hash, arena_format(arena, "%s %" PRId64 " %.0f %s", state->github->site.api,
                                      artifact->id, artifact->created, artifact->digest ?: ""));
    return arena_format(arena, "%s/%s.%.10s", state->folder, text_slug(arena, artifact->name),
                        hash_finish_hex(&hash, arena));
}

/*
 * A listing can leave an artifact out, above all a new one. Pauses, and says whether to ask again
 * for one of a job that ended at this time.
 */
static bool look_again(struct github *github, int *looks, double ended)
{
    int most = ended > github_now(github) - RECENT_SECONDS ? MOST_LOOKS : 2;
    if (++*looks >= most)
        return false;
    loop_pause(github->loop, ldexp(github->first_pause, *looks - 1));
    return true;
}

static bool list_artifacts(struct github *github, struct arena *arena, const struct remote_run *run,
                           struct artifacts *artifacts, int looks, struct error *error)
{
    if (looks && github->loop->stop_requests)
        return github_interrupted(error);
    return artifacts_list(github, arena, run->id, artifacts, error);
}

static bool load_plan(struct run_state *state, struct remote_run *run, const char *folder,
                      struct error *error)
{
    SCOPED_BUFFER(text);
    if (!file_read(path_join(state->arena, folder, CONTRACT_PLAN_FILE), PLAN_SIZE_LIMIT, &text,
                   error))
        return false;
    const struct value *plan = json_parse(state->arena, buffer_text(&text), text.length,
                                          (struct position){CONTRACT_PLAN_FILE}, error);
    return plan && run_state_take_plan(state, run, plan, error);
}

bool artifacts_read_plan(struct run_state *state, struct remote_run *run, double ended,
                         struct error *error)
{
    SCOPED_ARENA(scratch);
    struct download plan = {0};
    int looks = 0;
    do {
        struct artifacts artifacts = {0};
        if (!list_artifacts(state->github, &scratch, run, &artifacts, looks, error))
            return false;
        array_each (artifact, &artifacts)
            if (text_equal(artifact->name, CONTRACT_ARTIFACT_PLAN))
                plan = (struct download){artifact, folder_of(state, &scratch, artifact)};
    } while (!plan.artifact && look_again(state->github, &looks, ended));
    struct downloads wanted = {&plan, plan.artifact ? 1 : 0};
    if (!artifacts_fetch(state->github, state->arena, &wanted, error))
        return false;

    struct error problem;
    run->plan_problem =
        plan.artifact ? plan.problem : "there is no artifact " CONTRACT_ARTIFACT_PLAN;
    if (!run->plan_problem && !load_plan(state, run, plan.folder, &problem))
        run->plan_problem = arena_string(state->arena, problem.message);
    return true;
}

static bool is_known(const struct remote_run *run, const struct artifact *artifact)
{
    array_each (upload, &run->uploads)
        if ((*upload)->artifact.id == artifact->id)
            return true;
    return false;
}

static bool list_uploads(struct run_state *state, struct remote_run *run, int looks,
                         struct error *error)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = state->arena;
    struct artifacts artifacts = {0};
    if (!list_artifacts(state->github, &scratch, run, &artifacts, looks, error))
        return false;
    array_each (artifact, &artifacts) {
        struct result_artifact found = {*artifact};
        if (is_known(run, artifact) ||
            !(found.cell_id = contract_read_result_name(arena, artifact->name, &found.attempt)))
            continue;
        found.artifact.name = arena_string(arena, artifact->name);
        found.artifact.digest = artifact->digest ? arena_string(arena, artifact->digest) : NULL;
        struct result_artifact *upload = arena_new(arena, struct result_artifact);
        *upload = found;
        array_push(arena, &run->uploads, upload);
    }
    return true;
}

/* What another attempt left must not be taken for a try's own. Two may use one name. */
static bool is_of_its_attempt(const struct result_artifact *upload, const struct ended_job *subject)
{
    const struct job_try *job_try = subject->job_try;
    double created = upload->artifact.created;
    bool superseded = job_try != entry_try_in(subject->entry, job_try->run);
    if (upload->attempt > job_try->attempt || (superseded && created > job_try->job.ended))
        return false;
    return upload->attempt == job_try->attempt ||
           (created && job_try->job.started ? created >= job_try->job.started : !upload->attempt);
}

/* Each of these is a reason to think that an artifact is a try's. */
typedef bool matcher(const struct result_artifact *upload, const struct ended_job *subject);

static bool has_its_id(const struct result_artifact *upload, const struct ended_job *subject)
{
    return subject->entry->cell_id && text_equal(upload->cell_id, subject->entry->cell_id);
}

static bool has_its_name(const struct result_artifact *upload, const struct ended_job *subject)
{
    const char *name = subject->job_try->job.name;
    array_each (result, &upload->results)
        if (text_equal((*result)->name, name))
            return true;
    return text_equal(upload->cell_id, name);
}

static bool has_its_runner(const struct result_artifact *upload, const struct ended_job *subject)
{
    const struct remote_job *job = &subject->job_try->job;
    double created = upload->artifact.created;
    array_each (result, &upload->results)
        if ((*result)->job.runner && text_equal((*result)->job.runner, job->runner))
            return !created || (created >= job->started && created <= job->ended);
    return false;
}

static bool has_both(const struct result_artifact *upload, const struct ended_job *subject)
{
    return has_its_name(upload, subject) && has_its_runner(upload, subject);
}

/* Each try takes the newest, if there are several. */
static void claim(const struct ended_jobs *jobs, matcher *matches)
{
    array_each (subject, jobs) {
        struct job_try *job_try = subject->job_try;
        if (job_try->upload)
            continue;
        array_each (each, &job_try->run->uploads) {
            struct result_artifact *upload = *each;
            if (!upload->claimed && matches(upload, subject) &&
                is_of_its_attempt(upload, subject) &&
                (!job_try->upload || upload->attempt >= job_try->upload->attempt))
                job_try->upload = upload;
        }
        if (job_try->upload)
            job_try->upload->claimed = true;
    }
}

static void read_upload(struct arena *arena, struct result_artifact *upload, const char *folder)
{
    struct error error;
    if (!results_read(arena, arena_string(arena, folder), &upload->results, &error)) {
        upload->problem = arena_string(arena, error.message);
        upload->results.count = 0;
    } else if (!upload->results.count) {
        upload->problem =
            arena_format(arena, "the artifact %s holds no result", upload->artifact.name);
    }
}

/* Those that are claimed; in a run with no plan, all. */
static bool fetch(struct run_state *state, const struct remote_run *run, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct uploads wanted = {0};
    struct downloads downloads = {0};
    array_each (each, &run->uploads) {
        struct result_artifact *upload = *each;
        if (upload->fetched || (run->planned && !upload->claimed))
            continue;
        array_push(&scratch, &wanted, upload);
        array_push(&scratch, &downloads,
                   {&upload->artifact, folder_of(state, &scratch, &upload->artifact)});
    }
    if (!artifacts_fetch(state->github, state->arena, &downloads, error))
        return false;
    for (size_t i = 0; i < wanted.count; i++) {
        wanted.items[i]->fetched = true;
        wanted.items[i]->problem = downloads.items[i].problem;
        if (!downloads.items[i].problem)
            read_upload(state->arena, wanted.items[i], downloads.items[i].folder);
    }
    return true;
}

/*
 * Whether a result may still appear, and when its job ended. A failed job is not waited for
 * long: its steps tell whose fault that was.
 */
static bool lacks_upload(const struct remote_run *run, const struct ended_jobs *jobs, double *ended)
{
    bool lacks = false;
    *ended = 0;
    array_each (subject, jobs) {
        const struct remote_job *job = &subject->job_try->job;
        bool passed = text_equal(job->conclusion, "success");
        if (subject->entry->cell_id ? subject->job_try->upload != NULL
                                    : passed || run->uploads.count)
            continue;
        lacks |= passed || text_equal(job->conclusion, "failure");
        *ended = passed ? fmax(*ended, job->ended) : *ended;
    }
    return lacks;
}

/* Without a plan, nothing but the results themselves says which job they came from. */
bool artifacts_assign(struct run_state *state, struct remote_run *run,
                      const struct ended_jobs *jobs, struct error *error)
{
    int looks = 0;
    double ended;
    do {
        if (!list_uploads(state, run, looks, error))
            return false;
        claim(jobs, has_its_id);
    } while (lacks_upload(run, jobs, &ended) && look_again(state->github, &looks, ended));
    if (!fetch(state, run, error))
        return false;
    if (!run->planned) {
        claim(jobs, has_both);
        claim(jobs, has_its_name);
        claim(jobs, has_its_runner);
    }
    return true;
}
