#include <gridci.h>

enum { SIDE = 40 };

GC_TEST(multiplies, GC_KERNEL(matmul, "tuned.cu", "matmul<ROWS, DEPTH>"),
        GC_DEFINE(ROWS, 1, 2, 3, 4, 5, 6, 7, 8),
        GC_DEFINE(DEPTH, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16))
{
    gc_buffer *a = gc_input(gc_f32, SIDE, SIDE), *b = gc_input(gc_f32, SIDE, SIDE);
    gc_buffer *c = gc_output(gc_f32, SIDE, SIDE);
    gc_launch(matmul, gc_grid(3, 3), gc_block(16, 16), a, b, c, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) {
        c->expected[i] = 0;
        for (int k = 0; k < SIDE; k++)
            c->expected[i] += a->values[i / SIDE * SIDE + k] * b->values[k * SIDE + i % SIDE];
    }
    gc_check(c);
}
