/* gc_check: a buffer's values against what the test expects. */
#include <sys/param.h>

#include "base/buffer.h"
#include "runners/suites/kernels/worker/session.h"

enum { MISMATCHES_PRINTED = 8, CHUNK = 256 };

struct comparison {
    struct call_site site;
    const struct device_buffer *buffer;
    const struct device_buffer *reference; /* or NULL */
    gc_comparison how;
    const double *expected;
    bool by_bytes; /* for integers that are too wide for a double */

    size_t wrong, worst;
    double worst_excess, worst_expected;
    size_t unwritten, first_unwritten;
};

static const char *shape_text(const gc_buffer *seen)
{
    SCOPED_BUFFER(text);
    for (size_t i = 0; i < seen->rank; i++)
        buffer_format(&text, "%s%zu", i ? ", " : "", seen->shape[i]);
    return buffer_keep(&text, &session.arena);
}

/* A flat reference is accepted, but one of another shape, as if transposed, is an error. */
static void check_reference(const struct comparison *comparison)
{
    const gc_buffer *own = &comparison->buffer->seen;
    const gc_buffer *other = &comparison->reference->seen;
    if (own == other)
        session_fail(comparison->site, "%s is compared with itself", comparison->buffer->name);
    if (own->count != other->count ||
        (own->rank == other->rank && memcmp(own->shape, other->shape, sizeof own->shape) != 0))
        session_fail(comparison->site, "%s has the shape (%s), and its reference (%s)",
                     comparison->buffer->name, shape_text(own), shape_text(other));

    /* In an integer of one or two bytes, the poison may also be a result. */
    const struct element *element = comparison->reference->element;
    size_t poisoned = 0;
    for (size_t i = 0; i < other->count; i++)
        poisoned += buffer_is_unwritten(comparison->reference, i);
    bool may_be_results =
        element_is_integer(element) && element->size <= 2 && poisoned < other->count;
    if (poisoned && !may_be_results)
        session_fail(comparison->site, "%zu of the %zu values of the reference were never written",
                     poisoned, other->count);
}

static void check_expectations(const struct comparison *comparison)
{
    const struct device_buffer *buffer = comparison->buffer;
    bool wide = element_is_integer(buffer->element) && !comparison->by_bytes;
    for (size_t i = 0; i < buffer->seen.count; i++) {
        if (isnan(comparison->expected[i]) && buffer_is_unset(comparison->expected[i]))
            session_fail(comparison->site, "%s->expected was never set for %s", buffer->name,
                         buffer_element_name(buffer, i));
        if (wide && fabs(comparison->expected[i]) >= 0x1p53)
            session_fail(comparison->site,
                         "what is expected of %s is too large for a double to hold exactly; check "
                         "it .against a buffer of its type",
                         buffer_element_name(buffer, i));
    }
}

/* An integer that a double may have rounded is taken from the bytes. */
static const char *format_value(const struct device_buffer *buffer, size_t index, double value)
{
    const struct element *element = buffer->element;
    if (!element_is_integer(element) || element->size < sizeof value || fabs(value) < 0x1p53)
        return arena_format(&session.arena, "%.*g", element->size == 8 ? 17 : 10, value);
    const char *format = element->type_class == GRIDCI_SIGNED ? "%lld" : "%llu";
    return arena_format(&session.arena, format, ((const long long *)buffer->bytes)[index]);
}

/* Such as "y[3] is 1 and not 2". */
static const char *describe(const struct comparison *comparison, size_t index, double expected)
{
    const struct device_buffer *buffer = comparison->buffer;
    return arena_format(
        &session.arena, "%s is %s and not %s", buffer_element_name(buffer, index),
        format_value(buffer, index, buffer->seen.values[index]),
        format_value(comparison->by_bytes ? comparison->reference : buffer, index, expected));
}

static void note_mismatch(struct comparison *comparison, size_t index, double expected)
{
    const gc_comparison *how = &comparison->how;
    double actual = comparison->buffer->seen.values[index];
    if (buffer_is_unwritten(comparison->buffer, index)) {
        comparison->first_unwritten = comparison->unwritten++ ? comparison->first_unwritten : index;
        return;
    }
    if (how->equal_nan && isnan(actual) && isnan(expected))
        return;
    if (comparison->wrong++ < MISMATCHES_PRINTED)
        puts(describe(comparison, index, expected));

    /* The worst is the furthest beyond its allowance, which may be none at all. */
    double excess = fabs(actual - expected) - (how->atol + how->rtol * fabs(expected));
    excess = isnan(excess) ? INFINITY : excess;
    if (comparison->wrong == 1 || excess > comparison->worst_excess) {
        comparison->worst = index;
        comparison->worst_excess = excess;
        comparison->worst_expected = expected;
    }
}

/* Rounds `expected` to the buffer's type first. An integer that does not fit never matches. */
static void compare_chunk(struct comparison *comparison, size_t start, size_t count)
{
    const struct element *element = comparison->buffer->element;
    const double *actual = comparison->buffer->seen.values + start;
    const double *expected = comparison->expected + start;
    double stored[CHUNK], rounded[CHUNK];
    if (!element_is_integer(element)) {
        element_encode(element, expected, count, stored);
        element_decode(element, stored, count, rounded);
        expected = rounded;
    }
    for (size_t i = 0; i < count; i++) {
        double allowed = comparison->how.atol + comparison->how.rtol * fabs(expected[i]);
        double off = fabs(actual[i] - expected[i]);
        size_t at = (start + i) * element->size;
        bool close = comparison->by_bytes
                         ? memcmp(comparison->buffer->bytes + at, comparison->reference->bytes + at,
                                  element->size) == 0
                         : actual[i] == expected[i] || (off <= allowed && isfinite(off));
        if (!close)
            note_mismatch(comparison, start + i, expected[i]);
    }
}

static _Noreturn void fail(const struct comparison *comparison)
{
    const struct device_buffer *buffer = comparison->buffer;
    struct arena *arena = &session.arena;
    const char *text = "";
    if (comparison->unwritten)
        text = arena_format(arena, "%zu of the %zu values of %s %s never written, from %s on%s",
                            comparison->unwritten, buffer->seen.count, buffer->name,
                            comparison->unwritten == 1 ? "was" : "were",
                            buffer_element_name(buffer, comparison->first_unwritten),
                            comparison->wrong ? ", and " : "");
    if (comparison->wrong)
        text = arena_format(arena, "%s%zu of the %zu values of %s %s wrong; at worst, %s", text,
                            comparison->wrong, buffer->seen.count, buffer->name,
                            comparison->wrong == 1 ? "is" : "are",
                            describe(comparison, comparison->worst, comparison->worst_expected));
    if (comparison->wrong && isnan(buffer->seen.values[comparison->worst]) &&
        session.options.guards)
        puts("A NaN is also what a kernel gets by reading just outside an input.");
    session_fail(comparison->site, "%s (atol %g, rtol %g, GRIDCI_SEED=%llu)", text,
                 comparison->how.atol, comparison->how.rtol,
                 (unsigned long long)session.options.seed);
}

void gc_check_(const char *file, int line, const gc_buffer *seen, const char *name,
               gc_comparison how)
{
    struct call_site site = {file, line};
    struct device_buffer *buffer = session_buffer(site, seen);
    const struct element *element = buffer->element;
    buffer->name = name;
    if (buffer->role == gc_input_role_)
        session_fail(site, "%s is an input, which no kernel may change; make it a gc_inout", name);
    if (session.queued.launches.count)
        session_fail(site, "launches are still queued; call gc_wait first");
    how.atol = how.atol >= 0 ? how.atol : element->atol;
    how.rtol = how.rtol >= 0 ? how.rtol : element->rtol;

    struct comparison comparison = {site, buffer, .how = how, .expected = seen->expected};
    if (how.against) {
        struct device_buffer *reference = session_buffer(site, how.against);
        buffer_take_changes(reference);
        comparison.reference = reference;
        comparison.expected = how.against->values;
        comparison.by_bytes = element_is_integer(element) && reference->element == element &&
                              how.atol == 0 && how.rtol == 0;
        check_reference(&comparison);
    }
    check_expectations(&comparison);
    session.checked = true;
    for (size_t start = 0; start < seen->count; start += CHUNK)
        compare_chunk(&comparison, start, MIN(CHUNK, seen->count - start));
    if (comparison.wrong || comparison.unwritten)
        fail(&comparison);
}
