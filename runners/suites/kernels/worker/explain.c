#include "runners/suites/kernels/worker/explain.h"

#include <stdlib.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/process/spawn.h"
#include "runners/suites/kernels/children.h"
#include "runners/suites/kernels/worker/batch.h"
#include "runners/suites/kernels/worker/guards.h"

enum { LONGEST_FINDING = 4096 };

/* Both processes have the case's temporary folder. */
static const char *finding_path(void)
{
    const char *folder = getenv("TEST_TMPDIR");
    return path_join(&session.arena, folder ? folder : ".", "gridci-finding");
}

static bool has_fence(const struct batch *batch)
{
    array_each (buffer, &batch->buffers)
        if ((*buffer)->region.fenced)
            return true;
    return false;
}

void explain_fault(const struct value *request)
{
    struct arena *arena = &session.arena;
    const struct batch *batch =
        session.batches.count ? &session.batches.items[session.batches.count - 1] : NULL;
    if (!batch || !has_fence(batch))
        return;
    struct value *again = value_copy(arena, request);
    value_put_number(arena, again, "faulted-batch", (double)session.batches.count);
    const char *command[] = {os_program(), KERNELS_WORK_COMMAND,
                             device_kind_names[session.options.executor->kind],
                             json_text(arena, again), NULL};
    SCOPED_BUFFER(finding);
    struct error error;
    if (!spawn_tool(command, &error) ||
        !file_read(finding_path(), LONGEST_FINDING, &finding, &error))
        return;
    puts(session.message);
    session.message = arena_format(arena, "%s:%d: %s %s", batch->site.file, batch->site.line,
                                   batch->kernels, buffer_text(&finding));
}

static const char *find_overread(const struct batch *batch)
{
    array_each (suspect, &batch->buffers) {
        if ((*suspect)->exposed)
            continue;
        guards_move_to_fence(*suspect);
        array_each (buffer, &batch->buffers)
            (*buffer)->sent = false;
        struct error error;
        if (batch_run(batch, &error))
            continue;
        if (error.cause != CAUSE_FAULT)
            return NULL;
        return arena_format(&session.arena, "reads past the end of %s", (*suspect)->name);
    }
    return NULL;
}

void explain_batch(const struct batch *batch)
{
    struct error error;
    if (!batch_run(batch, &error))
        _exit(STATUS_FAILED); /* the fault is not near the end of any buffer */
    const char *finding = batch_find_violation(batch);
    finding = finding ? finding : find_overread(batch);
    bool written = finding && file_write(finding_path(), finding, strlen(finding), &error);
    _exit(written ? STATUS_PASSED : STATUS_FAILED);
}
