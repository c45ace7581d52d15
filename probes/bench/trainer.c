#include "probes/bench/trainer.h"

/* These two mirror kernels/train.clh. */
struct progress {
    uint32_t step;
    float beta1_power, beta2_power;
};

struct chunk {
    void *values, *gradients, *means, *variances;
    uint32_t start, end;
};

enum {
    CHUNK_FLOATS = 4096
};

/* ---- Memory ---- */

static bool allocate(struct trainer *trainer, struct compute_buffer **buffer, enum memory_kind kind,
                     size_t floats)
{
    struct compute_device *device = trainer->rig->device;
    *buffer = device->backend->allocate(device, kind, floats * sizeof(float));
    return *buffer;
}

static bool allocate_rows(struct trainer *trainer, struct compute_buffer **buffer, size_t width)
{
    return allocate(trainer, buffer, MEMORY_DEVICE, trainer->preset->batch * width);
}

static bool tensor_create(struct trainer *trainer, uint32_t index)
{
    struct device_tensor *tensor = &trainer->tensors[index];
    enum memory_kind kind =
        trainer->optimiser == OPTIMISER_FOREACH ? MEMORY_DEVICE_ADDRESSABLE : MEMORY_DEVICE;
    size_t length = model_tensor_length(trainer->preset, index);
    return allocate(trainer, &tensor->values, kind, length) &&
           allocate(trainer, &tensor->gradients, kind, length) &&
           allocate(trainer, &tensor->means, kind, length) &&
           allocate(trainer, &tensor->variances, kind, length);
}

static bool tensor_seed(struct trainer *trainer, uint32_t index)
{
    const struct device_tensor *tensor = &trainer->tensors[index];
    size_t size = tensor->values->size;
    autofree float *values = model_initial_values(trainer->preset, index);
    autofree float *zeros = xcalloc(size, 1);
    return rig_write(trainer->rig, tensor->values, values, size) &&
           rig_write(trainer->rig, tensor->means, zeros, size) &&
           rig_write(trainer->rig, tensor->variances, zeros, size);
}

static bool layer_create(struct trainer *trainer, uint32_t index)
{
    const struct preset *preset = trainer->preset;
    struct device_layer *layer = &trainer->layers[index];
    return allocate_rows(trainer, &layer->in, preset->width) &&
           allocate_rows(trainer, &layer->moments, 2) &&
           allocate_rows(trainer, &layer->normed, preset->width) &&
           allocate_rows(trainer, &layer->up, model_up_width(preset, index)) &&
           (index == preset->blocks ||
            allocate_rows(trainer, &layer->slopes, model_hidden(preset)));
}

static bool chunks_create(struct trainer *trainer)
{
    uint32_t vector = trainer->rig->class->vector, most = CHUNK_FLOATS / vector;
    autobuffer table = {0};
    for (uint32_t index = 0; index < model_tensors(trainer->preset); index++) {
        const struct device_tensor *tensor = &trainer->tensors[index];
        uint32_t count = model_tensor_length(trainer->preset, index) / vector;
        struct chunk chunk = {.values = tensor->values->address,
                              .gradients = tensor->gradients->address,
                              .means = tensor->means->address,
                              .variances = tensor->variances->address};
        for (; chunk.start < count; chunk.start = chunk.end) {
            chunk.end = chunk.start + most < count ? chunk.start + most : count;
            buffer_append(&table, &chunk, sizeof chunk);
        }
    }
    return allocate(trainer, &trainer->chunks, MEMORY_DEVICE, table.length / sizeof(float)) &&
           rig_write(trainer->rig, trainer->chunks, table.data, table.length);
}

static bool memory_create(struct trainer *trainer)
{
    const struct preset *preset = trainer->preset;
    for (uint32_t index = 0; index < model_tensors(preset); index++)
        if (!tensor_create(trainer, index))
            return false;
    for (uint32_t index = 0; index <= preset->blocks; index++)
        if (!layer_create(trainer, index))
            return false;
    return allocate_rows(trainer, &trainer->stream_gradient, preset->width) &&
           allocate_rows(trainer, &trainer->normed_gradient, preset->width) &&
           allocate_rows(trainer, &trainer->up_gradient, model_hidden(preset)) &&
           allocate_rows(trainer, &trainer->labels, 1) &&
           allocate_rows(trainer, &trainer->row_losses, 1) &&
           allocate(trainer, &trainer->losses, MEMORY_DEVICE, MAX_STEPS) &&
           allocate(trainer, &trainer->progress, MEMORY_DEVICE,
                    sizeof(struct progress) / sizeof(float)) &&
           (trainer->optimiser != OPTIMISER_FOREACH || chunks_create(trainer));
}

/* ---- A step ---- */

static uint32_t vectors(const struct trainer *trainer, uint32_t floats)
{
    return floats / trainer->rig->class->vector;
}

static uint32_t row_groups(const struct trainer *trainer)
{
    return trainer->preset->batch / trainer->rig->class->group_rows;
}

static uint32_t column_groups(const struct trainer *trainer, uint32_t columns)
{
    return vectors(trainer, columns) / trainer->rig->class->group_columns;
}

/* A linear map, as both passes see it. `pair` is its weight and its bias. */
struct linear {
    const struct device_tensor *pair;
    const struct compute_buffer *in;
    uint32_t inputs, outputs;
};

static struct linear linear_up(const struct trainer *trainer, size_t layer)
{
    return (struct linear){&trainer->tensors[layer * LAYER_TENSORS + UP_WEIGHT],
                           trainer->layers[layer].normed, trainer->preset->width,
                           model_up_width(trainer->preset, (uint32_t)layer)};
}

static struct linear linear_down(const struct trainer *trainer, size_t layer)
{
    return (struct linear){&trainer->tensors[layer * LAYER_TENSORS + DOWN_WEIGHT],
                           trainer->layers[layer].up, model_hidden(trainer->preset),
                           trainer->preset->width};
}

static bool linear_forward(struct trainer *trainer, struct linear map,
                           const struct compute_buffer *out, uint32_t epilogue,
                           const struct compute_buffer *extra)
{
    struct product product = {
        .shape = {LAYOUT_NN, trainer->preset->batch, map.outputs, map.inputs},
        .a = map.in,
        .b = map.pair[0].values,
        .out = out,
        .bias = map.pair[1].values,
        .extra = extra,
        .epilogue = EPILOGUE_BIAS | epilogue,
    };
    return matmul_queue(&trainer->matmul, &product);
}

/* With `slopes`, the input's gradient goes back through the GELU before it too. */
static bool linear_backward(struct trainer *trainer, struct linear map,
                            const struct compute_buffer *out_gradient,
                            const struct compute_buffer *in_gradient,
                            const struct compute_buffer *slopes)
{
    uint32_t batch = trainer->preset->batch;
    struct product weights = {
        .shape = {LAYOUT_TN, map.inputs, map.outputs, batch},
        .a = map.in,
        .b = out_gradient,
        .out = map.pair[0].gradients,
    };
    struct product inputs = {
        .shape = {LAYOUT_NT, batch, map.inputs, map.outputs},
        .a = out_gradient,
        .b = map.pair[0].values,
        .out = in_gradient,
        .extra = slopes,
        .epilogue = slopes ? EPILOGUE_SCALE : EPILOGUE_NONE,
    };
    return rig_launch(trainer->rig, KERNEL_BIAS_GRADIENT, column_groups(trainer, map.outputs),
                      ARG_BUFFER(out_gradient), ARG_BUFFER(map.pair[1].gradients), ARG_UINT(batch),
                      ARG_UINT(vectors(trainer, map.outputs))) &&
           matmul_queue(&trainer->matmul, &weights) && matmul_queue(&trainer->matmul, &inputs);
}

static bool layer_forward(struct trainer *trainer, size_t index)
{
    const struct device_layer *layer = &trainer->layers[index];
    const struct device_tensor *tensors = &trainer->tensors[index * LAYER_TENSORS];
    if (!rig_launch(trainer->rig, KERNEL_NORM_FORWARD, row_groups(trainer), ARG_BUFFER(layer->in),
                    ARG_BUFFER(tensors[NORM_GAIN].values), ARG_BUFFER(tensors[NORM_SHIFT].values),
                    ARG_BUFFER(layer->normed), ARG_BUFFER(layer->moments),
                    ARG_UINT(vectors(trainer, trainer->preset->width))))
        return false;
    struct linear up = linear_up(trainer, index);
    if (index == trainer->preset->blocks)
        return linear_forward(trainer, up, layer->up, EPILOGUE_NONE, NULL);
    return linear_forward(trainer, up, layer->up, EPILOGUE_GELU, layer->slopes) &&
           linear_forward(trainer, linear_down(trainer, index), layer[1].in, EPILOGUE_RESIDUAL,
                          layer->in);
}

static bool layer_backward(struct trainer *trainer, size_t index)
{
    const struct preset *preset = trainer->preset;
    const struct device_layer *layer = &trainer->layers[index];
    const struct device_tensor *tensors = &trainer->tensors[index * LAYER_TENSORS];
    uint32_t width = vectors(trainer, preset->width);
    bool block = index < preset->blocks;
    if (block && !linear_backward(trainer, linear_down(trainer, index), trainer->stream_gradient,
                                  trainer->up_gradient, layer->slopes))
        return false;
    if (!linear_backward(trainer, linear_up(trainer, index),
                         block ? trainer->up_gradient : layer->up, trainer->normed_gradient,
                         NULL) ||
        !rig_launch(trainer->rig, KERNEL_NORM_GRADIENTS, column_groups(trainer, preset->width),
                    ARG_BUFFER(trainer->normed_gradient), ARG_BUFFER(layer->in),
                    ARG_BUFFER(layer->moments), ARG_BUFFER(tensors[NORM_GAIN].gradients),
                    ARG_BUFFER(tensors[NORM_SHIFT].gradients), ARG_UINT(preset->batch),
                    ARG_UINT(width)))
        return false;
    /* The data needs no gradient. */
    return index == 0 ||
           rig_launch(trainer->rig, KERNEL_NORM_BACKWARD, row_groups(trainer),
                      ARG_BUFFER(trainer->normed_gradient), ARG_BUFFER(layer->in),
                      ARG_BUFFER(layer->moments), ARG_BUFFER(tensors[NORM_GAIN].values),
                      ARG_BUFFER(trainer->stream_gradient), ARG_UINT(width), ARG_UINT(block));
}

/* Everything in a step but the update. */
static bool backpropagate(struct trainer *trainer)
{
    struct rig *rig = trainer->rig;
    const struct preset *preset = trainer->preset;
    bool queued = rig_launch(
        rig, KERNEL_LOAD_BATCH, row_groups(trainer), ARG_BUFFER(trainer->progress),
        ARG_BUFFER(trainer->layers[0].in), ARG_BUFFER(trainer->labels), ARG_UINT(preset->batch),
        ARG_UINT(preset->distinct), ARG_UINT(preset->width), ARG_UINT(preset->classes));
    for (size_t layer = 0; queued && layer <= preset->blocks; layer++)
        queued = layer_forward(trainer, layer);
    queued =
        queued && rig_launch(rig, KERNEL_CROSS_ENTROPY, row_groups(trainer),
                             ARG_BUFFER(trainer->layers[preset->blocks].up),
                             ARG_BUFFER(trainer->labels), ARG_BUFFER(trainer->row_losses),
                             ARG_UINT(preset->batch), ARG_UINT(vectors(trainer, preset->classes)));
    for (size_t layer = preset->blocks + 1; queued && layer--;)
        queued = layer_backward(trainer, layer);
    return queued && rig_launch(rig, KERNEL_CLOSE_STEP, 1, ARG_BUFFER(trainer->progress),
                                ARG_BUFFER(trainer->row_losses), ARG_BUFFER(trainer->losses),
                                ARG_UINT(vectors(trainer, preset->batch)));
}

bool trainer_update(const struct trainer *trainer, enum optimiser optimiser)
{
    float rate = model_learning_rate(trainer->preset);
    if (optimiser == OPTIMISER_FOREACH)
        return rig_launch(trainer->rig, KERNEL_UPDATE_FOREACH,
                          (uint32_t)(trainer->chunks->size / sizeof(struct chunk)),
                          ARG_BUFFER(trainer->progress), ARG_VALUE(float, rate),
                          ARG_BUFFER(trainer->chunks));
    for (uint32_t index = 0; index < model_tensors(trainer->preset); index++) {
        const struct device_tensor *tensor = &trainer->tensors[index];
        uint32_t length = model_tensor_length(trainer->preset, index);
        if (!rig_launch(trainer->rig, KERNEL_UPDATE_TENSOR,
                        (length + CHUNK_FLOATS - 1) / CHUNK_FLOATS, ARG_BUFFER(trainer->progress),
                        ARG_VALUE(float, rate), ARG_BUFFER(tensor->values),
                        ARG_BUFFER(tensor->gradients), ARG_BUFFER(tensor->means),
                        ARG_BUFFER(tensor->variances), ARG_UINT(vectors(trainer, CHUNK_FLOATS)),
                        ARG_UINT(vectors(trainer, length))))
            return false;
    }
    return true;
}

bool trainer_step_with(struct trainer *trainer, enum optimiser optimiser)
{
    trainer->steps++;
    return backpropagate(trainer) && trainer_update(trainer, optimiser);
}

bool trainer_step(struct trainer *trainer)
{
    trainer->steps++;
    return trainer->rig->device->backend->replay(trainer->rig->device, trainer->step);
}

static bool results_clear(struct trainer *trainer)
{
    const struct progress start = {.beta1_power = 1, .beta2_power = 1};
    trainer->steps = 0;
    for (uint32_t index = 0; index < model_tensors(trainer->preset); index++)
        if (!rig_poison(trainer->rig, trainer->tensors[index].gradients))
            return false;
    return rig_poison(trainer->rig, trainer->losses) &&
           rig_write(trainer->rig, trainer->progress, &start, sizeof start);
}

bool trainer_rewind(struct trainer *trainer)
{
    for (uint32_t index = 0; index < model_tensors(trainer->preset); index++)
        if (!tensor_seed(trainer, index))
            return false;
    return results_clear(trainer);
}

bool trainer_open(struct trainer *trainer, struct rig *rig, const struct preset *preset,
                  enum optimiser optimiser)
{
    struct compute_device *device = rig->device;
    *trainer = (struct trainer){.rig = rig, .preset = preset, .optimiser = optimiser};
    if (!matmul_open(&trainer->matmul, rig, preset->tuned,
                     (size_t)preset->batch * model_hidden(preset)) ||
        !memory_create(trainer) || !trainer_rewind(trainer))
        return false;
    /* A pass that changes no parameter lets each product choose its kernel on real operands. */
    if (trainer->matmul.tuned && !(backpropagate(trainer) && results_clear(trainer)))
        return false;
    if (!device->backend->record_begin(device) || !backpropagate(trainer) ||
        !trainer_update(trainer, optimiser))
        return false;
    trainer->step = device->backend->record_end(device);
    return trainer->step;
}
