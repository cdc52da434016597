/* Buffers: their memory on both sides, and what they hold when they are new. */
#include "base/os.h"
#include "runners/kernels/session.h"

enum { POISON_BYTE = 0xA5, INTEGER_RANGE = 100 };

/* A NaN that no computation gives. */
static const uint64_t unset_bits = 0x7FF8756E73657421;

bool buffer_is_unset(double expected)
{
    uint64_t bits;
    memcpy(&bits, &expected, sizeof bits);
    return bits == unset_bits;
}

size_t gc_size_of(gc_type type)
{
    return element_of(type) ? element_of(type)->size : 0;
}

struct device_buffer *buffer_behind(struct call_site site, const gc_buffer *seen)
{
    array_each (buffer, &session.buffers)
        if (&(*buffer)->seen == seen)
            return *buffer;
    session_fail(site, "this is no buffer of the running case");
}

/* Takes the values from the bytes. */
static void decode(struct device_buffer *buffer)
{
    element_decode(buffer->element, buffer->bytes, buffer->seen.count, buffer->seen.values);
    memcpy(buffer->mirror, buffer->seen.values, buffer->seen.count * sizeof(double));
}

/* SplitMix64, as a fraction from 0 up to 1. */
static double next_random(void)
{
    uint64_t bits = session.random += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

gc_buffer *gc_random(gc_buffer *seen, double low, double high)
{
    struct device_buffer *buffer = buffer_behind((struct call_site){"gc_random", 0}, seen);
    bool whole = element_is_integer(buffer->element);
    for (size_t i = 0; i < seen->count; i++) {
        double value = low + (high - low) * next_random();
        seen->values[i] = whole ? floor(value) : value;
    }
    element_encode(buffer->element, seen->values, seen->count, buffer->bytes);
    decode(buffer);
    buffer->on_device = false;
    return seen;
}

static void fill(struct device_buffer *buffer)
{
    const struct element *element = buffer->element;
    gc_buffer *seen = &buffer->seen;
    for (size_t i = 0; i < seen->count; i++)
        memcpy(&seen->expected[i], &unset_bits, sizeof unset_bits);

    bool whole = element_is_integer(element);
    if (buffer->role == gc_output_role_) {
        /* All ones is a NaN in every floating format. */
        memset(buffer->bytes, whole ? POISON_BYTE : 0xFF, seen->count * element->size);
        decode(buffer);
    } else if (buffer->role != gc_zeros_role_) {
        double high = whole ? INTEGER_RANGE : 1;
        gc_random(seen, element->type_class == GRIDCI_UNSIGNED ? 0 : -high, high);
    }
}

gc_buffer *gc_buffer_(const char *file, int line, enum gc_role_ role, gc_type type,
                      const long long *shape, size_t rank)
{
    struct call_site site = {file, line};
    struct arena *arena = &session.arena;
    struct device_buffer *buffer = arena_new(arena, struct device_buffer);
    *buffer = (struct device_buffer){.element = element_of(type), .role = role, .rank = rank};
    if (!buffer->element || !rank || rank > BUFFER_MOST_DIMENSIONS)
        session_fail(site, "a buffer takes a gc_type and 1 to %d sizes", BUFFER_MOST_DIMENSIONS);
    double elements = 1;
    for (size_t i = 0; i < rank; i++) {
        if (shape[i] < 0)
            session_fail(site, "a buffer cannot have a size of %lld", shape[i]);
        buffer->shape[i] = (size_t)shape[i];
        elements *= (double)shape[i];
    }

    struct error error;
    if (elements * (3 * sizeof(double) + buffer->element->size) > (double)os_memory_size()) {
        device_error(&error, CAUSE_OUT_OF_MEMORY, "%.0f elements are more than the host can hold",
                     elements);
        session_end_with(site, "making a buffer", &error);
    }
    size_t count = (size_t)elements;
    if (!session.executor->allocate(count ? count * buffer->element->size : 1, &buffer->address,
                                    &error))
        session_end_with(site, "making a buffer", &error);
    buffer->seen = (gc_buffer){type, count, arena_new_array(arena, double, count),
                               arena_new_array(arena, double, count)};
    buffer->mirror = arena_new_array(arena, double, count);
    buffer->bytes = arena_allocate(arena, count * buffer->element->size);
    array_push(arena, &session.buffers, buffer);
    fill(buffer);
    return &buffer->seen;
}

/* Element by element, so that what a double cannot hold, as in a large i64, survives untouched. */
static bool take_changes(struct device_buffer *buffer)
{
    const struct element *element = buffer->element;
    const gc_buffer *seen = &buffer->seen;
    /* NOLINTBEGIN(bugprone-suspicious-memory-comparison): by bits, so that a NaN equals itself */
    if (memcmp(seen->values, buffer->mirror, seen->count * sizeof(double)) == 0)
        return false;
    for (size_t i = 0; i < seen->count; i++)
        if (memcmp(&seen->values[i], &buffer->mirror[i], sizeof(double)) != 0)
            element_encode(element, &seen->values[i], 1, (char *)buffer->bytes + i * element->size);
    /* NOLINTEND(bugprone-suspicious-memory-comparison) */
    decode(buffer);
    return true;
}

bool buffer_send(struct device_buffer *buffer, struct error *error)
{
    if ((!take_changes(buffer) && buffer->on_device) || !buffer->seen.count)
        return true;
    buffer->on_device = true;
    return session.executor->upload(buffer->address, buffer->bytes,
                                    buffer->seen.count * buffer->element->size, error);
}

bool buffer_fetch(struct device_buffer *buffer, struct error *error)
{
    size_t size = buffer->seen.count * buffer->element->size;
    if (size && !session.executor->download(buffer->bytes, buffer->address, size, error))
        return false;
    decode(buffer);
    return true;
}
