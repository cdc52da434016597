/* In a traced rerun, waits for each kernel and checks the blocks that it was given. */
#pragma once

#include "guards/history.h"

enum { MOST_TRACED_BLOCKS = 16 };

struct trace {
    bool is_on;
    void *stream;
    char kernel[NAME_SIZE];
    device_address blocks[MOST_TRACED_BLOCKS];
    int count;
};

/* These bracket a launch. After a fault, the driver no longer reports a kernel's name. */
void trace_begin(struct trace *trace, void *function, void **arguments, void *stream);
cuda_result trace_end(const struct trace *trace, cuda_result launched);
