/* For GPUs with about 64 registers a lane, such as Intel's at SIMD16. */
#define TILE_ROWS 128
#define TILE_COLUMNS 64
#define ITEM_ROWS 8
#define ITEM_COLUMNS 4
#define STAGE_DEPTH 16
#include "matmul_tiled.clh"
