// One kernel serves all the cases, as each more would cost a second to compile.
__kernel void shift(__global const T *x, __local T *tile, __global T *y, T offset, int displace)
{
    int own = get_local_id(0);
    tile[own] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[(int)get_global_id(0) + displace] = tile[own] + offset;
}
