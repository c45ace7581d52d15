/* The model on the host, in double precision: what a device's first steps are held against. */
#pragma once

#include "probes/bench/model.h"

struct reference_tensor {
    uint32_t length;
    double *values, *gradients, *means, *variances;
};

struct reference {
    const struct preset *preset;
    struct reference_tensor tensors[MAX_TENSORS];
};

NEVER_NULL struct reference *reference_new(const struct preset *preset);
void reference_free(struct reference *reference);
DEFINE_CLEANUP(struct reference, reference_free);

/* Sets every gradient for one of the checked steps, counted from 0, and returns its loss. */
double reference_backpropagate(struct reference *reference, uint32_t step);
/* That step's AdamW update of one tensor, from its gradients. */
void reference_update(struct reference *reference, uint32_t tensor, uint32_t step);
