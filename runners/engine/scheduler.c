#include "runners/engine/scheduler.h"

#include <sys/param.h>

#include "base/text.h"

/* Beyond what it must, a stream is sent this part of its reserve, which then cannot be stolen. */
enum { RESERVE_PER_REQUEST = 8 };

#define each_seat(name, schedule)                                                                  \
    for (struct seat *name = TAILQ_FIRST(&(schedule)->seats); name; name = TAILQ_NEXT(name, link)) \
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
    each_seat(seat, schedule)
    {
        if (seat->sharing == SHARING_NOTHING || chunk->sharing == SHARING_NOTHING)
            return false;
        limit = MIN(limit, seat->profile->workers);
        taken += weight_of(seat->profile);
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

/* How many workers are on a device, or with -1 on none; -1 if one of this profile cannot join. */
static int load_if_joined(const struct schedule *schedule, int device,
                          const struct profile *profile)
{
    const struct machine *machine = &schedule->machine;
    int load = 0;
    double memory = profile->memory;
    each_seat(seat, schedule)
    {
        if (device < 0 ? seat->devices != 0 : !(seat->devices >> device & 1))
            continue;
        if (seat->profile->exclusive || profile->exclusive ||
            (device >= 0 && machine->single >> device & 1))
            return -1;
        memory += seat->profile->memory;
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

/* With nothing else running there is nothing to wait for but other tests. */
static bool claims_are_met(const struct schedule *schedule, const struct chunk *chunk)
{
    const struct claims *claims = chunk->profile->claims;
    array_each (before, &claims->after)
        if (!(*before)->settled || (*before)->record->awaits_review)
            return false;
    bool idle = true;
    each_seat(seat, schedule)
    {
        idle = false;
        if (claims->serial || seat->profile->claims->serial)
            return false;
        array_each (lock, &claims->locks)
            if (text_index(*lock, seat->profile->claims->locks.items) >= 0)
                return false;
    }
    return idle ||
           ((claims->processors <= 1 || is_within_limit(schedule, chunk, claims->processors)) &&
            slots_fit(claims->pool, schedule->machine.lost, &claims->slots));
}

/* Streams that were started before there was a job for them. Each is left a chunk. */
static size_t count_newcomers(const struct schedule *schedule, const struct profile *profile)
{
    size_t count = 0;
    each_seat(seat, schedule) count +=
        !seat->has_had_jobs && seat->profile == profile &&
        (seat->state == WORKER_STARTING || seat->state == WORKER_OPEN);
    return count;
}

/* A chunk may overtake one whose claims are not met, but none that only lacks room. */
static struct action start_one(const struct schedule *schedule)
{
    size_t left = 0;
    struct chunk *chunk;
    TAILQ_FOREACH (chunk, &schedule->waiting, link) {
        if (chunk->sharing != SHARING_NOTHING && left < count_newcomers(schedule, chunk->profile)) {
            left++;
            continue;
        }
        struct action action = scheduler_place(schedule, chunk);
        if (action.type != ACTION_START || claims_are_met(schedule, chunk))
            return action;
    }
    return (struct action){ACTION_WAIT};
}

static struct chunk *find_chunk(const struct schedule *schedule, const struct seat *seat)
{
    size_t left = seat->has_had_jobs ? count_newcomers(schedule, seat->profile) : 0;
    struct chunk *chunk;
    TAILQ_FOREACH (chunk, &schedule->waiting, link) {
        bool suits = chunk->sharing == SHARING_FREELY ||
                     (chunk->sharing == SHARING_OWN_PROCESS && !seat->has_had_jobs);
        if (suits && chunk->profile == seat->profile && !left--)
            return chunk;
    }
    return NULL;
}

static double load_of(const struct seat *seat)
{
    return seat->sent.seconds + seat->reserve.seconds;
}

/* The first of the jobs at the end of a reserve that the thief would be done with sooner. */
static struct job *find_loot(const struct seat *victim, const struct seat *thief)
{
    struct job *first = NULL;
    double taken = 0, seconds = 0;
    for (struct job *job = victim->reserve.last; job; job = job->record->previous) {
        seconds += job->record->estimate;
        if (jobs_are_grouped(job->record->previous ?: victim->sent.last, job))
            continue;
        /* One that has nothing at all to do takes something, whatever the estimates say. */
        if (load_of(thief) + seconds >= load_of(victim) - taken && (first || thief->sent.count))
            break;
        first = job;
        taken = seconds;
    }
    return first;
}

static struct action refill(const struct schedule *schedule, struct seat *seat)
{
    struct action action = {ACTION_CLOSE, .seat = seat};
    if (seat->sharing != SHARING_FREELY)
        return action;
    if ((action.chunk = find_chunk(schedule, seat))) {
        action.type = ACTION_ADOPT;
        return action;
    }
    each_seat(other, schedule)
    {
        bool eligible = other->profile == seat->profile && other->sharing == SHARING_FREELY &&
                        (!action.victim || load_of(other) > load_of(action.victim));
        struct job *job = eligible ? find_loot(other, seat) : NULL;
        if (job)
            action = (struct action){ACTION_STEAL, .seat = seat, other, job};
    }
    return action;
}

static struct action tend(const struct schedule *schedule, struct seat *seat)
{
    const struct suite_run *suite = seat->profile->suite;
    size_t lead =
        MAX(MIN(seat->reserve.count / RESERVE_PER_REQUEST, suite->most_lead), suite->least_lead);
    if (schedule->over)
        return (struct action){ACTION_CLOSE, .seat = seat};
    if (seat->sent.count >= lead)
        return (struct action){ACTION_WAIT};
    return seat->reserve.count ? (struct action){ACTION_FEED, .seat = seat}
                               : refill(schedule, seat);
}

struct action scheduler_next(const struct schedule *schedule)
{
    each_seat(seat, schedule)
    {
        struct action action =
            seat->state == WORKER_OPEN ? tend(schedule, seat) : (struct action){ACTION_WAIT};
        if (action.type != ACTION_WAIT)
            return action;
    }
    return schedule->over ? (struct action){ACTION_WAIT} : start_one(schedule);
}
