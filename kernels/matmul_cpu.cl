/*
 * For CPUs. One work-item makes 128 by 32 results. It packs a panel of b that fits the first-level
 * cache, and runs a block of vector registers down the rows.
 */
#ifdef __AVX512F__
typedef float16 vec;
#define BLOCK_ROWS 8
#else
typedef float8 vec;
#define BLOCK_ROWS 4
#endif
#include "matmul.clh"

#define TILE_ROWS 128
#define TILE_COLUMNS 32
#define PANEL_DEPTH 128
#define PANEL_COLUMNS (2 * vec_step(vec))

INLINE void panel_pack(local vec *panel, global const float *b, bool transposed, uint stride)
{
    if (!transposed) {
        for (size_t k = 0; k < PANEL_DEPTH; k++) {
            panel[2 * k] = ((global const vec *)(b + k * stride))[0];
            panel[2 * k + 1] = ((global const vec *)(b + k * stride))[1];
        }
        return;
    }
    /* Four by four at a time, so that both loads and stores are vectors. */
    for (size_t column = 0; column < PANEL_COLUMNS; column += 4)
        for (size_t k = 0; k < PANEL_DEPTH; k += 4) {
            global const float4 *from = (global const float4 *)(b + column * stride + k);
            float16 square =
                (float16)(from[0], from[stride / 4], from[stride / 4 * 2], from[stride / 4 * 3]);
            local float4 *to = (local float4 *)(panel + 2 * k) + column / 4;
            to[0] = square.s048c;
            to[PANEL_COLUMNS / 4] = square.s159d;
            to[PANEL_COLUMNS / 4 * 2] = square.s26ae;
            to[PANEL_COLUMNS / 4 * 3] = square.s37bf;
        }
}

INLINE void block_multiply(global vec *out, size_t out_stride, bool first, global const float *a,
                           size_t row_stride, size_t depth_stride, local const vec *panel)
{
    vec sums[BLOCK_ROWS][2];
    UNROLL for (uint row = 0; row < BLOCK_ROWS; row++)
        sums[row][0] = sums[row][1] = 0.0f;
    _Pragma("unroll 2") for (size_t k = 0; k < PANEL_DEPTH; k++)
        UNROLL for (uint row = 0; row < BLOCK_ROWS; row++) {
            float down = a[row * row_stride + k * depth_stride];
            sums[row][0] += down * panel[2 * k];
            sums[row][1] += down * panel[2 * k + 1];
        }
    UNROLL for (uint row = 0; row < BLOCK_ROWS; row++)
        UNROLL for (uint side = 0; side < 2; side++) {
            global vec *to = out + row * out_stride + side;
            *to = first ? sums[row][side] : sums[row][side] + *to;
        }
}

INLINE void multiply(MATMUL_PARAMETERS, bool a_transposed, bool b_transposed, local vec *panel)
{
    size_t first_row = get_group_id(1) * TILE_ROWS, first_column = get_group_id(0) * TILE_COLUMNS;
    size_t row_stride = a_transposed ? 1 : depth, depth_stride = a_transposed ? rows : 1;
    size_t out_stride = columns / vec_step(vec);

    for (size_t column = first_column; column < first_column + TILE_COLUMNS;
         column += PANEL_COLUMNS)
        for (size_t k = 0; k < slice_depth; k += PANEL_DEPTH) {
            panel_pack(panel, b + (b_transposed ? column * depth + k : k * columns + column),
                       b_transposed, b_transposed ? depth : columns);
            for (size_t row = first_row; row < first_row + TILE_ROWS; row += BLOCK_ROWS)
                block_multiply(out + row * out_stride + column / vec_step(vec), out_stride, k == 0,
                               a + row * row_stride + k * depth_stride, row_stride, depth_stride,
                               panel);
        }

    const uint across = TILE_COLUMNS / vec_step(vec);
    for (uint i = 0; epilogue != EPILOGUE_NONE && i < TILE_ROWS * across; i++) {
        uint column = first_column / vec_step(vec) + i % across;
        uint index = (first_row + i / across) * out_stride + column;
        epilogue_store(out[index], index, column, epilogue, out, bias, extra);
    }
}

MATMUL_KERNELS(__attribute__((reqd_work_group_size(1, 1, 1))), PANEL_DEPTH * PANEL_COLUMNS)
