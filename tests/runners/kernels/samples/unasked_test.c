#include <gridci.h>

#define WRITES_ONE(name)                                                                           \
    GC_TEST(name, GC_KERNEL(kernel, "unasked.cu", #name))                                          \
    {                                                                                              \
        gc_buffer *y = gc_zeros(gc_i32, 4);                                                        \
        gc_launch(kernel, gc_grid(1), gc_block(1), y);                                             \
        gc_assert(y->values[0] == 1);                                                              \
    }

WRITES_ONE(headers)
WRITES_ONE(macros)
WRITES_ONE(built_ins)
WRITES_ONE(beside_host_code)
