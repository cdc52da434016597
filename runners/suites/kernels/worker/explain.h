/*
 * Explaining a fault. A GPU reports only that some address was illegal, and the context is then
 * poisoned. So a second process reruns the case with a wide canary after each buffer, which shows a
 * write. If there is none, it restores the fences one by one until a read hits one.
 */
#pragma once

#include "runners/suites/kernels/worker/session.h"

/* In the worker whose case has faulted: puts what can be found out into the session's message. */
void explain_fault(const struct value *request);

/* In the second process, in place of running the batch that faulted. It ends the process. */
_Noreturn void explain_batch(const struct batch *batch);
