#include "runners/suites/native/batch.h"

#include <stdlib.h>

#include "base/text.h"
#include "runners/suites/native/finding.h"

enum { COPIED_END_SIZE = 16 << 10 };

static void read_line(void *owner, const char *line, size_t length)
{
    struct batch *batch = owner;
    if (batch->dropping)
        batch_drop_line(batch, line, length);
    else
        batch->program->framework->read_line(batch, line, length);
}

struct batch *batch_start(struct worker *worker, struct error *error)
{
    struct arena *arena = &worker->arena;
    const struct native_case *first = worker_first_job(worker)->detail;
    const struct framework *framework = first->program->framework;
    struct batch *batch = arena_new(arena, struct batch);
    *batch = (struct batch){worker, first->program, .lines = {framework->mark, read_line, batch}};
    for (struct job *job = worker_first_job(worker); job; job = worker_next_job(job))
        array_push(arena, &batch->members, (struct batch_member){job, job->detail});

    struct strings words = program_command(arena, batch->program);
    if (!framework->prepare(batch, &words, error) ||
        !worker_spawn(worker, words.items, batch->program->folder, error))
        return NULL;
    if (worker->feeding == FEED_ONE)
        batch_case_started(batch, batch->members.items);
    else
        framework->started(batch);
    return batch;
}

void batch_keep(struct batch *batch, const char *bytes, size_t length)
{
    capture_add(batch->worker->output, bytes, length);
}

const char *batch_copy_log(struct batch *batch)
{
    struct capture_ends ends = capture_ends(batch->worker->output, COPIED_END_SIZE);
    return arena_format(&batch->worker->arena, "%.*s%s%.*s", (int)ends.head_length, ends.head,
                        ends.omitted ? "\n[...]\n" : "", (int)ends.tail_length, ends.tail);
}

void batch_read(struct batch *batch, const char *bytes, size_t length)
{
    if (batch->worker->feeding == FEED_ONE)
        batch_keep(batch, bytes, length);
    else
        lines_add(&batch->lines, bytes, length);
}

void batch_judge(struct batch *batch, const struct process_end *end, struct ending *ending)
{
    lines_finish(&batch->lines);
    batch->program->framework->judge(batch, end, &ending->attempt);

    struct job *job = worker_current_job(batch->worker) ?: worker_first_job(batch->worker);
    const struct native_case *native = job ? job->detail : NULL;
    if (native && !job->file && outcome_is_failure(ending->attempt.outcome))
        program_place_test(batch->program, job, native->file, native->line);
}

void batch_sort(struct batch *batch, int (*compare)(const void *, const void *))
{
    struct batch_member *members = batch->members.items;
    qsort(members, batch->members.count, sizeof *members, compare);
    size_t kept = 1;
    for (size_t i = 1; i < batch->members.count; i++)
        if (compare(&members[kept - 1], &members[i]))
            members[kept++] = members[i];
    batch->members.count = kept;
}

bool batch_case_started(struct batch *batch, struct batch_member *member)
{
    if (!worker_case_started(batch->worker, member->job))
        return false;
    batch->current = member;
    return member->ran = true;
}

struct attempt batch_explain(struct batch *batch, struct job *job, enum outcome outcome)
{
    if (outcome == OUTCOME_PASSED)
        return (struct attempt){outcome};
    const struct framework *framework = batch->program->framework;
    bool skipped = outcome == OUTCOME_SKIPPED;
    struct finding finding =
        finding_read(&batch->worker->arena, batch->worker->output,
                     skipped ? framework->skip_heading : framework->failure_heading);
    if (skipped)
        return (struct attempt){outcome, .message = finding.message};

    const struct native_case *native = job ? job->detail : NULL;
    if (native && finding.file)
        program_place_test(batch->program, job, finding.file, finding.line);
    else if (native)
        program_place_test(batch->program, job, native->file, native->line);
    return (struct attempt){finding.outcome, .message = finding.message};
}

void batch_case_ended(struct batch *batch, enum outcome outcome, double seconds)
{
    struct ending ending = {batch_explain(batch, batch->current->job, outcome)};
    ending.attempt.seconds = seconds;
    worker_case_ended(batch->worker, &ending);
}

struct attempt batch_ended_early(struct batch *batch, const struct process_end *end)
{
    struct arena *arena = &batch->worker->arena;
    return (struct attempt){OUTCOME_FAILED,
                            .message = arena_format(arena, "the process ended early, with %s",
                                                    spawn_describe_exit(arena, end->wait_status))};
}

void batch_drop_line(struct batch *batch, const char *line, size_t length)
{
    batch->dropping = line[length - 1] != '\n';
}

struct job *batch_find_job(const struct batch *batch, const char *prefix)
{
    struct job *job = worker_first_job(batch->worker);
    while (job && !text_starts_with(((const struct native_case *)job->detail)->name, prefix))
        job = worker_next_job(job);
    return job;
}
