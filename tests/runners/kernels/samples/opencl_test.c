#include <gridci.h>

#define SHIFT GC_KERNEL(shift, "opencl.cl"), GC_TYPE(T, gc_f32)
#define SHAPE gc_grid(3), gc_block(8), gc_shared(8 * sizeof(float))

static void check_shifted(const gc_buffer *x, gc_buffer *y, double offset)
{
    for (size_t i = 0; i < x->count; i++)
        y->expected[i] = x->values[i] + offset;
    gc_check(y);
}

GC_TEST(shifts, SHIFT, GC_PARAM(int, displace, -1, 0, 1))
{
    gc_buffer *x = gc_input(T, 24), *y = gc_output(T, 24);
    gc_launch(shift, SHAPE, x, y, 5, displace);
    check_shifted(x, y, 5);
}

GC_TEST(wrong_type, SHIFT)
{
    gc_launch(shift, SHAPE, gc_input(gc_i16, 24), gc_output(T, 24), 5, 0);
}

GC_TEST(on_two_devices, SHIFT, GC_DEVICES(2))
{
    gc_buffer *x = gc_input(T, 24), *y = gc_output(T, 24);
    gc_buffer *other_x = gc_input(T, 24), *other_y = gc_output(T, 24);
    gc_queue(shift, SHAPE, x, y, 1, 0);
    gc_queue(shift, SHAPE, gc_device(1), gc_stream(2), other_x, other_y, 2, 0);
    gc_wait();
    check_shifted(x, y, 1);
    check_shifted(other_x, other_y, 2);
}

GC_TEST(timed, SHIFT, GC_BENCHMARK())
{
    gc_buffer *x = gc_input(T, 24), *y = gc_output(T, 24);
    gc_launch(shift, SHAPE, x, y, 5, 0);
    check_shifted(x, y, 5);
}

GC_TEST(in_cuda_c, GC_KERNEL(scale, "scale.cu"))
{
}
