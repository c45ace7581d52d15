/* Matrix products, by whichever of the device's kernel variants is fastest at each shape. */
#pragma once

#include "probes/bench/rig.h"

/* Which operand is stored transposed, as in BLAS. */
enum layout {
    LAYOUT_NN,
    LAYOUT_NT,
    LAYOUT_TN,
    LAYOUT_COUNT,
};

/* Sizes are multiples of 128. */
struct shape {
    enum layout layout;
    uint32_t rows, columns, depth;
};

/* `out` is none of the others. An epilogue that does not use `bias` or `extra` takes NULL. */
struct product {
    struct shape shape;
    const struct compute_buffer *a, *b, *out, *bias, *extra;
    uint32_t epilogue;
};

struct matmul_variant {
    const char *file;
    uint32_t tile_rows, tile_columns, group_size;
    uint32_t subgroup_size; /* that it needs, or 0 */
    bool many_registers;    /* an Intel GPU should halve its threads to double their registers */
};

enum {
    MATMUL_VARIANTS = 5,
    MAX_PLANS = 16,
};
extern const struct matmul_variant matmul_variants[MATMUL_VARIANTS];

struct matmul_plan {
    struct shape shape;
    size_t variant;
    uint32_t slices; /* into which the depth is cut, to give a wide device enough groups */
};

struct matmul {
    struct rig *rig;
    struct compute_kernel *kernels[MATMUL_VARIANTS][LAYOUT_COUNT]; /* NULL where not built */
    struct compute_buffer *slices;
    struct matmul_plan plans[MAX_PLANS];
    size_t plan_count;
    bool tuned;
};

/*
 * Untuned, it builds only the one variant that suits the device's class at small sizes.
 * `slice_floats` is the room for the partial results of a product that is cut into slices.
 */
bool matmul_open(struct matmul *matmul, struct rig *rig, bool tuned, size_t slice_floats);
bool matmul_variant_fits(const struct matmul_variant *variant, const struct device_info *info);
bool matmul_build(struct matmul *matmul, size_t variant);

/* Queues a product. The first of each shape times the candidates, so it must not be recorded. */
bool matmul_queue(struct matmul *matmul, const struct product *product);
bool matmul_queue_as(const struct matmul *matmul, const struct product *product, size_t variant,
                     uint32_t slices);
/* An array of lines such as "nn 256x1024x256: matmul_8x4, 2 slices". */
NEVER_NULL cJSON *matmul_describe(const struct matmul *matmul);
