/* Kernels that leave their buffers, in ways that a plain test would not notice. */
#include <gridci.h>

#define KERNEL(name) GC_KERNEL(name, "basic.cu")
#define ONE gc_grid(1), gc_block(1)

/* 16 floats end at the fence; 15 leave a gap of one. */
GC_TEST(stores, KERNEL(store), GC_PARAM(int, n, 15, 16), GC_PARAM(int, at, -1, 14, 15, 16))
{
    gc_buffer *y = gc_zeros(gc_f32, n);
    gc_launch(store, ONE, y, at, 1);
    gc_assert(true);
}

GC_TEST(loads, KERNEL(load), GC_PARAM(int, n, 15, 16))
{
    gc_buffer *x = gc_input(gc_f32, n), *y = gc_output(gc_f32, 1);
    gc_launch(load, ONE, x, n, y);
    y->expected[0] = 0;
    gc_check(y, .atol = 10);
}

GC_TEST(copies_a_canary, KERNEL(copy_bytes))
{
    gc_buffer *from = gc_input(gc_u8, 5), *to = gc_output(gc_u8, 5);
    gc_launch(copy_bytes, ONE, from, to, 7);
    gc_check(to, .against = from);
}

GC_TEST(changes_an_input, KERNEL(store))
{
    gc_buffer *x = gc_input(gc_f32, 3, 4);
    gc_launch(store, ONE, x, 6, 5);
    gc_assert(true);
}

GC_TEST(leaves_some_unwritten, KERNEL(copy_bytes))
{
    gc_buffer *from = gc_input(gc_i32, 10), *to = gc_output(gc_i32, 10);
    gc_launch(copy_bytes, ONE, from, to, 7 * 4);
    gc_check(to, .against = from);
}
