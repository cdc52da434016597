#include <gridci.h>

GC_TEST(uses_the_libraries, GC_KERNEL(from_c, "ordinary.cu", "from_c<float>"),
        GC_KERNEL(from_cxx, "ordinary.cu", "from_cxx<float>"))
{
    gc_buffer *c = gc_output(gc_f32, 1), *cxx = gc_output(gc_f32, 1);
    gc_launch(from_c, gc_grid(1), gc_block(32), c);
    gc_launch(from_cxx, gc_grid(1), gc_block(1), cxx);
    gc_assert(c->values[0] == 258 && cxx->values[0] == -2);
}
