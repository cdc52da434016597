/* The scheduler and the dealing of work, from tables: no process is started and no clock read. */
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
static struct suite_run reads_ahead = {.least_lead = 2, .most_lead = 4};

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
    } seats[5];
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

static const char *describe(struct arena *arena, struct action action, const struct seat *seats,
                            const struct chunk *chunks)
{
    static const char *const names[] = {"wait", "start", "adopt",   "steal",
                                        "feed", "close", "too few", "lost"};
    SCOPED_BUFFER(text);
    buffer_add_text(&text, names[action.type]);
    if (action.type == ACTION_WAIT)
        return buffer_keep(&text, arena);
    if (action.seat)
        buffer_format(&text, " seat %td", action.seat - seats);
    if (action.chunk)
        buffer_format(&text, " chunk %td", action.chunk - chunks);
    if (action.devices)
        buffer_format(&text, " on %#x", (unsigned)action.devices);
    size_t stolen = 0;
    for (const struct job *job = action.job; job; job = job->record->next)
        stolen++;
    if (stolen)
        buffer_format(&text, " %zu of seat %td", stolen, action.victim - seats);
    return buffer_keep(&text, arena);
}

static void check(const struct row *rows, size_t count)
{
    SCOPED_ARENA(arena);
    for (const struct row *row = rows; row < rows + count; row++) {
        struct schedule schedule = {.machine = row->machine, row->over};
        struct seat seats[COUNT_OF(row->seats)];
        struct chunk chunks[COUNT_OF(row->chunks)];
        TAILQ_INIT(&schedule.seats);
        TAILQ_INIT(&schedule.waiting);
        for (size_t i = 0; i < COUNT_OF(seats) && row->seats[i].profile; i++) {
            seats[i] = (struct seat){row->seats[i].state, row->seats[i].profile,
                                     row->seats[i].sharing, row->seats[i].devices,
                                     .has_had_jobs = row->seats[i].sent || row->seats[i].reserve};
            fill(&arena, &seats[i].sent, row->seats[i].sent);
            fill(&arena, &seats[i].reserve, row->seats[i].reserve);
            TAILQ_INSERT_TAIL(&schedule.seats, &seats[i], link);
        }
        for (size_t i = 0; i < COUNT_OF(chunks) && row->chunks[i].profile; i++) {
            chunks[i] = (struct chunk){row->chunks[i].profile, row->chunks[i].sharing};
            TAILQ_INSERT_TAIL(&schedule.waiting, &chunks[i], link);
        }
        const char *action = describe(&arena, scheduler_next(&schedule), seats, chunks);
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
         .seats = {BUSY(plain), BUSY(plain), BUSY(plain)},
         {{plain}},
         "start chunk 0"},
        {"at the limit",
         .seats = {BUSY(plain), BUSY(plain), BUSY(plain), BUSY(plain)},
         {{plain}},
         "wait"},
        {"one that has gone",
         .seats = {BUSY(plain), BUSY(plain), BUSY(plain), {plain, WORKER_GONE}},
         {{plain}},
         "start chunk 0"},
        {"one that is leaving",
         .seats = {BUSY(plain), BUSY(plain), BUSY(plain), {plain, WORKER_DAMAGED}},
         {{plain}},
         "wait"},
        {"the run is over", .chunks = {{plain}}, "wait", .over = true},
        {"alone, among others",
         .seats = {BUSY(plain)},
         {{plain, SHARING_NOTHING}, {plain}},
         "wait"},
        {"beside one that is alone",
         .seats = {BUSY(plain, .sharing = SHARING_NOTHING)},
         {{plain}},
         "wait"},
    };
    check(rows, COUNT_OF(rows));
}

UNIT(unmet_claims_are_overtaken)
{
    const struct row rows[] = {
        {"a lock that is held", .seats = {BUSY(locking)}, {{locking}, {plain}}, "start chunk 1"},
        {"a lock that is free", .seats = {BUSY(plain)}, {{locking}}, "start chunk 0"},
        {"serial, among others", .seats = {BUSY(plain)}, {{solitary}, {plain}}, "start chunk 1"},
        {"beside a serial one", .seats = {BUSY(solitary)}, {{plain}}, "wait"},
        {"too many processors",
         .seats = {BUSY(plain), BUSY(plain)},
         {{broad}, {plain}},
         "start chunk 1"},
        {"processors count as workers", .seats = {BUSY(broad), BUSY(plain)}, {{plain}}, "wait"},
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
        {"from its reserve", .seats = {OPEN("1", "11")}, .action = "feed seat 0"},
        {"no further than it must", .seats = {OPEN("11", "11")}, .action = "wait"},
        {"further from a long reserve", .seats = {OPEN("11", "111111111111111111111111")},
         .action = "feed seat 0"},
        {"not before it is ready", .seats = {{plain, WORKER_STARTING, 0, NULL, "11"}},
         .action = "wait"},
        {"a chunk like its own",
         .seats = {OPEN("1", "")},
         {{locking}, {plain}},
         "adopt seat 0 chunk 1"},
        {"no rerun", .seats = {OPEN("1", "")}, {{plain, SHARING_OWN_PROCESS}}, "close seat 0"},
        {"a rerun, if it is new",
         .seats = {OPEN(NULL, NULL)},
         {{plain, SHARING_OWN_PROCESS}},
         "adopt seat 0 chunk 0"},
        {"not that of one still starting",
         .seats = {OPEN("9", ""), {plain, WORKER_STARTING}},
         {{plain}},
         "close seat 0"},
        {"nor is another started for that",
         .seats = {{plain, WORKER_STARTING}},
         {{plain}, {plain}},
         "start chunk 1"},
        {"half of the most", .seats = {OPEN("1", ""), OPEN("11", "11"), OPEN("11", "1111111")},
         .action = "steal seat 0 4 of seat 2"},
        {"nothing to put behind a long test", .seats = {OPEN("9", ""), OPEN("11", "111")},
         .action = "close seat 0"},
        {"all that waits behind one", .seats = {OPEN("1", ""), OPEN("91", "111")},
         .action = "steal seat 0 3 of seat 1"},
        {"a group whole", .seats = {OPEN("1", ""), OPEN("22", "11=1=1")},
         .action = "steal seat 0 3 of seat 1"},
        {"not a group that has begun", .seats = {OPEN("", ""), OPEN("1=1", "1=1")},
         .action = "close seat 0"},
        {"when the run is over", .seats = {OPEN("11", "11")}, .action = "close seat 0",
         .over = true},
    };
    check(rows, COUNT_OF(rows));
}

/* The parts that the pieces, one to a digit, are dealt to. */
static const char *dealt(struct arena *arena, void (*deal)(struct pieces *, double *, size_t),
                         const char *lengths, size_t count)
{
    struct pieces pieces = {0};
    char *parts = arena_string(arena, lengths);
    for (size_t i = 0; lengths[i]; i++)
        array_push(arena, &pieces, {lengths[i] - '0', i});
    deal(&pieces, arena_new_array(arena, double, count), count);
    array_each (piece, &pieces)
        parts[piece->index] = (char)('a' + piece->part);
    return parts;
}

UNIT(work_is_dealt_evenly)
{
    SCOPED_ARENA(arena);
    assert_string_equal(dealt(&arena, deal_longest_first, "111111", 3), "abcabc");
    assert_string_equal(dealt(&arena, deal_longest_first, "11411", 2), "bbabb");
    assert_string_equal(dealt(&arena, deal_in_runs, "111111111", 3), "aaabbbccc");
    assert_string_equal(dealt(&arena, deal_in_runs, "111", 3), "abc");
    assert_string_equal(dealt(&arena, deal_in_runs, "1111911115", 3), "bbccaccccb");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_start_while_there_is_room),
        cmocka_unit_test(unmet_claims_are_overtaken),
        cmocka_unit_test(devices_are_picked_by_load_and_memory),
        cmocka_unit_test(streams_are_kept_supplied),
        cmocka_unit_test(work_is_dealt_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
