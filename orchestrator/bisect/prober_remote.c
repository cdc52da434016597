/* Probes on the CI's runners: each is a dispatch of its own, with its own record and retries. */
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/bisect/prober.h"
#include "orchestrator/dispatch/collect.h"
#include "orchestrator/dispatch/judge.h"
#include "orchestrator/dispatch/poll.h"
#include "orchestrator/dispatch/queue.h"
#include "orchestrator/dispatch/retry.h"
#include "orchestrator/dispatch/send.h"
#include "orchestrator/github/contract.h"

struct sent_probe {
    struct probe *probe; /* NULL once it has ended */
    struct follower follower;
};

struct remote_prober {
    struct prober prober;
    struct arena *arena;
    const struct question *question;
    struct remote_runs remote;
    struct ARRAY_OF(struct sent_probe *) sent;
};

static bool send_anew(const struct remote_prober *remote, struct sent_probe *sent,
                      const char *folder, struct error *error)
{
    struct arena *arena = remote->arena;
    struct follower *follower = &sent->follower;
    struct github *github = follower->state.github;
    struct spec_request request = remote->remote.request;
    request.fields = (struct strings){0};
    array_each (field, &remote->remote.request.fields)
        array_push(arena, &request.fields, *field);
    array_push(arena, &request.fields,
               arena_format(arena, CONTRACT_INPUT_COMMIT "=%s", sent->probe->commit));
    request.tests = question_tests(arena, remote->question, sent->probe);
    request.options = question_options(arena, remote->question, sent->probe);

    struct dispatch_spec spec;
    if (!spec_prepare(github, arena, &request, follower->view.terminal, &spec, error))
        return sent->probe->attempts > 1 &&
               strstr(error->message, "'" CONTRACT_INPUT_OPTIONS "'") &&
               error_wrap(error, "only --repeat 1 works with this workflow");
    if (!spec.nonce_input)
        return error_set(error, STATUS_USAGE,
                         "%s must show the input '" CONTRACT_INPUT_NONCE "' in its run-name, as "
                         "'gridci init' writes, for its runs to be told apart",
                         spec.workflow);
    return dispatch_record_create(&follower->record, folder, &github->site, &spec, error) &&
           retry_resume(follower, error);
}

static bool start(struct prober *prober, struct probe *probe, const char *folder,
                  struct error *error)
{
    struct remote_prober *remote = (struct remote_prober *)prober;
    struct arena *arena = remote->arena;
    struct sent_probe *sent = arena_new(arena, struct sent_probe);
    struct follower *follower = &sent->follower;
    *sent = (struct sent_probe){probe, *remote->remote.model};
    follower->state.folder = path_join(arena, folder, "artifacts");
    follower->retry = true;
    array_push(arena, &remote->sent, sent);

    struct strings nonces = {0};
    glob_paths(arena, folder, RECORD_NONCE_PREFIX "*", false, &nonces);
    if (nonces.count &&
        dispatch_record_resume_run(&follower->record, folder, &follower->state.github->site, -1,
                                   nonces.items[0])) {
        if (send_check_runs(follower, error) && retry_resume(follower, error))
            return true;
        if (error->cause != SEND_NO_RUN)
            return false;
        dispatch_record_discard(&follower->record);
        follower->state.runs.count = 0;
    }
    return send_anew(remote, sent, folder, error);
}

static bool poll_once(struct follower *follower, struct error *error)
{
    struct run_state *state = &follower->state;
    return send_check_duplicates(follower, error) && poll_runs(state, error) &&
           judge_tries(state, true, error) && queue_report_waits(state, &follower->view, error) &&
           retry_faults(follower, error);
}

static bool was_cancelled(const struct matrix_run *run)
{
    array_each (result, &run->results)
        if (!(*result)->superseded && (*result)->state == CELL_INTERRUPTED)
            return true;
    array_each (job, &run->jobs)
        if (!run->results.count && text_equal(job->conclusion, "cancelled"))
            return true;
    return false;
}

static bool take_results(struct arena *arena, struct sent_probe *sent, struct error *error)
{
    struct probe *probe = sent->probe;
    struct matrix_run run = {.arena = arena};
    collect_run(&sent->follower.state, &run);
    if (was_cancelled(&run)) {
        dispatch_record_discard(&sent->follower.record);
        return error_set(error, STATUS_MACHINE, "%s was cancelled", run.origin.url);
    }
    array_each (result, &run.results) {
        const char *tested = (*result)->origin.commit;
        if (tested && !text_equal(tested, probe->commit)) {
            dispatch_record_discard(&sent->follower.record);
            return error_set(error, STATUS_USAGE,
                             "%s tested %.12s in place of %.12s; each job must check out the "
                             "input '" CONTRACT_INPUT_COMMIT "'",
                             run.origin.url, tested, probe->commit);
        }
    }
    probe_take_run(arena, probe, &run);
    probe->results = run.origin.url;
    if (probe->state == PROBE_FAULTED)
        dispatch_record_discard(&sent->follower.record);
    dispatch_record_close(&sent->follower.record);
    sent->probe = NULL;
    return true;
}

static const char *progress_of(struct arena *arena, const struct sent_probe *sent)
{
    const char *state = "waiting";
    array_each (entry, &sent->follower.state.entries) {
        const struct job_try *job_try = entry_last_try(*entry);
        if (job_try && (*entry)->cell_id)
            state = remote_job_has_ended(&job_try->job)   ? "finished"
                    : remote_job_is_queued(&job_try->job) ? "queued"
                                                          : "running";
    }
    return arena_format(arena, "%.7s %s", sent->probe->commit, state);
}

static struct probe *wait_for_probe(struct prober *prober, struct error *error)
{
    struct remote_prober *remote = (struct remote_prober *)prober;
    struct follower *follower = NULL;
    do {
        SCOPED_ARENA(scratch);
        SCOPED_BUFFER(progress);
        array_each (sent, &remote->sent) {
            struct probe *probe = (*sent)->probe;
            if (!probe)
                continue;
            follower = &(*sent)->follower;
            if (!poll_once(follower, error))
                return NULL;
            if (run_state_has_ended(&follower->state))
                return take_results(remote->arena, *sent, error) ? probe : NULL;
            buffer_join(&progress, ", ", progress_of(&scratch, *sent));
        }
        terminal_show_progress(remote->remote.model->view.terminal, buffer_text(&progress));
    } while (follow_pause(follower, error));
    return NULL;
}

struct prober *prober_remote(struct arena *arena, const struct question *question,
                             struct remote_runs remote)
{
    struct remote_prober *made = arena_new(arena, struct remote_prober);
    /* A new run on Gitea cancels the unfinished ones of its workflow and ref. */
    size_t width = github_is_gitea(&remote.model->state.github->site) ? 1 : remote.width;
    *made = (struct remote_prober){{width, start, wait_for_probe}, arena, question, remote};
    return &made->prober;
}
