/*
 * The benchmark's model: residual blocks of layer norm, linear, GELU and linear, then a layer norm
 * and a linear classifier under cross-entropy. benchmarks/training has the same in PyTorch.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "kernels/train_shared.clh"
#include "util/mem.h"

/* Batch, width and classes are multiples of 128, the largest tile. */
struct preset {
    const char *name;
    uint32_t batch, width, classes, blocks;
    uint32_t distinct;     /* samples in a checked step's batch */
    uint32_t measured_mib; /* the buffer of the bandwidth and transfer figures */
    bool tuned;            /* worth the time that choosing among matrix kernels takes */
};

enum preset_size {
    PRESET_TINY,
    PRESET_SMALL,
    PRESET_MEDIUM,
    PRESET_LARGE,
    PRESET_COUNT,
};

extern const struct preset presets[PRESET_COUNT];

/* NULL for an unknown name. */
const struct preset *preset_named(const char *name);

/* Layer L's tensors start at L * LAYER_TENSORS. The classifier, the last layer, has only four. */
enum tensor_role {
    NORM_GAIN,
    NORM_SHIFT,
    UP_WEIGHT, /* [inputs][outputs], as all weights are */
    UP_BIAS,
    DOWN_WEIGHT,
    DOWN_BIAS,
    LAYER_TENSORS,
};

enum {
    MAX_LAYERS = 5,
    MAX_TENSORS = MAX_LAYERS * LAYER_TENSORS,
};

static inline uint32_t model_hidden(const struct preset *preset)
{
    return 4 * preset->width;
}

/* The outputs of a layer's first linear map. */
static inline uint32_t model_up_width(const struct preset *preset, uint32_t layer)
{
    return layer < preset->blocks ? model_hidden(preset) : preset->classes;
}

static inline uint32_t model_tensors(const struct preset *preset)
{
    return preset->blocks * LAYER_TENSORS + DOWN_WEIGHT;
}

static inline float model_learning_rate(const struct preset *preset)
{
    return 0.128f / (float)preset->width;
}

uint32_t model_tensor_length(const struct preset *preset, uint32_t tensor);
const char *model_tensor_role(uint32_t tensor);
/* The seeded values with which a tensor starts. */
NEVER_NULL float *model_initial_values(const struct preset *preset, uint32_t tensor);
size_t model_parameters(const struct preset *preset);
/* Floating-point operations of a step's matrix products. */
double model_step_operations(const struct preset *preset);
/* An upper estimate of the device memory that training takes. */
size_t model_device_bytes(const struct preset *preset);
