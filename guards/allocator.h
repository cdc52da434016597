/* Allocating and freeing. Any thread may call these. */
#pragma once

#include "guards/driver.h"

/* When an allocation or a release takes effect: in the order of a stream, or else at once. */
struct stream_order {
    bool in_stream;
    void *stream;
    void *pool; /* that the program has named, or NULL */
};

/* These return false if the call should go to the real driver. */
bool allocator_allocate(device_address *address, size_t size, struct stream_order order);
bool allocator_release(device_address address, struct stream_order order, cuda_result *result);
