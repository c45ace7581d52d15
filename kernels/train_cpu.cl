/* The training kernels for CPUs, where a group is one work-item with wide vectors. */
typedef float16 vec;
#define ROW_LANES 1
#define GROUP_ROWS 1
#define COLUMN_LANES 1

#ifdef __AVX512F__
typedef float16 peak_vec;
#else
typedef float8 peak_vec;
#endif
#define PEAK_CHAINS 12

#include "train.clh"
