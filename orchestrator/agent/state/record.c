#include "orchestrator/agent/state/record.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/text.h"
#include "orchestrator/github/listing.h"

enum { RECORD_SIZE_LIMIT = 64 << 10 };

const char *const slot_state_names[] = {
    [SLOT_HEALTHY] = "healthy",
    [SLOT_QUARANTINED] = "quarantined",
    [SLOT_DRAINED] = "drained",
    NULL,
};

const char *const activity_names[] = {
    [ACTIVITY_STOPPED] = "stopped",     [ACTIVITY_WAITING] = "waiting",
    [ACTIVITY_CHECKING] = "checking",   [ACTIVITY_IDLE] = "idle",
    [ACTIVITY_BUSY] = "busy",           [ACTIVITY_LABEL_ON] = "label-on",
    [ACTIVITY_LABEL_OFF] = "label-off", NULL,
};

const char *record_path(struct arena *arena, const char *state_dir, int slot, const char *name)
{
    return arena_format(arena, "%s/slots/%d%s%s", state_dir, slot, *name ? "/" : "", name);
}

static int get_count(const struct value *map, const char *key)
{
    return (int)fmin(fmax(value_get_number(map, key, 0), 0), INT_MAX - 1);
}

static bool read_record(const char *path, struct record *record, struct error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(text);
    if (!file_read(path, RECORD_SIZE_LIMIT, &text, error))
        return false;
    struct position origin = {path};
    const struct value *map = json_parse(&scratch, buffer_text(&text), text.length, origin, error);
    if (!map)
        return false;
    int state = text_index(value_get_text(map, "state", ""), slot_state_names);
    int activity = text_index(value_get_text(map, "activity", ""), activity_names);
    if (state < 0 || activity < 0)
        return error_at(error, origin, "not a slot's record");

    const struct value *registered = value_get(map, "registered");
    *record = (struct record){
        .state = (enum slot_state)state,
        .activity = (enum activity)activity,
        .jobs = get_count(map, "jobs"),
        .failed_checks = get_count(map, "failed-checks"),
        .clean_checks = get_count(map, "clean-checks"),
        .faulty_jobs = (unsigned)get_count(map, "job-faults"),
        .held_until = fmax(value_get_number(map, "held-until", 0), 0),
        .registered = !registered || registered->boolean,
        .runner_id = github_number(map, "runner-id"),
    };
    RECORD_SET(record->since, value_get_text(map, "since", ""));
    RECORD_SET(record->note, value_get_text(map, "note", ""));
    RECORD_SET(record->reason, value_get_text(map, "reason", ""));
    RECORD_SET(record->cgroup, value_get_text(map, "cgroup", ""));
    RECORD_SET(record->short_path, value_get_text(map, "short-path", ""));
    return true;
}

struct record record_load(const char *state_dir, int slot)
{
    SCOPED_ARENA(scratch);
    const char *path = record_path(&scratch, state_dir, slot, "record.json");
    struct record record = {0};
    struct error error;
    if (file_exists(path) && !read_record(path, &record, &error)) {
        record = (struct record){.failed_checks = 1, .registered = true};
        snprintf(record.reason, sizeof record.reason, "its record was lost: %.500s", error.message);
    }
    return record;
}

void record_end_quarantine(struct record *record)
{
    record->failed_checks = record->clean_checks = 0;
    record->held_until = 0;
    *record->reason = '\0';
}

static const char *unless_empty(struct arena *arena, const char *text)
{
    return *text ? arena_string(arena, text) : NULL;
}

struct value *record_to_value(struct arena *arena, const struct record *record)
{
    struct value *map = value_map(arena);
    value_put_text(arena, map, "state", slot_state_names[record->state]);
    value_put_text(arena, map, "since", unless_empty(arena, record->since));
    value_put_text(arena, map, "activity", activity_names[record->activity]);
    value_put_text(arena, map, "note", unless_empty(arena, record->note));
    value_put_number(arena, map, "jobs", record->jobs);
    value_put_number(arena, map, "failed-checks", record->failed_checks);
    value_put_number(arena, map, "clean-checks", record->clean_checks);
    value_put_number(arena, map, "faulty-jobs", __builtin_popcount(record->faulty_jobs));
    if (record->held_until != 0)
        value_put_number(arena, map, "held-until", record->held_until);
    value_put_text(arena, map, "reason", unless_empty(arena, record->reason));
    return map;
}

/*
 * Only the lock's holder writes, so the temporary file has a fixed name and kills leave at most
 * one.
 */
bool record_save(const struct record *record, const char *state_dir, int slot, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *path = record_path(&scratch, state_dir, slot, "record.json");
    const char *draft = record_path(&scratch, state_dir, slot, "record.new");
    struct value *map = record_to_value(&scratch, record);
    value_put(&scratch, map, "registered", value_boolean(record->registered));
    value_put_number(&scratch, map, "runner-id", (double)record->runner_id);
    value_put_text(&scratch, map, "cgroup", unless_empty(&scratch, record->cgroup));
    value_put_text(&scratch, map, "short-path", unless_empty(&scratch, record->short_path));
    value_put_number(&scratch, map, "job-faults", record->faulty_jobs);
    const char *text = json_text(&scratch, map);
    SCOPED_DESCRIPTOR(file) = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    return (file >= 0 && descriptor_write(file, text, strlen(text)) && rename(draft, path) == 0) ||
           error_system(error, "cannot write %s", path);
}

bool record_wake(const char *state_dir, int slot, char why)
{
    SCOPED_ARENA(scratch);
    SCOPED_DESCRIPTOR(fifo) =
        open(record_path(&scratch, state_dir, slot, "wake"), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    return fifo >= 0 && (write(fifo, &why, 1) == 1 || errno == EAGAIN);
}
