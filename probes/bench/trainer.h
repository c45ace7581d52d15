/* The model on the device. A step is recorded once; it allocates nothing and never waits. */
#pragma once

#include "probes/bench/matmul.h"
#include "probes/bench/model.h"

enum {
    MAX_STEPS = 4096
};

enum optimiser {
    OPTIMISER_FOREACH,       /* one launch, through a table of addresses */
    OPTIMISER_SINGLE_TENSOR, /* one launch for each tensor */
};

struct device_tensor {
    struct compute_buffer *values, *gradients, *means, *variances;
};

struct device_layer {
    struct compute_buffer *in, *moments, *normed;
    struct compute_buffer *up;     /* after GELU; in the classifier, the logits */
    struct compute_buffer *slopes; /* of GELU; NULL in the classifier */
};

struct trainer {
    struct rig *rig;
    const struct preset *preset;
    enum optimiser optimiser;
    struct matmul matmul;
    struct device_tensor tensors[MAX_TENSORS];
    struct device_layer layers[MAX_LAYERS];
    struct compute_buffer *stream_gradient, *normed_gradient, *up_gradient;
    struct compute_buffer *progress, *labels, *row_losses, *losses, *chunks;
    struct compute_recording *step;
    uint32_t steps; /* queued so far, at most MAX_STEPS */
};

/* Allocates and seeds the model, chooses the matrix kernels and records a step. */
bool trainer_open(struct trainer *trainer, struct rig *rig, const struct preset *preset,
                  enum optimiser optimiser);
/* Puts the model back as it was before the first step. */
bool trainer_rewind(struct trainer *trainer);
/* Queues the recorded step. */
bool trainer_step(struct trainer *trainer);
/* Queues a step launch by launch, with either optimiser. */
bool trainer_step_with(struct trainer *trainer, enum optimiser optimiser);
/* Queues only the update, from the gradients that are there. */
bool trainer_update(const struct trainer *trainer, enum optimiser optimiser);

/*
 * Takes the first CHECKED_STEPS steps, and holds each one's loss, gradients and new parameters
 * against the host's. `first_done` is the clock's time at the end of the first.
 */
bool trainer_check_first_steps(struct trainer *trainer, double *first_done);
/* Takes them again from the seed, and expects the same losses: the device is still right. */
bool trainer_check_repeatable(struct trainer *trainer);
