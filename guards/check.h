/* Where a program waits for the device, the blocks that it has not freed are checked. */
#pragma once

#include "guards/driver.h"

/* The functions that take a result report it if it is a fault, and return it. */
cuda_result check_fault(cuda_result result);

/*
 * The last block's serial number. Take it before waiting for a context, and pass it to check_live.
 */
uint64_t check_mark(void);

/* For the current context. After a wait for less than all of its work, `last_serial` is 0. */
cuda_result check_live(uint64_t last_serial, cuda_result waited);

/* After a wait for one stream: reports what the checks of blocks freed in it have found. */
cuda_result check_stream(cuda_result waited);

/* Waits for each context and checks it, now or at exit. check_at_exit needs the lock. */
void check_all(void);
void check_at_exit(void);
