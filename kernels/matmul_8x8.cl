/* For GPUs with 128 registers a lane or more. */
#define TILE_ROWS 128
#define TILE_COLUMNS 64
#define ITEM_ROWS 8
#define ITEM_COLUMNS 8
#define STAGE_DEPTH 16
#include "matmul_tiled.clh"
