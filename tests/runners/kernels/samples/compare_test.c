/* Comparisons of values that the test sets itself. */
#include <gridci.h>

static void compare(gc_type type, double actual, double expected)
{
    gc_buffer *y = gc_zeros(type, 1);
    y->values[0] = actual;
    y->expected[0] = expected;
    gc_check(y);
}

/* PyTorch's defaults, at 1 and at 0. */
GC_TEST(tolerance, GC_PARAM(gc_type, type, gc_f64, gc_f32, gc_f16, gc_bf16),
        GC_PARAM(double, at, 0, 1), GC_PARAM(double, times, 0.99, 1.01))
{
    static const double atol[] = {1e-7, 1e-5, 1e-5, 1e-5}, rtol[] = {1e-7, 1.3e-6, 1e-3, 1.6e-2};
    compare(type, at + times * (atol[type] + rtol[type] * at), at);
}

GC_TEST(one_step_off, GC_PARAM(gc_type, type, gc_f8e4m3, gc_f8e5m2, gc_i32))
{
    compare(type, 5, 6);
}

GC_TEST(rounds_what_is_expected)
{
    compare(gc_f8e4m3, 18, 18.9);
}

GC_TEST(not_finite, GC_PARAM(double, actual, NAN, INFINITY, 1),
        GC_PARAM(double, expected, NAN, INFINITY, 1))
{
    gc_buffer *y = gc_zeros(gc_f32, 1);
    y->values[0] = actual;
    y->expected[0] = expected;
    gc_check(y, .atol = 1e30, .rtol = 1);
}

GC_TEST(poison_is_no_nan_of_the_kernels)
{
    gc_buffer *y = gc_output(gc_f16, 1);
    y->expected[0] = NAN;
    gc_check(y, .equal_nan = true);
}

GC_TEST(too_large_for_the_type)
{
    compare(gc_u8, 1, 257);
}

GC_TEST(too_large_for_a_double)
{
    compare(gc_i64, 0x1p60, 0x1p60);
}

GC_TEST(finds_the_worst)
{
    gc_buffer *y = gc_zeros(gc_i32, 20, 30);
    for (int i = 0; i < 600; i++)
        y->expected[i] = i % 50 == 1;
    y->expected[17 * 30 + 4] = -9;
    gc_check(y);
}
