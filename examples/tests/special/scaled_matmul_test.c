#include <gridci.h>

GC_TEST(multiplies, GC_KERNEL(matmul, "../../src/scaled_matmul.cu", "scaled_matmul<T, M>"),
        GC_TYPE(T, gc_f16, gc_f8e4m3), GC_DEFINE(M, 1), GC_BENCHMARK("T=f16"))
{
    int n = gc_device_is("cpu") ? 256 : 8192, k = gc_device_is("cpu") ? 512 : 4096;
    double scale_a = 0.5, scale_b = 0.125;
    gc_buffer *a = gc_input(T, M, k), *b = gc_input(T, n, k);
    gc_buffer *c = gc_output(gc_f16, M, n);

    gc_launch(matmul, gc_grid(n / 4), gc_block(128), a, b, c, scale_a, scale_b, n, k);
    gc_measure(.bytes = (a->count + b->count) * gc_size_of(T), .flops = 2.0 * M * n * k);

    for (int row = 0; row < M; row++) {
        for (int column = 0; column < n; column++) {
            double sum = 0;
            for (int i = 0; i < k; i++)
                sum += a->values[row * k + i] * b->values[column * k + i];
            c->expected[row * n + column] = sum * scale_a * scale_b;
        }
    }
    gc_check(c, .atol = 1e-4);
}
