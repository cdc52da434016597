#include <gridci.h>

struct shape {
    int m, n, k;
};

GC_TEST(multiplies, GC_KERNEL(matmul, "../src/matmul.cu", "matmul<T, TILE>"), GC_TYPE(T, DTYPE),
        GC_DEFINE(TILE, 16, 32),
        GC_PARAM(struct shape, shape, {1, 1, 1}, {64, 64, 64}, {33, 70, 129}))
{
    int m = shape.m, n = shape.n, k = shape.k;
    gc_buffer *a = gc_input(T, m, k), *b = gc_input(T, k, n);
    gc_buffer *c = gc_output(T, m, n);

    gc_launch(matmul, gc_grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE), gc_block(TILE, TILE),
              a, b, c, m, n, k);

    for (int row = 0; row < m; row++) {
        for (int column = 0; column < n; column++) {
            double sum = 0;
            for (int i = 0; i < k; i++)
                sum += a->values[row * k + i] * b->values[i * n + column];
            c->expected[row * n + column] = sum;
        }
    }
    gc_check(c, .atol = 1e-4);
}
