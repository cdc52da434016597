/* The scheduler and the partitioning of work, from tables, with no process or clock. */
#include "runners/engine/scheduler.h"

#include "base/buffer.h"
#include "base/text.h"
#include "runners/engine/packing/partition.h"
#include "tests/unit.h"

#define GIB 0x1p30

static const struct claims nothing;
static const struct claims lock = {.locks = {(const char *[]){"gpu", NULL}, 1}};
static const struct claims serial = {.serial = true};
static const struct claims wide = {.processors = 3};
static struct job unsettled;
static const struct claims dependent = {.after = {(struct job *[]){&unsettled}, 1}};
static struct suite_run reads_ahead = {.min_requests = 2, .max_requests = 4};

#define PROFILE(...) (&(const struct profile){&reads_ahead, .workers = 4, __VA_ARGS__})
static const struct profile *const plain = PROFILE(.claims = &nothing);
static const struct profile *const locking = PROFILE(.claims = &lock);
static const struct profile *const solitary = PROFILE(.claims = &serial);
static const struct profile *const broad = PROFILE(.claims = &wide);
static const struct profile *const waiting = PROFILE(.claims = &dependent);
static const struct profile *const small = PROFILE(.claims = &nothing, .devices = 1, .memory = GIB);
static const struct profile *const pair = PROFILE(.claims = &nothing, .devices = 2);
static const struct profile *const exclusive =
    PROFILE(.claims = &nothing, .devices = 1, .exclusive = true);
static const struct profile *const large =
    PROFILE(.claims = &nothing, .devices = 1, .memory = 50 * GIB, .memory_is_stated = true);

/* Jobs are digits, each the seconds that it is expected to take; "=" groups two. */
struct row {
    const char *name;
    struct machine machine;
    struct {
        const struct profile *profile;
        enum worker_state state;
        device_set devices;
        const char *sent, *reserve;
        enum sharing sharing;
    } queues[5];
    struct {
        const struct profile *profile;
        enum sharing sharing;
    } chunks[3];
    const char *action;
    bool over;
};

static void fill(struct arena *arena, struct job_list *list, const char *jobs)
{
    for (const char *c = jobs ?: ""; *c; c++) {
        if (*c == '=')
            continue;
        struct job *job = arena_new(arena, struct job);
        job->record = arena_new(arena, struct job_record);
        job->record->estimate = *c - '0';
        job->group = c[1] == '=' || (c > jobs && c[-1] == '=') ? "group" : NULL;
        job_list_append(list, job);
    }
}

static const char *describe(struct arena *arena, struct action action,
                            const struct worker_queue *queues, const struct chunk *chunks)
{
    static const char *const names[] = {"wait", "start", "adopt",   "steal",
                                        "feed", "close", "too few", "lost"};
    SCOPED_BUFFER(text);
    buffer_add_text(&text, names[action.type]);
    if (action.type == ACTION_WAIT)
        return buffer_keep(&text, arena);
    if (action.queue)
        buffer_format(&text, " worker %td", action.queue - queues);
    if (action.chunk)
        buffer_format(&text, " chunk %td", action.chunk - chunks);
    if (action.devices)
        buffer_format(&text, " on %#x", (unsigned)action.devices);
    size_t stolen = 0;
    for (const struct job *job = action.job; job; job = job->record->next)
        stolen++;
    if (stolen)
        buffer_format(&text, " %zu of worker %td", stolen, action.victim - queues);
    return buffer_keep(&text, arena);
}

static void check(const struct row *rows, size_t count)
{
    SCOPED_ARENA(arena);
    for (const struct row *row = rows; row < rows + count; row++) {
        struct schedule schedule = {.machine = row->machine, row->over};
        struct worker_queue queues[COUNT_OF(row->queues)];
        struct chunk chunks[COUNT_OF(row->chunks)];
        TAILQ_INIT(&schedule.queues);
        TAILQ_INIT(&schedule.waiting);
        for (size_t i = 0; i < COUNT_OF(queues) && row->queues[i].profile; i++) {
            queues[i] = (struct worker_queue){
                row->queues[i].state, row->queues[i].profile, row->queues[i].sharing,
                row->queues[i].devices, .is_used = row->queues[i].sent || row->queues[i].reserve};
            fill(&arena, &queues[i].sent, row->queues[i].sent);
            fill(&arena, &queues[i].reserve, row->queues[i].reserve);
            TAILQ_INSERT_TAIL(&schedule.queues, &queues[i], link);
        }
        for (size_t i = 0; i < COUNT_OF(chunks) && row->chunks[i].profile; i++) {
            chunks[i] = (struct chunk){row->chunks[i].profile, row->chunks[i].sharing};
            TAILQ_INSERT_TAIL(&schedule.waiting, &chunks[i], link);
        }
        const char *action = describe(&arena, scheduler_next(&schedule), queues, chunks);
        if (!text_equal(action, row->action))
            fail_msg("%s: %s, not %s", row->name, action, row->action);
    }
}

#define BUSY(profile, ...)                                                                         \
    {                                                                                              \
        profile, WORKER_CLOSED, __VA_ARGS__                                                        \
    }
#define TWO_CARDS                                                                                  \
    {                                                                                              \
        2, .memory = { 80 * GIB, 80 * GIB }                                                        \
    }

UNIT(workers_start_while_there_is_room)
{
    const struct row rows[] = {
        {"nothing to do", .action = "wait"},
        {"the first in line", .chunks = {{plain}, {plain}}, "start chunk 0"},
        {"below the limit",
         .queues = {BUSY(plain), BUSY(plain), BUSY(plain)},
         {{plain}},
         "start chunk 0"},
        {"at the limit",
         .queues = {BUSY(plain), BUSY(plain), BUSY(plain), BUSY(plain)},
         {{plain}},
         "wait"},
        {"one that has gone",
         .queues = {BUSY(plain), BUSY(plain), BUSY(plain), {plain, WORKER_GONE}},
         {{plain}},
         "start chunk 0"},
        {"one that is leaving",
         .queues = {BUSY(plain), BUSY(plain), BUSY(plain), {plain, WORKER_DAMAGED}},
         {{plain}},
         "wait"},
        {"the run is over", .chunks = {{plain}}, "wait", .over = true},
        {"alone, among others",
         .queues = {BUSY(plain)},
         {{plain, SHARING_NOTHING}, {plain}},
         "wait"},
        {"beside one that is alone",
         .queues = {BUSY(plain, .sharing = SHARING_NOTHING)},
         {{plain}},
         "wait"},
    };
    check(rows, COUNT_OF(rows));
}

UNIT(unmet_claims_are_overtaken)
{
    const struct row rows[] = {
        {"a lock that is held", .queues = {BUSY(locking)}, {{locking}, {plain}}, "start chunk 1"},
        {"a lock that is free", .queues = {BUSY(plain)}, {{locking}}, "start chunk 0"},
        {"serial, among others", .queues = {BUSY(plain)}, {{solitary}, {plain}}, "start chunk 1"},
        {"beside a serial one", .queues = {BUSY(solitary)}, {{plain}}, "wait"},
        {"too many processors",
         .queues = {BUSY(plain), BUSY(plain)},
         {{broad}, {plain}},
         "start chunk 1"},
        {"processors count as workers", .queues = {BUSY(broad), BUSY(plain)}, {{plain}}, "wait"},
        {"a test that has not ended", .chunks = {{waiting}, {plain}}, "start chunk 1"},
    };
    check(rows, COUNT_OF(rows));
}

UNIT(devices_are_picked_by_load_and_memory)
{
    const struct row rows[] = {
        {"the idle one", TWO_CARDS, {BUSY(small, 1)}, {{small}}, "start chunk 0 on 0x2"},
        {"a pair", TWO_CARDS, .chunks = {{pair}}, "start chunk 0 on 0x3"},
        {"more than there are", {1}, .chunks = {{pair}}, "too few chunk 0"},
        {"more than are left", {2, .lost = 1}, .chunks = {{pair}}, "lost chunk 0"},
        {"not the lost one", {2, .lost = 1}, {BUSY(small, 2)}, {{small}}, "start chunk 0 on 0x2"},
        {"no memory left", TWO_CARDS, {BUSY(large, 1), BUSY(large, 2)}, {{large}, {small}}, "wait"},
        {"the one that is large enough",
         {2, .memory = {24 * GIB, 80 * GIB}},
         .chunks = {{large}},
         "start chunk 0 on 0x2"},
        {"none is large enough",
         {1, .memory = {24 * GIB}},
         .chunks = {{large}},
         "start chunk 0 on 0x1"},
        {"exclusive, and not overtaken", {1}, {BUSY(small, 1)}, {{exclusive}, {small}}, "wait"},
        {"exclusive-process mode", {1, .single = 1}, {BUSY(small, 1)}, {{small}}, "wait"},
    };
    check(rows, COUNT_OF(rows));
}

#define OPEN(sent, reserve)                                                                        \
    {                                                                                              \
        plain, WORKER_OPEN, 0, sent, reserve                                                       \
    }

UNIT(streams_are_kept_supplied)
{
    const struct row rows[] = {
        {"from its reserve", .queues = {OPEN("1", "11")}, .action = "feed worker 0"},
        {"no further than it must", .queues = {OPEN("11", "11")}, .action = "wait"},
        {"further from a long reserve", .queues = {OPEN("11", "111111111111111111111111")},
         .action = "feed worker 0"},
        {"not before it is ready", .queues = {{plain, WORKER_STARTING, 0, NULL, "11"}},
         .action = "wait"},
        {"a chunk like its own",
         .queues = {OPEN("1", "")},
         {{locking}, {plain}},
         "adopt worker 0 chunk 1"},
        {"no rerun", .queues = {OPEN("1", "")}, {{plain, SHARING_OWN_PROCESS}}, "close worker 0"},
        {"a rerun, if it is new",
         .queues = {OPEN(NULL, NULL)},
         {{plain, SHARING_OWN_PROCESS}},
         "adopt worker 0 chunk 0"},
        {"not that of one still starting",
         .queues = {OPEN("9", ""), {plain, WORKER_STARTING}},
         {{plain}},
         "close worker 0"},
        {"nor is another started for that",
         .queues = {{plain, WORKER_STARTING}},
         {{plain}, {plain}},
         "start chunk 1"},
        {"half of the most", .queues = {OPEN("1", ""), OPEN("11", "11"), OPEN("11", "1111111")},
         .action = "steal worker 0 4 of worker 2"},
        {"nothing to put behind a long test", .queues = {OPEN("9", ""), OPEN("11", "111")},
         .action = "close worker 0"},
        {"all that waits behind one", .queues = {OPEN("1", ""), OPEN("91", "111")},
         .action = "steal worker 0 3 of worker 1"},
        {"a group whole", .queues = {OPEN("1", ""), OPEN("22", "11=1=1")},
         .action = "steal worker 0 3 of worker 1"},
        {"not a group that has begun", .queues = {OPEN("", ""), OPEN("1=1", "1=1")},
         .action = "close worker 0"},
        {"when the run is over", .queues = {OPEN("11", "11")}, .action = "close worker 0",
         .over = true},
    };
    check(rows, COUNT_OF(rows));
}

/* The parts that the pieces, one to a digit, are assigned to. */
static const char *partitioned(struct arena *arena,
                               void (*partition)(struct pieces *, double *, size_t),
                               const char *lengths, size_t count)
{
    struct pieces pieces = {0};
    char *parts = arena_string(arena, lengths);
    for (size_t i = 0; lengths[i]; i++)
        array_push(arena, &pieces, {lengths[i] - '0', i});
    partition(&pieces, arena_new_array(arena, double, count), count);
    array_each (piece, &pieces)
        parts[piece->index] = (char)('a' + piece->part);
    return parts;
}

UNIT(work_is_partitioned_evenly)
{
    SCOPED_ARENA(arena);
    assert_string_equal(partitioned(&arena, partition_longest_first, "111111", 3), "abcabc");
    assert_string_equal(partitioned(&arena, partition_longest_first, "11411", 2), "bbabb");
    assert_string_equal(partitioned(&arena, partition_in_runs, "111111111", 3), "aaabbbccc");
    assert_string_equal(partitioned(&arena, partition_in_runs, "111", 3), "abc");
    assert_string_equal(partitioned(&arena, partition_in_runs, "1111911115", 3), "bbccaccccb");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_start_while_there_is_room),
        cmocka_unit_test(unmet_claims_are_overtaken),
        cmocka_unit_test(devices_are_picked_by_load_and_memory),
        cmocka_unit_test(streams_are_kept_supplied),
        cmocka_unit_test(work_is_partitioned_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
