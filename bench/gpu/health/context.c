/* The floor for any check: a process that only opens a context. */
#include <cuda.h>

int main(void)
{
    CUcontext context;
    return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context);
}
