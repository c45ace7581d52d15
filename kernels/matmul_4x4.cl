/* Many small work-items: for any GPU, and for small products. */
#define TILE_ROWS 64
#define TILE_COLUMNS 64
#define ITEM_ROWS 4
#define ITEM_COLUMNS 4
#define STAGE_DEPTH 16
#include "matmul_tiled.clh"
