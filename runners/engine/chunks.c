#include "runners/engine/chunks.h"

#include <math.h>
#include <stdlib.h>

#include "runners/engine/packing/partition.h"

/* The jobs that have one profile, and can share a process. */
struct job_set {
    struct jobs jobs;
    double seconds;
};

struct chunks ARRAY_OF(struct chunk *);

static struct chunk *make_chunk(const struct job *like, enum sharing sharing)
{
    struct chunk *chunk = arena_new(like->suite->arena, struct chunk);
    *chunk = (struct chunk){like->record->profile, sharing};
    return chunk;
}

struct chunk *chunks_insert(struct schedule *schedule, const struct job *like, enum sharing sharing)
{
    struct chunk *chunk = make_chunk(like, sharing);
    if (sharing == SHARING_NOTHING)
        TAILQ_INSERT_TAIL(&schedule->waiting, chunk, link);
    else
        TAILQ_INSERT_HEAD(&schedule->waiting, chunk, link);
    return chunk;
}

/* A set gets its share of the workers, unless only one of its processes can run at a time. */
static size_t count_parts(const struct job_set *set, double all_seconds)
{
    const struct profile *profile = set->jobs.items[0]->record->profile;
    if (profile->exclusive || profile->claims->serial || profile->claims->locks.count)
        return 1;
    double most = fmin(profile->workers, (double)(profile->suite->first_workers ?: SIZE_MAX));
    return (size_t)fmax(fmin(ceil(profile->workers * set->seconds / all_seconds), most), 1);
}

/* A stream's chunk is evened out later by stealing. A batch's is final, so it is mixed well. */
static void split_set(struct arena *arena, const struct job_set *set, size_t count,
                      struct chunks *chunks)
{
    const struct jobs *jobs = &set->jobs;
    struct pieces pieces = {0};
    for (size_t i = 0; i < jobs->count; i++) {
        if (!i || !jobs_are_grouped(jobs->items[i - 1], jobs->items[i]))
            array_push(arena, &pieces, {.index = i});
        pieces.items[pieces.count - 1].seconds += jobs->items[i]->record->estimate;
    }
    double *loads = arena_new_array(arena, double, count);
    if (count > 1)
        (jobs->items[0]->feeding == FEED_STREAM ? partition_in_runs
                                                : partition_longest_first)(&pieces, loads, count);

    struct chunk **parts = arena_new_array(arena, struct chunk *, count);
    array_each (piece, &pieces) {
        struct job **job = &jobs->items[piece->index];
        if (!parts[piece->part])
            array_push(arena, chunks, parts[piece->part] = make_chunk(*job, SHARING_FREELY));
        do
            job_list_append(&parts[piece->part]->jobs, *job++);
        while (jobs_are_grouped(job[-1], *job));
    }
}

/* Queues the longest chunks first. With one worker they keep their order. */
static void enqueue(struct arena *arena, struct schedule *schedule, const struct chunks *chunks)
{
    struct pieces pieces = {0};
    for (size_t i = 0; i < chunks->count; i++) {
        const struct chunk *chunk = chunks->items[i];
        /* The chunks of a stream are even, and are already sorted by their longest job. */
        bool is_ranked = chunk->profile->workers > 1 && chunk->profile->feeding != FEED_STREAM;
        array_push(arena, &pieces, {is_ranked ? chunk->jobs.seconds : 0, i});
    }
    pieces_sort_longest_first(&pieces);
    array_each (piece, &pieces)
        TAILQ_INSERT_TAIL(&schedule->waiting, chunks->items[piece->index], link);
}

static bool can_share(const struct job *job)
{
    return job->feeding != FEED_ONE && !job->settings->isolate;
}

void chunks_add(struct schedule *schedule, const struct jobs *jobs)
{
    SCOPED_ARENA(scratch);
    struct ARRAY_OF(struct job_set) sets = {0};
    double seconds = 0;
    array_each (each, jobs) {
        struct job *job = *each;
        job->record->profile = profile_of(job->suite, job);
        seconds += job->record->estimate;
        if (!can_share(job))
            continue;
        size_t at = sets.count;
        while (at && sets.items[at - 1].jobs.items[0]->record->profile != job->record->profile)
            at--;
        if (!at)
            array_push(&scratch, &sets, {0});
        struct job_set *set = &sets.items[(at ?: sets.count) - 1];
        array_push(&scratch, &set->jobs, job);
        set->seconds += job->record->estimate;
    }

    struct chunks chunks = {0};
    size_t next_set = 0;
    array_each (job, jobs) {
        if (!can_share(*job)) {
            array_push(&scratch, &chunks, make_chunk(*job, SHARING_OWN_PROCESS));
            job_list_append(&chunks.items[chunks.count - 1]->jobs, *job);
        } else if (next_set < sets.count && sets.items[next_set].jobs.items[0] == *job) {
            const struct job_set *set = &sets.items[next_set++];
            split_set(&scratch, set, count_parts(set, seconds), &chunks);
        }
    }
    enqueue(&scratch, schedule, &chunks);
}
