#include "runners/suites/kernels/worker/batch.h"

#include "base/text.h"
#include "runners/suites/kernels/worker/explain.h"
#include "runners/suites/kernels/worker/guards.h"

static void place(struct call_site site, struct device_buffer *buffer, int device)
{
    struct error error;
    if (!buffer->address && !guards_place(buffer, device, &error))
        session_end_with(site, buffer->name, &error);
}

void batch_add_buffer(struct call_site site, struct device_buffer *buffer, int device)
{
    place(site, buffer, device);
    array_each (added, &session.queued.buffers)
        if (*added == buffer)
            return;
    array_push(&session.arena, &session.queued.buffers, buffer);
}

device_address batch_expose(struct call_site site, struct device_buffer *buffer)
{
    if (session.options.executor->forms & FORM_OPENCL_C)
        session_end(OUTCOME_SKIPPED, "OpenCL's buffers have no addresses");
    buffer->exposed = true;
    place(site, buffer, 0);
    return buffer->address;
}

uint64_t gc_address_(const char *file, int line, const gc_buffer *seen, const char *name)
{
    struct call_site site = {file, line};
    struct device_buffer *buffer = session_buffer(site, seen);
    buffer->name = name;
    return batch_expose(site, buffer);
}

static bool is_fetched(const struct device_buffer *buffer)
{
    return buffer->role != gc_input_role_ || session.options.guards;
}

bool batch_run(const struct batch *batch, struct error *error)
{
    const struct executor *executor = session.options.executor;
    array_each (pointer, &batch->pointers)
        *pointer->slot = pointer->buffer->address + pointer->offset;
    array_each (buffer, &batch->buffers) {
        if (!(*buffer)->sent && !guards_send(*buffer, (*buffer)->bytes, error))
            return false;
        (*buffer)->sent = true;
    }
    if (!executor->run(&batch->launches, error))
        return false;
    array_each (buffer, &batch->buffers) {
        if (!is_fetched(*buffer))
            continue;
        if (!(*buffer)->fetched)
            (*buffer)->fetched = guards_new_copy(*buffer);
        if (!guards_fetch(*buffer, (*buffer)->fetched, error))
            return false;
    }
    return !executor->finish || executor->finish(error);
}

const char *batch_find_violation(const struct batch *batch)
{
    array_each (buffer, &batch->buffers) {
        const char *violation =
            is_fetched(*buffer) ? guards_find_violation(*buffer, (*buffer)->fetched) : NULL;
        if (violation)
            return violation;
    }
    return NULL;
}

static void run_or_end(const struct batch *batch)
{
    struct error error;
    if (!batch_run(batch, &error))
        session_end_with(batch->site, batch->kernels, &error);
    const char *violation = batch_find_violation(batch);
    session.damaged = violation != NULL;
    if (violation)
        session_fail(batch->site, "%s %s", batch->kernels, violation);
}

static void check_same(const struct batch *batch, const struct device_buffer *buffer,
                       const char *first, int relaunch)
{
    if (memcmp(buffer->fetched, first, buffer->size) == 0)
        return;
    size_t size = buffer->element->size;
    size_t at = 0;
    while (memcmp(buffer->fetched + at, first + at, size) == 0)
        at += size;
    double then, now;
    element_decode(buffer->element, first + at, 1, &then);
    element_decode(buffer->element, buffer->fetched + at, 1, &now);
    puts("Look for a missing barrier, or for two threads that write one element.");
    session_fail(batch->site,
                 "%s has a race: from the same input, %s was %.10g at first and %.10g in "
                 "relaunch %d (GRIDCI_SEED=%llu)",
                 batch->kernels, buffer_element_name(buffer, at / size), then, now, relaunch,
                 (unsigned long long)session.options.seed);
}

/* No result has been accepted yet, so sending the buffers again restores what the first run had. */
static void relaunch(const struct batch *batch)
{
    const struct device_buffers *buffers = &batch->buffers;
    char **first = arena_new_array(&session.arena, char *, buffers->count);
    for (size_t i = 0; i < buffers->count; i++)
        if (buffers->items[i]->role != gc_input_role_)
            first[i] =
                arena_copy(&session.arena, buffers->items[i]->fetched, buffers->items[i]->size);

    for (int number = 1; number <= session.options.relaunches; number++) {
        array_each (launch, &batch->launches)
            launch->order = (unsigned)number;
        for (size_t i = 0; i < buffers->count; i++)
            buffers->items[i]->sent = !first[i];
        run_or_end(batch);
        for (size_t i = 0; i < buffers->count; i++)
            if (first[i])
                check_same(batch, buffers->items[i], first[i], number);
    }
}

/* Saves what a benchmark must restore before each run. Outputs are never read, so need nothing. */
static void keep_initial(struct device_buffer *buffer)
{
    if (!buffer->initial && (buffer->role == gc_inout_role_ || buffer->role == gc_zeros_role_))
        buffer->initial = memcpy(guards_new_copy(buffer), buffer->bytes, buffer->size);
}

void gc_wait_(const char *file, int line)
{
    struct call_site site = {file, line};
    if (!session.queued.launches.count)
        session_fail(site, "there is no gc_queue to wait for");
    array_each (buffer, &session.buffers)
        if ((*buffer)->exposed)
            batch_add_buffer(site, *buffer, 0);
    struct batch batch = session.queued;
    batch.site = site;
    batch.kernels = text_join(&session.arena, &batch.names, " or ");
    session.queued = (struct batch){0};
    array_push(&session.arena, &session.batches, batch);

    array_each (buffer, &batch.buffers) {
        buffer_take_changes(*buffer);
        if (session.options.timed)
            keep_initial(*buffer);
    }
    if (session.batches.count == session.options.faulted_batch)
        explain_batch(&batch);
    run_or_end(&batch);
    if (session.options.relaunches)
        relaunch(&batch);
    array_each (buffer, &batch.buffers)
        if ((*buffer)->role != gc_input_role_)
            buffer_accept(*buffer);
}
