#include "orchestrator/report/timeline/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "orchestrator/report/timeline/renames.h"

enum { MOST_RUNS = 400, RECENT_RUNS = 30, SHORTEST_COMMIT = 4 };

static const char *branch_of(const struct matrix_run *run)
{
    return run->origin.branch ?: "";
}

/* The history does not know a repository's default branch, so it goes by name and by use. */
static const char *main_branch(const struct archive *archive)
{
    const char *branch = "";
    database_each (row, archive->history,
                   "SELECT coalesce(branch, '') FROM runs"
                   " WHERE coalesce(branch, '') NOT GLOB '" ONE_OFF_BRANCH "*' GROUP BY 1"
                   " ORDER BY branch NOT NULL AND branch IN ('main', 'master') DESC,"
                   "  count(*) DESC, min(started) LIMIT 1")
        branch = row_text(archive->arena, row, 0);
    return branch;
}

static struct matrix_runs runs_up_to(const struct archive *archive, const struct matrix_run *end)
{
    struct matrix_runs chosen = {0};
    const char *trunk = main_branch(archive);
    bool branched = false;
    array_each (run, &archive->runs) {
        bool own = text_equal(branch_of(*run), branch_of(end));
        branched = branched || own;
        if (own || (!branched && text_equal(branch_of(*run), trunk)))
            array_push(archive->arena, &chosen, *run);
        if (*run == end)
            break;
    }
    return chosen;
}

static ptrdiff_t index_of(const struct matrix_runs *runs, const struct matrix_run *run)
{
    array_each (entry, runs)
        if (*entry == run)
            return entry - runs->items;
    return NO_RUN;
}

static struct matrix_runs runs_of_base_then(struct timeline *timeline, struct matrix_run *run)
{
    const struct archive *archive = timeline->archive;
    struct matrix_runs chosen = {0};
    const char *branches[] = {timeline->base_branch, main_branch(archive)};
    for (size_t i = 0; i < COUNT_OF(branches) && !chosen.count; i++) {
        array_each (other, &archive->runs)
            if (*other != run && text_equal(branch_of(*other), branches[i]))
                array_push(archive->arena, &chosen, *other);
        if (chosen.count && *branches[i])
            timeline->base_branch = branches[i];
    }
    array_push(archive->arena, &chosen, run);
    return chosen;
}

static void choose_runs(struct timeline *timeline, struct matrix_run *run, struct matrix_run *base)
{
    struct matrix_runs *runs = &timeline->runs;
    *runs = timeline->base_branch ? runs_of_base_then(timeline, run)
                                  : runs_up_to(timeline->archive, run);
    if (base && index_of(runs, base) == NO_RUN) {
        *runs = runs_up_to(timeline->archive, base);
        array_push(timeline->archive->arena, runs, run);
    }
    ptrdiff_t too_old = MAX((ptrdiff_t)runs->count - MOST_RUNS, 0);
    too_old = base ? MIN(too_old, index_of(runs, base)) : too_old;
    runs->items += too_old;
    runs->count -= (size_t)too_old;

    timeline->comparing = base != NULL;
    timeline->last = (ptrdiff_t)runs->count - 1;
    timeline->base = base ? index_of(runs, base) : timeline->last - 1;
    timeline->recent = base ? timeline->base : MAX(timeline->last - RECENT_RUNS, 0);
    timeline->since = timeline->base_branch ? MAX(timeline->base, 0) : timeline->recent;
}

static struct track *track_named(struct timeline *timeline, const char *name, ptrdiff_t run)
{
    struct arena *arena = timeline->archive->arena;
    array_each (track, &timeline->tracks)
        if (text_equal((*track)->name, name))
            return *track;
    struct track *track = arena_new(arena, struct track);
    *track = (struct track){.name = name, .first = run};
    track->squares = arena_new_array(arena, struct square, timeline->runs.count);
    array_push(arena, &timeline->tracks, track);
    return track;
}

void tally_add(struct tally *sum, const struct tally *more)
{
    for (int status = 0; status < TEST_STATUSES; status++)
        sum->of[status] += more->of[status];
    sum->quarantined += more->quarantined;
}

static void add_try(struct arena *arena, struct square *square, struct cell_result *result)
{
    array_push(arena, &square->tries, result);
    square->gpu_seconds += result->job.seconds * result->gpus;
    if (result->superseded)
        return;
    array_push(arena, &square->parts, result);
    if (!square->worst ||
        cell_state_severity(result->state) > cell_state_severity(square->worst->state))
        square->worst = result;
    square->any = result->digest ? result : square->any;
    square->seconds = fmax(square->seconds, result->job.seconds);
    square->queue_seconds = fmax(square->queue_seconds, result->job.queue_seconds);
    tally_add(&square->tally, &result->tally);

    square->complete = square->parts.count >= cell_result_shards(result);
    array_each (part, &square->parts)
        square->complete = square->complete && !(*part)->partial;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(struct track *const *)a)->name, (*(struct track *const *)b)->name);
}

struct timeline timeline_make(struct archive *archive, struct matrix_run *run,
                              struct matrix_run *base, const char *base_branch)
{
    struct timeline timeline = {archive, .base_branch = base_branch};
    struct tracks *tracks = &timeline.tracks;
    choose_runs(&timeline, run, base);
    for (ptrdiff_t place = 0; place <= timeline.last; place++) {
        archive_load_run(archive, timeline.runs.items[place], NULL);
        array_each (result, &timeline.runs.items[place]->results) {
            struct track *track = track_named(&timeline, (*result)->name, place);
            track->last = place;
            track->matrix = (*result)->matrix ?: track->matrix;
            add_try(archive->arena, &track->squares[place], *result);
        }
    }
    renames_join(tracks);
    if (tracks->count)
        qsort(tracks->items, tracks->count, sizeof *tracks->items, compare_names);
    for (size_t i = 0; i < tracks->count; i++)
        tracks->items[i]->index = i;
    return timeline;
}

enum naming { BY_NUMBER, BY_KEY, BY_DATE, BY_BRANCH, BY_COMMIT, NAMINGS };

static bool is_named(const struct matrix_run *run, enum naming naming, const char *word)
{
    SCOPED_ARENA(scratch);
    const char *names[] = {
        [BY_NUMBER] = arena_format(&scratch, "%zu", run->number),
        [BY_KEY] = run->origin.key,
        [BY_DATE] = timestamp_date(&scratch, run->started),
        [BY_BRANCH] = run->origin.branch,
        [BY_COMMIT] = strlen(word) >= SHORTEST_COMMIT ? run->origin.commit : NULL,
    };
    return names[naming] &&
           (naming == BY_COMMIT ? text_starts_with : text_equal)(names[naming], word);
}

struct matrix_run *timeline_find_run(struct archive *archive, const char *word, struct error *error)
{
    const struct matrix_runs *runs = &archive->runs;
    if (!runs->count) {
        error_set(error, STATUS_USAGE,
                  "%s has no runs yet; `gridci run`, --import and --fetch add them",
                  archive->history->path);
        return NULL;
    }
    struct matrix_run *latest = runs->items[runs->count - 1];
    if (text_equal(word, "latest"))
        return latest;
    if (text_starts_with(word, "latest~")) {
        char *end;
        struct matrix_runs chosen = runs_up_to(archive, latest);
        size_t back = strtoul(word + strlen("latest~"), &end, 10);
        if (!*end && back && back < chosen.count)
            return chosen.items[chosen.count - 1 - back];
    }
    for (enum naming naming = 0; naming < NAMINGS; naming++)
        for (size_t i = runs->count; i--;)
            if (is_named(runs->items[i], naming, word))
                return runs->items[i];
    error_set(error, STATUS_USAGE,
              "no run is called '%.200s'; give a number (1 to %zu), a date (%s to %s), an id on "
              "GitHub, a branch, a commit, latest or latest~N",
              word, runs->count, timestamp_date(archive->arena, runs->items[0]->started),
              timestamp_date(archive->arena, latest->started));
    return NULL;
}
