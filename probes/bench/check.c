/* Holds the device's first steps against the host's, element by element. */
#include <math.h>

#include "probes/bench/reference.h"
#include "probes/bench/trainer.h"
#include "util/clock.h"

/* FP32 stays a hundred times inside these; FP16 or a dropped term does not. */
static const double loss_tolerance = 1e-4;     /* of the loss */
static const double gradient_tolerance = 1e-3; /* of the tensor's largest gradient */
static const double update_tolerance = 1e-2;   /* of the learning rate */

static bool loss_check(struct trainer *trainer, struct reference *reference, uint32_t step)
{
    autofree float *losses = rig_fetch(trainer->rig, trainer->losses);
    if (!losses)
        return false;
    double wanted = reference_backpropagate(reference, step);
    return fabs(losses[step] - wanted) <= loss_tolerance * wanted ||
           rig_reject(trainer->rig, "the losses", step, losses[step], wanted);
}

/* Returns the device's values if they agree. */
static float *agreeing(struct trainer *trainer, const char *kind, uint32_t index,
                       const struct compute_buffer *buffer, const double *wanted, double tolerance)
{
    autofree float *got = rig_fetch(trainer->rig, buffer);
    for (size_t i = 0; got && i < buffer->size / sizeof *got; i++)
        if (!(fabs(got[i] - wanted[i]) <= tolerance)) {
            autofree char *what =
                xasprintf("step %u, layer %u, %s of the %s", trainer->steps,
                          index / LAYER_TENSORS + 1, kind, model_tensor_role(index));
            rig_reject(trainer->rig, what, i, got[i], wanted[i]);
            return NULL;
        }
    return steal(got);
}

static bool tensor_check(struct trainer *trainer, struct reference *reference, uint32_t index,
                         uint32_t step)
{
    const struct device_tensor *tensor = &trainer->tensors[index];
    const struct reference_tensor *wanted = &reference->tensors[index];
    double largest = 0;
    for (size_t i = 0; i < wanted->length; i++)
        if (fabs(wanted->gradients[i]) > largest)
            largest = fabs(wanted->gradients[i]);
    autofree float *gradients = agreeing(trainer, "gradient", index, tensor->gradients,
                                         wanted->gradients, gradient_tolerance * largest);
    if (!gradients)
        return false;
    /*
     * AdamW divides a gradient by its own size, which would turn rounding near zero into a whole
     * step. So the host updates from the gradients that it has just accepted.
     */
    for (size_t i = 0; i < wanted->length; i++)
        wanted->gradients[i] = gradients[i];
    reference_update(reference, index, step);
    autofree float *values = agreeing(trainer, "update", index, tensor->values, wanted->values,
                                      update_tolerance * model_learning_rate(trainer->preset));
    return values;
}

bool trainer_check_first_steps(struct trainer *trainer, double *first_done)
{
    cleanup(reference_freep) struct reference *reference = NULL;
    for (uint32_t step = 0; step < CHECKED_STEPS; step++) {
        /* The last one checks the single-tensor kernel, which is timed too. */
        bool queued = step + 1 < CHECKED_STEPS
                          ? trainer_step(trainer)
                          : trainer_step_with(trainer, OPTIMISER_SINGLE_TENSOR);
        if (!queued || !rig_finish(trainer->rig))
            return false;
        if (step == 0) {
            *first_done = clock_now();
            reference = reference_new(trainer->preset);
        }
        if (!loss_check(trainer, reference, step))
            return false;
        for (uint32_t index = model_tensors(trainer->preset); index--;)
            if (!tensor_check(trainer, reference, index, step))
                return false;
    }
    return true;
}

bool trainer_check_repeatable(struct trainer *trainer)
{
    autofree float *before = rig_fetch(trainer->rig, trainer->losses);
    bool queued = before && trainer_rewind(trainer);
    while (queued && trainer->steps < CHECKED_STEPS)
        queued = trainer_step(trainer);
    autofree float *after = queued ? rig_fetch(trainer->rig, trainer->losses) : NULL;
    /* No kernel's result depends on the order in which its groups run, so every bit repeats. */
    for (size_t step = 0; after && step < CHECKED_STEPS; step++)
        if (after[step] != before[step])
            return rig_reject(trainer->rig, "the first losses, repeated after the timed steps",
                              step, after[step], before[step]);
    return after;
}
