#include "runners/engine/scheduler.h"

#include <sys/param.h>

#include "base/text.h"

/* A stream is sent up to this fraction of its reserve early. Sent jobs cannot be stolen. */
enum { RESERVE_PER_REQUEST = 8 };

#define each_queue(name, schedule)                                                                 \
    for (struct worker_queue *name = TAILQ_FIRST(&(schedule)->queues); name;                       \
         name = TAILQ_NEXT(name, link))                                                            \
        if (name->state != WORKER_GONE)

static int weight_of(const struct profile *profile)
{
    return MAX(profile->claims->processors, 1);
}

/* Whether the workers that run leave room for one more that counts as `weight`. */
static bool is_within_limit(const struct schedule *schedule, const struct chunk *chunk, int weight)
{
    int limit = chunk->profile->workers;
    int taken = 0;
    each_queue (queue, schedule) {
        if (queue->sharing == SHARING_NOTHING || chunk->sharing == SHARING_NOTHING)
            return false;
        limit = MIN(limit, queue->profile->workers);
        taken += weight_of(queue->profile);
    }
    return !taken || taken + weight <= limit;
}

static device_set unusable_devices(const struct machine *machine, const struct profile *profile)
{
    device_set avoided = profile->suite->avoided_devices;
    bool needs_them = profile->devices > machine->devices - __builtin_popcountll(avoided);
    return machine->lost | (needs_them ? 0 : avoided);
}

/* Whether enough devices have the stated memory for it to be worth waiting for them. */
static bool can_ever_fit(const struct machine *machine, const struct profile *profile)
{
    int fitting = 0;
    for (int device = 0; device < machine->devices; device++)
        fitting += !(unusable_devices(machine, profile) >> device & 1) &&
                   machine->memory[device] >= profile->memory;
    return fitting >= profile->devices;
}

/* The number of workers on a device (-1 for the host), or -1 if this profile does not fit there. */
static int load_if_joined(const struct schedule *schedule, int device,
                          const struct profile *profile)
{
    const struct machine *machine = &schedule->machine;
    int load = 0;
    double memory = profile->memory;
    each_queue (queue, schedule) {
        if (device < 0 ? queue->devices != 0 : !(queue->devices >> device & 1))
            continue;
        if (queue->profile->exclusive || profile->exclusive ||
            (device >= 0 && machine->single >> device & 1))
            return -1;
        memory += queue->profile->memory;
        load++;
    }
    if (device < 0 || machine->memory[device] == 0 || memory <= machine->memory[device] ||
        (machine->is_host && !profile->memory_is_stated))
        return load;
    return load || (profile->memory_is_stated && can_ever_fit(machine, profile)) ? -1 : 0;
}

/* The least busy devices that fit; none if too few do. */
static device_set pick_devices(const struct schedule *schedule, const struct profile *profile)
{
    const struct machine *machine = &schedule->machine;
    device_set unusable = unusable_devices(machine, profile);
    int loads[MOST_DEVICES];
    for (int device = 0; device < machine->devices; device++)
        loads[device] = unusable >> device & 1 ? -1 : load_if_joined(schedule, device, profile);

    device_set picked = 0;
    for (int wanted = profile->devices; wanted; wanted--) {
        int best = -1;
        for (int device = 0; device < machine->devices; device++)
            if (loads[device] >= 0 && (best < 0 || loads[device] < loads[best]))
                best = device;
        if (best < 0)
            return 0;
        picked |= (device_set)1 << best;
        loads[best] = -1;
    }
    return picked;
}

struct action scheduler_place(const struct schedule *schedule, struct chunk *chunk)
{
    const struct machine *machine = &schedule->machine;
    const struct profile *profile = chunk->profile;
    if (profile->devices > machine->devices)
        return (struct action){ACTION_TOO_FEW, chunk};
    if (profile->devices >
        machine->devices - __builtin_popcountll(unusable_devices(machine, profile)))
        return (struct action){ACTION_LOST, chunk};
    if (!is_within_limit(schedule, chunk, 1))
        return (struct action){ACTION_WAIT};
    device_set devices = pick_devices(schedule, profile);
    bool fits = profile->devices ? devices != 0 : load_if_joined(schedule, -1, profile) >= 0;
    return (struct action){fits ? ACTION_START : ACTION_WAIT, chunk, .devices = devices};
}

/* With no worker running, only a dependency on another test can hold a chunk back. */
static bool claims_are_met(const struct schedule *schedule, const struct chunk *chunk)
{
    const struct claims *claims = chunk->profile->claims;
    array_each (before, &claims->after)
        if (!(*before)->settled || (*before)->record->awaits_review)
            return false;
    bool idle = true;
    each_queue (queue, schedule) {
        idle = false;
        if (claims->serial || queue->profile->claims->serial)
            return false;
        array_each (lock, &claims->locks)
            if (text_index(*lock, queue->profile->claims->locks.items) >= 0)
                return false;
    }
    return idle ||
           ((claims->processors <= 1 || is_within_limit(schedule, chunk, claims->processors)) &&
            slots_fit(claims->pool, schedule->machine.lost, &claims->slots));
}

/* Counts the streams that started before there was a job for them. Each gets a chunk. */
static size_t count_unused_streams(const struct schedule *schedule, const struct profile *profile)
{
    size_t count = 0;
    each_queue (queue, schedule)
        count += !queue->is_used && queue->profile == profile &&
                 (queue->state == WORKER_STARTING || queue->state == WORKER_OPEN);
    return count;
}

/* A chunk may overtake one whose claims are not met, but not one that only waits for room. */
static struct action start_one(const struct schedule *schedule)
{
    size_t left = 0;
    struct chunk *chunk;
    TAILQ_FOREACH (chunk, &schedule->waiting, link) {
        if (chunk->sharing != SHARING_NOTHING &&
            left < count_unused_streams(schedule, chunk->profile)) {
            left++;
            continue;
        }
        struct action action = scheduler_place(schedule, chunk);
        if (action.type != ACTION_START || claims_are_met(schedule, chunk))
            return action;
    }
    return (struct action){ACTION_WAIT};
}

static struct chunk *find_chunk(const struct schedule *schedule, const struct worker_queue *queue)
{
    size_t left = queue->is_used ? count_unused_streams(schedule, queue->profile) : 0;
    struct chunk *chunk;
    TAILQ_FOREACH (chunk, &schedule->waiting, link) {
        bool matches = chunk->sharing == SHARING_FREELY ||
                       (chunk->sharing == SHARING_OWN_PROCESS && !queue->is_used);
        if (matches && chunk->profile == queue->profile && !left--)
            return chunk;
    }
    return NULL;
}

static double load_of(const struct worker_queue *queue)
{
    return queue->sent.seconds + queue->reserve.seconds;
}

/* The first of the jobs at the end of the victim's reserve that the thief would finish sooner. */
static struct job *find_jobs_to_steal(const struct worker_queue *victim,
                                      const struct worker_queue *thief)
{
    struct job *first = NULL;
    double taken = 0, seconds = 0;
    for (struct job *job = victim->reserve.last; job; job = job->record->previous) {
        seconds += job->record->estimate;
        if (jobs_are_grouped(job->record->previous ?: victim->sent.last, job))
            continue;
        /* An idle worker always takes something, whatever the estimates say. */
        if (load_of(thief) + seconds >= load_of(victim) - taken && (first || thief->sent.count))
            break;
        first = job;
        taken = seconds;
    }
    return first;
}

static struct action refill(const struct schedule *schedule, struct worker_queue *queue)
{
    struct action action = {ACTION_CLOSE, .queue = queue};
    if (queue->sharing != SHARING_FREELY)
        return action;
    if ((action.chunk = find_chunk(schedule, queue))) {
        action.type = ACTION_ADOPT;
        return action;
    }
    each_queue (other, schedule) {
        bool eligible = other->profile == queue->profile && other->sharing == SHARING_FREELY &&
                        (!action.victim || load_of(other) > load_of(action.victim));
        struct job *job = eligible ? find_jobs_to_steal(other, queue) : NULL;
        if (job)
            action = (struct action){ACTION_STEAL, .queue = queue, other, job};
    }
    return action;
}

static struct action next_for_stream(const struct schedule *schedule, struct worker_queue *queue)
{
    const struct suite_run *suite = queue->profile->suite;
    size_t lead = MAX(MIN(queue->reserve.count / RESERVE_PER_REQUEST, suite->max_requests),
                      suite->min_requests);
    if (schedule->over)
        return (struct action){ACTION_CLOSE, .queue = queue};
    if (queue->sent.count >= lead)
        return (struct action){ACTION_WAIT};
    return queue->reserve.count ? (struct action){ACTION_FEED, .queue = queue}
                                : refill(schedule, queue);
}

struct action scheduler_next(const struct schedule *schedule)
{
    each_queue (queue, schedule) {
        struct action action = queue->state == WORKER_OPEN ? next_for_stream(schedule, queue)
                                                           : (struct action){ACTION_WAIT};
        if (action.type != ACTION_WAIT)
            return action;
    }
    return schedule->over ? (struct action){ACTION_WAIT} : start_one(schedule);
}
