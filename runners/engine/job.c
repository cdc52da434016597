#include "runners/engine/job.h"

#include "base/data/json.h"
#include "base/text.h"
#include "runners/engine/memory.h"

/* A worker's assumed memory without `vram`: only a context if the user set `workers`. */
#define CONTEXT_MEMORY 0x1p30
#define USUAL_MEMORY 0x1p33

static void insert(struct job_list *list, struct job *job, struct job *previous, struct job *next)
{
    job->record->list = list;
    job->record->previous = previous;
    job->record->next = next;
    *(previous ? &previous->record->next : &list->first) = job;
    *(next ? &next->record->previous : &list->last) = job;
    list->count++;
    list->seconds += job->record->estimate;
}

void job_list_remove(struct job *job)
{
    struct job_record *record = job->record;
    struct job_list *list = record->list;
    if (!list)
        return;
    *(record->previous ? &record->previous->record->next : &list->first) = record->next;
    *(record->next ? &record->next->record->previous : &list->last) = record->previous;
    list->count--;
    list->seconds -= record->estimate;
    record->list = NULL;
    record->previous = record->next = NULL;
}

void job_list_append(struct job_list *list, struct job *job)
{
    job_list_remove(job);
    insert(list, job, list->last, NULL);
}

void job_list_prepend(struct job_list *list, struct job *job)
{
    job_list_remove(job);
    insert(list, job, NULL, list->first);
}

void job_list_move(struct job_list *list, struct job_list *from)
{
    while (from->first)
        job_list_append(list, from->first);
}

bool jobs_are_grouped(const struct job *a, const struct job *b)
{
    return a && b && a->group && b->group && text_equal(a->group, b->group);
}

static bool same_variables(const struct value *a, const struct value *b)
{
    SCOPED_ARENA(scratch);
    return a == b || (a && b && text_equal(json_text(&scratch, a), json_text(&scratch, b)));
}

static bool same_profile(const struct profile *a, const struct profile *b)
{
    return a->feeding == b->feeding && a->program == b->program && a->claims == b->claims &&
           a->is_checked == b->is_checked && a->workers == b->workers && a->devices == b->devices &&
           a->sees_only_those == b->sees_only_those && a->exclusive == b->exclusive &&
           a->memory == b->memory && same_variables(a->variables, b->variables);
}

static struct profile describe(struct suite_run *suite, const struct job *job)
{
    static const struct claims no_claims;
    const struct settings *settings = job ? job->settings : suite->settings;
    const struct health *health = suite->record->run->health;
    int workers = suite_worker_limit(suite);
    /* A test that has the machine to itself anyway needs no process of its own for that. */
    const struct settings *room = workers == 1 ? suite->settings : settings;
    bool on_host = !health || !health->devices.count ||
                   (settings->device == DEVICE_CPU && health->kind != DEVICE_CPU);
    return (struct profile){
        .suite = suite,
        .feeding = job ? job->feeding : FEED_STREAM,
        .program = job ? job->program : NULL,
        .claims = job && job->claims ? job->claims : &no_claims,
        .variables = settings->env,
        .is_checked = memory_is_checked(suite, settings) && !(job && job->record->is_unchecked),
        .workers = workers,
        .devices = on_host ? 0 : settings->devices_per_test ?: settings->devices,
        .sees_only_those = settings->devices_per_test,
        .exclusive = room->exclusive,
        .memory = settings->vram ?: settings->workers > 0 ? CONTEXT_MEMORY : USUAL_MEMORY,
        .memory_is_stated = settings->vram != 0,
    };
}

const struct profile *profile_of(struct suite_run *suite, const struct job *job)
{
    struct profile wanted = describe(suite, job);
    struct profiles *known = &suite->record->profiles;
    for (size_t i = known->count; i--;) {
        if (same_profile(known->items[i], &wanted))
            return known->items[i];
        if (wanted.feeding == FEED_ONE)
            break; /* it shares no process, so a longer search would only save memory */
    }
    struct profile *profile = arena_new(suite->arena, struct profile);
    *profile = wanted;
    array_push(suite->arena, known, profile);
    return profile;
}
