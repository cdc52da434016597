#include <gridci.h>

static void attend(const double *query, const double *keys, const double *values, double *out,
                   int length, int width)
{
    double weights[length], total = 0;
    for (int j = 0; j < length; j++) {
        double score = 0;
        for (int d = 0; d < width; d++)
            score += query[d] * keys[j * width + d];
        total += weights[j] = exp(score / sqrt(width));
    }
    for (int d = 0; d < width; d++)
        out[d] = 0;
    for (int j = 0; j < length; j++)
        for (int d = 0; d < width; d++)
            out[d] += weights[j] / total * values[j * width + d];
}

GC_TEST(attends, GC_KERNEL(attention, "../../src/attention.cu", "attention<D>"), GC_DEFINE(D, 64))
{
    int batch = 2, heads = gc_device_is("cpu") ? 2 : 8, length = gc_device_is("cpu") ? 100 : 512;
    /* With smaller scores every row would be near the mean, which is within the tolerance of 0. */
    gc_buffer *q = gc_random(gc_input(gc_f16, batch, heads, length, D), -3, 3);
    gc_buffer *k = gc_random(gc_input(gc_f16, batch, heads, length, D), -3, 3);
    gc_buffer *v = gc_random(gc_input(gc_f16, batch, heads, length, D), -3, 3);
    gc_buffer *out = gc_output(gc_f16, batch, heads, length, D);

    gc_launch(attention, gc_grid((length + 63) / 64, batch * heads), gc_block(64), q, k, v, out,
              length);

    for (int row = 0; row < batch * heads * length; row++) {
        int head = row / length * length * D;
        attend(&q->values[row * D], &k->values[head], &v->values[head], &out->expected[row * D],
               length, D);
    }
    gc_check(out, .atol = 5e-2, .rtol = 2e-2);
}
