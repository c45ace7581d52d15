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
    /* An operand whose memory runs along the depth is loaded four steps at a time. */
    const uint steps = a_transposed ? 2 : 4;
    _Pragma("nounroll") for (uint left = slice_depth / steps; left; left--) {
        float4 down, even, odd;
        if (!a_transposed)
            down = *(global const float4 *)(a + a_next);
        if (b_transposed) {
            even = *(global const float4 *)(b + b_next);
            odd = *(global const float4 *)(b + b_next + depth);
        }
        UNROLL for (uint k = 0; k < 4; k++)
            if (k < steps)
                lanes_multiply(sums, a_transposed ? a[a_next + k * rows] : ELEMENT(down, k),
                           b_transposed ? (vec)(ELEMENT(even, k), ELEMENT(odd, k))
                                        : *(global const vec *)(b + b_next + k * columns));
        a_next += steps * (a_transposed ? rows : 1);
        b_next += steps * (b_transposed ? 1 : columns);
    }
    UNROLL for (uint row = 0; row < LANES; row++)
        epilogue_store(sums[row], (first_row + row) * (columns / 2) + column, column, epilogue, out,
                       bias, extra);
}

MATMUL_KERNELS(__attribute__((reqd_work_group_size(8 * LANES, 1, 1),
                              intel_reqd_sub_group_size(LANES))),
               2)
