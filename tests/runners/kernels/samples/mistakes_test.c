/* Wrong uses of gridci.h: every case here fails. */
#include <gridci.h>

#define KERNEL(name) GC_KERNEL(name, "basic.cu")
#define ONE gc_grid(1), gc_block(1)

GC_TEST(checks_nothing)
{
}

GC_TEST(asserts)
{
    gc_assert(1 + 1 == 3);
}

GC_TEST(too_few_arguments, KERNEL(store))
{
    gc_launch(store, ONE, gc_output(gc_f32, 1), 0);
}

GC_TEST(wrong_buffer_type, KERNEL(store))
{
    gc_launch(store, ONE, gc_output(gc_f16, 2), 0, 1);
}

GC_TEST(fraction_for_an_int, KERNEL(store))
{
    gc_launch(store, ONE, gc_output(gc_f32, 1), 0.5, 1);
}

GC_TEST(too_wide_for_an_int, KERNEL(store))
{
    gc_launch(store, ONE, gc_output(gc_f32, 1), 1LL << 32, 1);
}

GC_TEST(host_pointer, KERNEL(store))
{
    float host;
    gc_launch(store, ONE, (void *)&host, 0, 1);
}

GC_TEST(wrong_struct, KERNEL(shift))
{
    double small = 0;
    gc_launch(shift, ONE, gc_bytes(small));
}

GC_TEST(empty_grid, KERNEL(count))
{
    gc_launch(count, gc_grid(0), gc_block(1), gc_zeros(gc_i32, 1));
}

GC_TEST(no_block, KERNEL(count))
{
    gc_launch(count, gc_grid(1), gc_zeros(gc_i32, 1));
}

GC_TEST(huge_block, KERNEL(count))
{
    gc_launch(count, gc_grid(1), gc_block(1025), gc_zeros(gc_i32, 1));
}

GC_TEST(undeclared_device, KERNEL(count))
{
    gc_launch(count, ONE, gc_device(1), gc_zeros(gc_i32, 1));
}

GC_TEST(never_waits, KERNEL(count))
{
    gc_queue(count, ONE, gc_zeros(gc_i32, 1));
    gc_assert(true);
}

GC_TEST(expects_nothing)
{
    gc_buffer *y = gc_inout(gc_f32, 2, 2);
    y->expected[0] = y->expected[1] = 0;
    gc_check(y);
}

GC_TEST(checks_an_input)
{
    gc_buffer *x = gc_input(gc_f32, 1);
    gc_check(x);
}

GC_TEST(negative_size)
{
    gc_input(gc_f32, -4);
}

GC_TEST(beyond_all_memory)
{
    gc_input(gc_f32, 1 << 30, 1 << 30);
}

GC_TEST(measures_without_a_benchmark)
{
    gc_measure(.bytes = 1);
}

GC_TEST(compares_with_itself)
{
    gc_buffer *y = gc_zeros(gc_f32, 1);
    gc_check(y, .against = y);
}

GC_TEST(transposed_reference)
{
    gc_buffer *y = gc_zeros(gc_f32, 2, 3);
    gc_check(y, .against = gc_zeros(gc_f32, 3, 2));
}

GC_TEST(unwritten_reference)
{
    gc_buffer *y = gc_output(gc_u8, 4);
    gc_check(y, .against = gc_output(gc_u8, 4));
}
