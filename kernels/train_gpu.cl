/* The training kernels for GPUs. probes/bench/rig.c repeats this geometry. */
typedef float4 vec;
#define ROW_LANES 32
#define GROUP_ROWS 8
#define COLUMN_LANES 8

typedef float peak_vec;
#define PEAK_CHAINS 16

#include "train.clh"
