// sum = a + b, with the loads, the addition and the store in inline PTX.
__global__ void add(const float *a, const float *b, float *sum, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        asm volatile(R"({
            .reg .f32 x, y;
            ld.global.nc.f32 x, [%1];
            ld.global.nc.f32 y, [%2];
            add.rn.f32 x, x, y;
            st.global.f32 [%0], x;
        })" ::"l"(sum + i),
                     "l"(a + i), "l"(b + i)
                     : "memory");
}
