/* Right uses of gridci.h: every case here passes, or is skipped. */
#include <gridci.h>
#include <string.h>

#define KERNEL(name) GC_KERNEL(name, "basic.cu")

struct size {
    int rows, columns;
};

GC_TEST(named, GC_PARAM(const char *, mode, "fast"), GC_PARAM(double, scale, 0.5),
        GC_PARAM(struct size, size, {2, 3}), GC_RANGE(n, -1, 0), GC_PARAM(bool, flag, true))
{
    gc_assert(strcmp(mode, "fast") == 0 && scale == 0.5 && size.columns == 3 && n <= 0 && flag);
}

GC_TEST(without_clauses)
{
    gc_buffer *x = gc_input(gc_f16, 3, 5);
    gc_assert(x->count == 15 && x->rank == 2 && x->shape[1] == 5 && gc_size_of(x->type) == 2);
}

GC_TEST(converts_numbers, KERNEL(numbers))
{
    gc_buffer *out = gc_output(gc_f64, 7);
    gc_launch(numbers, gc_grid(1), gc_block(7), out, -5, -1, 1LL << 40, 3, 0.1, 7, NULL);
    memcpy(out->expected, (double[]){-5, 0xFFFFFFFF, 0x1p40, 3, 0.1, 1, 1}, sizeof(double[7]));
    gc_check(out, .atol = 0, .rtol = 0);
}

GC_TEST(carries_every_type, KERNEL(copy_bytes),
        GC_PARAM(gc_type, type, gc_f64, gc_f32, gc_f16, gc_bf16, gc_f8e4m3, gc_f8e5m2, gc_i64,
                 gc_i32, gc_i16, gc_i8, gc_u64, gc_u32, gc_u16, gc_u8))
{
    gc_buffer *from = gc_input(type, 301), *to = gc_output(type, 301);
    gc_launch(copy_bytes, gc_grid(1), gc_block(32), from, to, 301 * gc_size_of(type));
    memcpy(to->expected, from->values, sizeof(double[301]));
    gc_check(to, .atol = 0, .rtol = 0);
}

GC_TEST(sends_changed_values_rounded, KERNEL(copy_bytes))
{
    gc_buffer *from = gc_input(gc_bf16, 1), *to = gc_output(gc_bf16, 1);
    for (int value = 257; value < 260; value += 2) {
        from->values[0] = value;
        gc_launch(copy_bytes, gc_grid(1), gc_block(1), from, to, 2);
        gc_assert(to->values[0] == (value == 257 ? 256 : 260) && from->values[0] == to->values[0]);
    }
}

GC_TEST(keeps_state_between_launches, KERNEL(count))
{
    gc_buffer *counter = gc_zeros(gc_i32, 1);
    gc_launch(count, gc_grid(2, 3), gc_block(4, 1, 5), counter);
    gc_queue(count, gc_grid(1), gc_block(1), counter);
    gc_launch(count, gc_grid(1), gc_block(1), counter);
    gc_assert(counter->values[0] == 122);
}

GC_TEST(expects_sums_from_zero, KERNEL(count))
{
    gc_buffer *counters = gc_zeros(gc_i32, 2);
    gc_launch(count, gc_grid(1), gc_block(1), counters);
    counters->expected[0]++;
    gc_check(counters);
}

GC_TEST(points_into_a_buffer, KERNEL(scale))
{
    gc_buffer *x = gc_input(gc_f32, 8), *y = gc_zeros(gc_f32, 8);
    gc_launch(scale, gc_grid(1), gc_block(1), gc_pointer(x, 7), gc_pointer(y, 2), 1);
    gc_assert(y->values[1] == 0 && y->values[2] == 2 * x->values[7]);
}

GC_TEST(passes_addresses_in_a_struct, KERNEL(shift))
{
    gc_buffer *x = gc_input(gc_f32, 4), *y = gc_output(gc_f32, 4);
    struct {
        uint64_t x, y;
        float offset;
    } parameters = {gc_address(x), gc_address(y), 10};
    gc_launch(shift, gc_grid(1), gc_block(4), gc_bytes(parameters));
    for (int i = 0; i < 4; i++)
        y->expected[i] = x->values[i] + 10;
    gc_check(y);
}

GC_TEST(compares_with_another_kernel, KERNEL(scale), GC_PARAM(int, n, 0, 300, 400000))
{
    gc_buffer *x = gc_input(gc_f32, n), *y = gc_output(gc_f32, n), *other = gc_output(gc_f32, n);
    gc_launch(scale, gc_grid(1), gc_block(64), x, y, n);
    gc_launch(scale, gc_grid(1), gc_block(1), x, other, n);
    gc_check(y, .against = other);
}

GC_TEST(accepts_nan_when_asked, KERNEL(store))
{
    gc_buffer *y = gc_output(gc_f32, 2);
    gc_launch(store, gc_grid(1), gc_block(1), y, 0, NAN);
    gc_launch(store, gc_grid(1), gc_block(1), y, 1, -INFINITY);
    y->expected[0] = NAN;
    y->expected[1] = -INFINITY;
    gc_check(y, .equal_nan = true);
}

GC_TEST(draws_within_bounds)
{
    gc_buffer *x = gc_random(gc_input(gc_i8, 1000), -2, 2);
    int seen[4] = {0};
    for (int i = 0; i < 1000; i++) {
        gc_assert(x->values[i] >= -2 && x->values[i] < 2);
        seen[(int)x->values[i] + 2]++;
    }
    gc_assert(seen[0] > 150 && seen[1] > 150 && seen[2] > 150 && seen[3] > 150);
}

GC_TEST(runs_on_its_architecture, GC_ARCHITECTURE("cpu", "sm_50+"))
{
    gc_assert(gc_device_is("cpu") != gc_device_is("cuda"));
}

/* Neither of these kernels exists, and neither is looked for. */
GC_TEST(needs_an_architecture, KERNEL(for_amd), GC_ARCHITECTURE("gfx942", "sm_35"))
{
    gc_fail("it ran");
}

GC_TEST(needs_devices, KERNEL(for_many), GC_DEVICES(64))
{
    gc_fail("it ran");
}

GC_TEST(skips_itself)
{
    gc_skip("not on day %d", 7);
}
