/* gc_check: a buffer's values against what the test expects. */
#include "base/buffer.h"
#include "runners/kernels/session.h"

enum { MISMATCHES_PRINTED = 8 };

static const char *coordinates(const struct device_buffer *buffer, size_t index)
{
    const char *text = "";
    for (size_t i = buffer->rank; i--; index /= buffer->shape[i])
        text = arena_format(&session.arena, "%zu%s%s", index % buffer->shape[i], *text ? ", " : "",
                            text);
    return text;
}

/* How many times its allowance an element is off: above 1 it is a mismatch. */
static double excess(double actual, double expected, const gc_tolerance *tolerance)
{
    if (actual == expected || (tolerance->equal_nan && isnan(actual) && isnan(expected)))
        return 0;
    if (!isfinite(actual) || !isfinite(expected))
        return INFINITY;
    return fabs(actual - expected) / (tolerance->atol + tolerance->rtol * fabs(expected));
}

/* What a perfect kernel would have stored. An integer that does not fit stays, and so mismatches.
 */
static const double *rounded_expectations(const struct device_buffer *buffer)
{
    const gc_buffer *seen = &buffer->seen;
    if (element_is_integer(buffer->element))
        return seen->expected;
    double *rounded = arena_new_array(&session.arena, double, seen->count);
    void *bytes = arena_allocate(&session.arena, seen->count * buffer->element->size);
    element_encode(buffer->element, seen->expected, seen->count, bytes);
    element_decode(buffer->element, bytes, seen->count, rounded);
    return rounded;
}

static void check_expectations(struct call_site site, const struct device_buffer *buffer,
                               const char *name)
{
    if (buffer->role == gc_input_role_)
        session_fail(site, "%s is a gc_input, which is never read back; make it a gc_inout", name);
    bool whole = element_is_integer(buffer->element);
    for (size_t i = 0; i < buffer->seen.count; i++) {
        double expected = buffer->seen.expected[i];
        if (buffer_is_unset(expected))
            session_fail(site, "%s->expected was never set at [%s]", name, coordinates(buffer, i));
        if (whole && fabs(expected) >= 0x1p53)
            session_fail(site,
                         "%s->expected[%zu] is too large for a double to hold exactly; check "
                         "such values as pairs of gc_u32",
                         name, i);
    }
}

void gc_check_(const char *file, int line, gc_buffer *seen, const char *name,
               gc_tolerance tolerance)
{
    struct call_site site = {file, line};
    const struct device_buffer *buffer = buffer_behind(site, seen);
    if (!(tolerance.atol >= 0))
        tolerance.atol = buffer->element->atol;
    if (!(tolerance.rtol >= 0))
        tolerance.rtol = buffer->element->rtol;
    check_expectations(site, buffer, name);
    session.checked = true;

    const double *expected = rounded_expectations(buffer);
    int digits = buffer->element->size == 8 ? 17 : 10;
    size_t wrong = 0;
    size_t worst = 0;
    double worst_excess = 0;
    for (size_t i = 0; i < seen->count; i++) {
        double off = excess(seen->values[i], expected[i], &tolerance);
        if (off <= 1)
            continue;
        if (wrong++ < MISMATCHES_PRINTED)
            printf("%s[%s] is %.*g, expected %.*g\n", name, coordinates(buffer, i), digits,
                   seen->values[i], digits, expected[i]);
        if (off > worst_excess) {
            worst = i;
            worst_excess = off;
        }
    }
    if (wrong)
        session_fail(site,
                     "%zu of the %zu values of %s are wrong; at worst, [%s] is %.*g and not %.*g "
                     "(atol %g, rtol %g)",
                     wrong, seen->count, name, coordinates(buffer, worst), digits,
                     seen->values[worst], digits, expected[worst], tolerance.atol, tolerance.rtol);
}
