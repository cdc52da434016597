#include "runners/suites/kernels/worker/buffers.h"

#include <sys/param.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "runners/suites/kernels/worker/guards.h"
#include "runners/suites/kernels/worker/npy.h"
#include "runners/suites/kernels/worker/session.h"

enum { INTEGER_RANGE = 100, CHUNK = 256 };

/* A NaN that no computation gives. */
static const uint64_t unset_bits = 0x7FF8756E73657421;

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

bool buffer_is_unset(double expected)
{
    return bits_of(expected) == unset_bits;
}

/* All ones is a NaN in every floating format, and none that arithmetic gives. */
static unsigned char poison_of(const struct element *element)
{
    return element_is_integer(element) ? 0xA5 : 0xFF;
}

bool buffer_is_unwritten(const struct device_buffer *buffer, size_t index)
{
    size_t size = buffer->element->size;
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)buffer->bytes[index * size + i] != poison_of(buffer->element))
            return false;
    return buffer->role == gc_output_role_;
}

const char *buffer_element_name(const struct device_buffer *buffer, size_t index)
{
    const gc_buffer *seen = &buffer->seen;
    const char *text = "]";
    for (size_t i = seen->rank; i--; index /= seen->shape[i])
        text = arena_format(&session.arena, "%s%zu%s", i ? ", " : "", index % seen->shape[i], text);
    return arena_format(&session.arena, "%s[%s", buffer->name, text);
}

size_t gc_size_of(gc_type type)
{
    return element_of(type) ? element_of(type)->size : 0;
}

static void decode(struct device_buffer *buffer)
{
    element_decode(buffer->element, buffer->bytes, buffer->seen.count, buffer->seen.values);
}

/* SplitMix64, as a fraction from 0 up to 1. */
static double next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return (double)(int64_t)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static void fill_random(struct device_buffer *buffer, double low, double high)
{
    double *values = buffer->seen.values;
    for (size_t i = 0; i < buffer->seen.count; i++)
        values[i] = low + (high - low) * next_random(&session.random);
    for (size_t i = 0; element_is_integer(buffer->element) && i < buffer->seen.count; i++)
        values[i] = floor(values[i]);
    element_encode(buffer->element, values, buffer->seen.count, buffer->bytes);
    decode(buffer);
    buffer->sent = false;
}

gc_buffer *gc_random_(const char *file, int line, gc_buffer *seen, double low, double high)
{
    fill_random(session_buffer((struct call_site){file, line}, seen), low, high);
    return seen;
}

static size_t count_elements(struct call_site site, const gc_buffer *seen)
{
    static double host_memory;
    if (host_memory == 0)
        host_memory = (double)os_memory_size();
    double count = 1;
    for (size_t i = 0; i < seen->rank; i++)
        count *= (double)seen->shape[i];
    if (count * 2 * (double)(sizeof(double) + gc_size_of(seen->type)) <= host_memory)
        return (size_t)count;
    struct error error;
    device_error(&error, CAUSE_OUT_OF_MEMORY, "%g elements are more than the host can hold", count);
    session_end_with(site, "making a buffer", &error);
}

/* `seen` has a type and a shape. The values are zeros. */
static struct device_buffer *make_buffer(struct call_site site, enum gc_role_ role, gc_buffer seen)
{
    struct arena *arena = &session.arena;
    if (!element_of(seen.type))
        session_fail(site, "a buffer takes a gc_type first, and %d is not one", (int)seen.type);
    seen.count = count_elements(site, &seen);
    seen.values = arena_new_array(arena, double, seen.count);
    seen.expected = arena_new_array(arena, double, seen.count);
    for (size_t i = 0; (role == gc_output_role_ || role == gc_inout_role_) && i < seen.count; i++)
        memcpy(&seen.expected[i], &unset_bits, sizeof unset_bits);

    struct device_buffer *buffer = arena_new(arena, struct device_buffer);
    *buffer = (struct device_buffer){
        .seen = seen,
        .element = element_of(seen.type),
        .role = role,
        .name = "the buffer",
        .size = seen.count * gc_size_of(seen.type),
    };
    buffer->bytes = guards_new_copy(buffer);
    array_push(arena, &session.buffers, buffer);
    return buffer;
}

gc_buffer *gc_buffer_(const char *file, int line, enum gc_role_ role, gc_type type,
                      const long long *shape, size_t rank)
{
    struct call_site site = {file, line};
    gc_buffer seen = {.type = type, .rank = rank};
    if (!rank || rank > GC_MOST_DIMENSIONS)
        session_fail(site, "a buffer takes a gc_type and 1 to %d sizes", GC_MOST_DIMENSIONS);
    for (size_t i = 0; i < rank; i++) {
        if (shape[i] < 0)
            session_fail(site, "a buffer cannot have a size of %lld", shape[i]);
        seen.shape[i] = (size_t)shape[i];
    }

    struct device_buffer *buffer = make_buffer(site, role, seen);
    const struct element *element = buffer->element;
    if (role == gc_output_role_) {
        memset(buffer->bytes, poison_of(element), buffer->size);
        decode(buffer);
    } else if (role != gc_zeros_role_) {
        double high = element_is_integer(element) ? INTEGER_RANGE : 1;
        fill_random(buffer, element->type_class == GRIDCI_UNSIGNED ? 0 : -high, high);
    }
    return &buffer->seen;
}

struct device_buffer *buffer_of_bytes(const char *file, int line, enum gc_role_ role,
                                      const void *bytes, size_t size)
{
    struct device_buffer *buffer =
        make_buffer((struct call_site){file, line}, role,
                    (gc_buffer){.type = gc_u8, .rank = 1, .shape = {size}});
    memcpy(buffer->bytes, bytes, size);
    decode(buffer);
    return buffer;
}

static bool read_npy(const char *path, gc_type type, struct npy *array, struct error *error)
{
    SCOPED_BUFFER(file);
    return file_read(path, SIZE_MAX, &file, error) &&
           (npy_parse(&session.arena, file.bytes, file.length, element_of(type), array, error) ||
            error_wrap(error, "%s", path));
}

gc_buffer *gc_load_(const char *file, int line, gc_type type, const char *path)
{
    struct call_site site = {file, line};
    struct npy array;
    struct error error;
    path = path_join(&session.arena, path_folder(&session.arena, file), path);
    if (!read_npy(path, type, &array, &error))
        session_fail(site, "%s", error.message);

    gc_buffer seen = {.type = type, .rank = array.rank};
    memcpy(seen.shape, array.shape, sizeof seen.shape);
    struct device_buffer *buffer = make_buffer(site, gc_input_role_, seen);
    if (array.element == buffer->element) {
        memcpy(buffer->bytes, array.bytes, buffer->size);
    } else {
        element_decode(array.element, array.bytes, array.count, buffer->seen.values);
        element_encode(buffer->element, buffer->seen.values, array.count, buffer->bytes);
    }
    decode(buffer);
    return &buffer->seen;
}

/* Element by element, so that what a double cannot hold, as in a large i64, survives untouched. */
static void take_changes_in(struct device_buffer *buffer, size_t start, size_t count)
{
    const struct element *element = buffer->element;
    double *values = buffer->seen.values + start;
    char *bytes = buffer->bytes + start * element->size;
    double known[CHUNK];
    element_decode(element, bytes, count, known);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): by bits, so that NaN equals itself */
    if (memcmp(values, known, count * sizeof *known) == 0)
        return;
    for (size_t i = 0; i < count; i++)
        if (bits_of(values[i]) != bits_of(known[i]))
            element_encode(element, &values[i], 1, bytes + i * element->size);
    element_decode(element, bytes, count, values);
    buffer->sent = false;
}

void buffer_take_changes(struct device_buffer *buffer)
{
    for (size_t start = 0; start < buffer->seen.count; start += CHUNK)
        take_changes_in(buffer, start, MIN(CHUNK, buffer->seen.count - start));
}

void buffer_accept(struct device_buffer *buffer)
{
    char *earlier = buffer->bytes;
    buffer->bytes = buffer->fetched;
    buffer->fetched = earlier;
    decode(buffer);
}
