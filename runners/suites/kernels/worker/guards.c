#include "runners/suites/kernels/worker/guards.h"

#include <sys/param.h>

#include "base/text.h"
#include "runners/suites/kernels/worker/regions.h"
#include "runners/suites/kernels/worker/session.h"

enum {
    MARGIN = 512,          /* also the strictest alignment that OpenCL asks of part of a buffer */
    WIDE_MARGIN = 1 << 20, /* after each buffer, while a fault is explained */
    VECTOR_ALIGNMENT = 16,
    TIMED_ALIGNMENT = 256, /* cudaMalloc's, which a kernel's speed can depend on */
};

static size_t margin_after(void)
{
    return session.options.faulted_batch ? WIDE_MARGIN : MARGIN;
}

char *guards_new_copy(const struct device_buffer *buffer)
{
    return (char *)arena_allocate(&session.arena, MARGIN + buffer->size + margin_after()) + MARGIN;
}

/*
 * An input's canary is a NaN in its type, so that reading it poisons the result. Other canaries
 * differ from it and from each other, so that copying one over another shows.
 */
static void fill_canary(const struct device_buffer *buffer, char *canary, size_t size)
{
    uint16_t pattern = buffer->element->size == 1 ? 0x7F7F : 0x7FFB;
    if (buffer->role != gc_input_role_)
        pattern = (uint16_t)(0xC380 + buffer->address / VECTOR_ALIGNMENT % 113);
    for (size_t i = 0; i + sizeof pattern <= size; i += sizeof pattern)
        memcpy(canary + i, &pattern, sizeof pattern);
    if (size % 2)
        canary[size - 1] = (char)pattern;
}

void guards_move_to_fence(struct device_buffer *buffer)
{
    const struct region *region = &buffer->region;
    size_t alignment =
        session.options.timed ? TIMED_ALIGNMENT : MAX(VECTOR_ALIGNMENT, buffer->alignment);
    buffer->after = roundup(buffer->size, alignment) - buffer->size;
    buffer->address = region->address + region->size - buffer->after - buffer->size;
    buffer->sent = false;
}

bool guards_place(struct device_buffer *buffer, int device, struct error *error)
{
    const struct session_options *options = &session.options;
    bool guarded = options->guards && !options->sanitized;
    buffer->device = device;
    buffer->before = guarded ? MARGIN : 0;
    buffer->after = guarded ? margin_after() : 0;
    size_t size = MAX(buffer->before + buffer->size + buffer->after, 1);
    if (!regions_acquire(options->executor, device, size, guarded, &buffer->region, error))
        return false;
    buffer->address = buffer->region.address + buffer->before;
    if (buffer->region.fenced && !options->faulted_batch)
        guards_move_to_fence(buffer);
    return true;
}

static size_t span_of(const struct device_buffer *buffer)
{
    return buffer->before + buffer->size + buffer->after;
}

bool guards_send(const struct device_buffer *buffer, char *copy, struct error *error)
{
    const struct executor *executor = session.options.executor;
    fill_canary(buffer, copy - buffer->before, buffer->before);
    fill_canary(buffer, copy + buffer->size, buffer->after);
    return !span_of(buffer) || (executor->open(buffer->device, error) &&
                                executor->upload(buffer->address - buffer->before,
                                                 copy - buffer->before, span_of(buffer), error));
}

bool guards_fetch(const struct device_buffer *buffer, char *copy, struct error *error)
{
    const struct executor *executor = session.options.executor;
    return !span_of(buffer) ||
           (executor->open(buffer->device, error) &&
            executor->download(copy - buffer->before, buffer->address - buffer->before,
                               span_of(buffer), error));
}

/* The elements of a copy that differ from what was sent, indexed from the buffer's start. */
struct damage {
    size_t count;
    ptrdiff_t first, last;
};

static struct damage find_damage(const struct device_buffer *buffer, const char *copy,
                                 ptrdiff_t start, size_t length)
{
    struct damage damage = {0};
    if (memcmp(copy + start, buffer->bytes + start, length) == 0)
        return damage;
    ptrdiff_t size = buffer->element->size;
    for (ptrdiff_t at = start; at < start + (ptrdiff_t)length; at += size) {
        if (memcmp(copy + at, buffer->bytes + at, (size_t)size) == 0)
            continue;
        damage.first = damage.count++ ? damage.first : at / size;
        damage.last = at / size;
    }
    return damage;
}

const char *guards_find_violation(const struct device_buffer *buffer, const char *copy)
{
    struct arena *arena = &session.arena;
    const char *name = buffer->name;
    struct damage damage = find_damage(buffer, copy, (ptrdiff_t)buffer->size, buffer->after);
    if (damage.count)
        return arena_format(arena, "writes %zu element%s past the end of %s, from %s[%td] on",
                            damage.count, text_plural(damage.count), name, name, damage.first);
    damage = find_damage(buffer, copy, -(ptrdiff_t)buffer->before, buffer->before);
    if (damage.count)
        return arena_format(arena, "writes %zu element%s before the start of %s, up to %s[%td]",
                            damage.count, text_plural(damage.count), name, name, damage.last);
    if (buffer->role == gc_input_role_)
        damage = find_damage(buffer, copy, 0, buffer->size);
    if (damage.count)
        return arena_format(arena, "changes %zu element%s of its input %s, from %s on",
                            damage.count, text_plural(damage.count), name,
                            buffer_element_name(buffer, (size_t)damage.first));
    return NULL;
}
