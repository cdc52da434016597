#include <gridci.h>

enum { ROWS = 7 };

static void expect_softmax(const double *x, double *y, int columns)
{
    double total = 0;
    for (int i = 0; i < columns; i++)
        total += exp(x[i]);
    for (int i = 0; i < columns; i++)
        y[i] = exp(x[i]) / total;
}

/* At a scale of 200, a kernel that did not take off the largest value would overflow. */
GC_TEST(normalises_rows, GC_KERNEL(softmax, "../src/softmax.cu", "softmax<T>"), GC_TYPE(T, DTYPE),
        GC_PARAM(int, columns, 1, 100, 1000), GC_PARAM(double, scale, 1, 200))
{
    gc_buffer *x = gc_random(gc_input(T, ROWS, columns), -scale, scale);
    gc_buffer *y = gc_output(T, ROWS, columns);

    gc_launch(softmax, gc_grid(ROWS), gc_block(128), gc_shared(columns * sizeof(float)), x, y,
              columns);

    for (int start = 0; start < ROWS * columns; start += columns)
        expect_softmax(&x->values[start], &y->expected[start], columns);
    gc_check(y, .atol = 1e-6);
}
