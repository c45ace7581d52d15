/*
 * For GPUs with sub-groups of 16, as all of Intel's have. A sub-group makes 16 by 32 results: each
 * lane loads one row of a and two columns of b, and a's values reach the other lanes by broadcast,
 * which costs an Intel GPU neither local memory nor a barrier. Eight sub-groups share a 64 by 64
 * tile, and with it the cache.
 */
#pragma OPENCL EXTENSION cl_intel_subgroups : enable
typedef float2 vec;
#include "matmul.clh"

#define LANES 16

/* Four steps along the depth of one line. `deep`: memory runs along the depth. */
INLINE float4 line_fetch(global const float *from, uint start, bool deep, uint stride)
{
    if (deep)
        return *(global const float4 *)(from + start);
    return (float4)(from[start], from[start + stride], from[start + 2 * stride],
                    from[start + 3 * stride]);
}

INLINE void lanes_multiply(vec sums[LANES], float down, vec across)
{
    UNROLL for (uint row = 0; row < LANES; row++)
        sums[row] += sub_group_broadcast(down, row) * across;
}

INLINE void multiply(MATMUL_PARAMETERS, bool a_transposed, bool b_transposed, local vec *unused)
{
    uint lane = get_sub_group_local_id(), team = get_sub_group_id();
    uint first_row = get_group_id(1) * 64 + team / 2 * LANES;
    uint column = get_group_id(0) * 32 + team % 2 * LANES + lane; /* counts pairs */
    uint a_next = (first_row + lane) * (a_transposed ? 1 : depth);
    uint b_next = 2 * column * (b_transposed ? depth : 1);

    vec sums[LANES];
    UNROLL for (uint row = 0; row < LANES; row++)
        sums[row] = 0.0f;
    _Pragma("nounroll") for (uint left = slice_depth / 4; left; left--) {
        float4 down = line_fetch(a, a_next, !a_transposed, rows);
        float4 even = line_fetch(b, b_next, b_transposed, columns);
        float4 odd = line_fetch(b, b_next + (b_transposed ? depth : 1), b_transposed, columns);
        lanes_multiply(sums, down.x, (vec)(even.x, odd.x));
        lanes_multiply(sums, down.y, (vec)(even.y, odd.y));
        lanes_multiply(sums, down.z, (vec)(even.z, odd.z));
        lanes_multiply(sums, down.w, (vec)(even.w, odd.w));
        a_next += 4 * (a_transposed ? rows : 1);
        b_next += 4 * (b_transposed ? 1 : columns);
    }
    UNROLL for (uint row = 0; row < LANES; row++)
        epilogue_store(sums[row], (first_row + row) * (columns / 2) + column, column, epilogue, out,
                       bias, extra);
}

MATMUL_KERNELS(__attribute__((reqd_work_group_size(8 * LANES, 1, 1),
                              intel_reqd_sub_group_size(LANES))),
               2)
