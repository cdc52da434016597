#include <gridci.h>

enum { N = 256 };

/* The receiver starts first, so it gets the data only if it really waits. */
static void hand_over(gc_kernel send, gc_kernel receive, int senders_device)
{
    gc_buffer *data = gc_input(gc_f32, N), *received = gc_output(gc_f32, N);
    gc_buffer *mailbox = gc_zeros(gc_f32, N), *flag = gc_zeros(gc_i32, 1);

    gc_queue(receive, gc_grid(1), gc_block(N), mailbox, flag, received);
    gc_queue(send, gc_grid(1), gc_block(N), gc_stream(1), gc_device(senders_device), data, mailbox,
             flag);
    gc_wait();

    gc_check(received, .against = data);
    gc_assert(flag->values[0] == 0);
}

GC_TEST(between_streams, GC_KERNEL(send, "../../src/signal.cu"),
        GC_KERNEL(receive, "../../src/signal.cu"))
{
    hand_over(send, receive, 0);
}

GC_TEST(between_devices, GC_KERNEL(send, "../../src/signal.cu"),
        GC_KERNEL(receive, "../../src/signal.cu"), GC_DEVICES(2))
{
    hand_over(send, receive, 1);
}
