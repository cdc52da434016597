#include <gridci.h>

enum { ROWS = 5, GROUP = 64 };

GC_TEST(sums_rows, GC_KERNEL(row_sums, "../../src/row_sums.cl"), GC_TYPE(T, gc_f32),
        GC_PARAM(int, columns, 1, 63, 1000))
{
    gc_buffer *x = gc_input(T, ROWS, columns), *sums = gc_output(T, ROWS);

    gc_launch(row_sums, gc_grid(ROWS), gc_block(GROUP), gc_shared(GROUP * gc_size_of(T)), x, sums,
              columns);

    for (int row = 0; row < ROWS; row++) {
        sums->expected[row] = 0;
        for (int i = 0; i < columns; i++)
            sums->expected[row] += x->values[row * columns + i];
    }
    gc_check(sums, .atol = 1e-4);
}
