// The sum of each row of x, by a work-group whose size is a power of two.
__kernel void row_sums(__global const T *x, __global T *sums, int columns, __local T *partial)
{
    int own = get_local_id(0), size = get_local_size(0);
    x += get_group_id(0) * columns;

    partial[own] = 0;
    for (int i = own; i < columns; i += size)
        partial[own] += x[i];
    for (int distance = size / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < distance)
            partial[own] += partial[own + distance];
    }
    if (own == 0)
        sums[get_group_id(0)] = partial[0];
}
