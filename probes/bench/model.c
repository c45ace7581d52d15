#include "probes/bench/model.h"

#include <math.h>

#include "util/text.h"

/* Reports compare by these names, so a preset's sizes never change. */
const struct preset presets[PRESET_COUNT] = {
    /* name, batch, width, classes, blocks, distinct, measured_mib, tuned */
    [PRESET_TINY] = {"tiny", 128, 128, 128, 1, 32, 32, false},
    [PRESET_SMALL] = {"small", 256, 256, 256, 2, 16, 64, false},
    [PRESET_MEDIUM] = {"medium", 1024, 512, 1024, 4, 7, 128, true},
    [PRESET_LARGE] = {"large", 4096, 768, 1024, 4, 5, 256, true},
};

const struct preset *preset_named(const char *name)
{
    for (size_t i = 0; i < PRESET_COUNT; i++)
        if (text_is(presets[i].name, name))
            return &presets[i];
    return NULL;
}

uint32_t model_tensor_length(const struct preset *preset, uint32_t tensor)
{
    uint32_t width = preset->width, up = model_up_width(preset, tensor / LAYER_TENSORS);
    const uint32_t lengths[LAYER_TENSORS] = {width, width, width * up, up, up * width, width};
    return lengths[tensor % LAYER_TENSORS];
}

const char *model_tensor_role(uint32_t tensor)
{
    static const char *const names[LAYER_TENSORS] = {"norm gain",  "norm shift",    "first weight",
                                                     "first bias", "second weight", "second bias"};
    return names[tensor % LAYER_TENSORS];
}

float *model_initial_values(const struct preset *preset, uint32_t tensor)
{
    /* Linear maps start as PyTorch's do. Norms vary too, or a misread gain would go unseen. */
    enum tensor_role role = tensor % LAYER_TENSORS;
    uint32_t inputs = role < DOWN_WEIGHT ? preset->width : model_hidden(preset);
    double range = role < UP_WEIGHT ? 0.1 : 1 / sqrt(inputs), centre = role == NORM_GAIN;
    uint32_t length = model_tensor_length(preset, tensor);
    float *values = xreallocarray(NULL, length, sizeof *values);
    for (uint32_t i = 0; i < length; i++)
        values[i] = (float)(centre + range * seeded_uniform(STREAM_TENSOR + tensor, i));
    return values;
}

size_t model_parameters(const struct preset *preset)
{
    size_t count = 0;
    for (uint32_t tensor = 0; tensor < model_tensors(preset); tensor++)
        count += model_tensor_length(preset, tensor);
    return count;
}

double model_step_operations(const struct preset *preset)
{
    /* Each weight takes part in three products, with a multiply and an add for each row. */
    double outputs = 2.0 * preset->blocks * model_hidden(preset) + preset->classes;
    return 6.0 * preset->batch * preset->width * outputs;
}

size_t model_device_bytes(const struct preset *preset)
{
    size_t row = (preset->blocks + 2) * 2 * ((size_t)preset->width + model_hidden(preset));
    return sizeof(float) * (4 * model_parameters(preset) + preset->batch * row);
}
