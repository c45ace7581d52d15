#include "probes/bench/reference.h"

#include <math.h>
#include <string.h>

/* One row for each distinct sample of the batch. */
struct matrix {
    size_t rows, columns;
    double *cells;
};

/* What a layer's backward pass needs from its forward pass. */
struct trace {
    struct matrix standardised, scales, normed, slopes, activated;
};

static struct matrix matrix_new(size_t rows, size_t columns)
{
    return (struct matrix){rows, columns, xcalloc(rows * columns, sizeof(double))};
}

static void matrix_release(struct matrix *matrix)
{
    free(matrix->cells);
}
#define automatrix cleanup(matrix_release) struct matrix

static double *matrix_row(struct matrix matrix, size_t row)
{
    return matrix.cells + row * matrix.columns;
}

struct reference *reference_new(const struct preset *preset)
{
    struct reference *reference = xcalloc(1, sizeof *reference);
    reference->preset = preset;
    for (uint32_t index = 0; index < model_tensors(preset); index++) {
        size_t length = model_tensor_length(preset, index);
        double *cells = xcalloc(4 * length, sizeof *cells);
        autofree float *values = model_initial_values(preset, index);
        for (size_t i = 0; i < length; i++)
            cells[i] = values[i];
        reference->tensors[index] = (struct reference_tensor){
            (uint32_t)length, cells, cells + length, cells + 2 * length, cells + 3 * length};
    }
    return reference;
}

void reference_free(struct reference *reference)
{
    for (size_t index = 0; index < MAX_TENSORS; index++)
        free(reference->tensors[index].values);
    free(reference);
}

/* In the functions below, `pair` is a gain and its shift, or a weight and its bias. */
static void norm_forward(const struct reference_tensor *pair, struct matrix in, struct trace *trace)
{
    trace->standardised = matrix_new(in.rows, in.columns);
    trace->normed = matrix_new(in.rows, in.columns);
    trace->scales = matrix_new(in.rows, 1);
    for (size_t row = 0; row < in.rows; row++) {
        const double *x = matrix_row(in, row);
        double mean = 0, variance = 0, count = (double)in.columns;
        for (size_t i = 0; i < in.columns; i++)
            mean += x[i] / count;
        for (size_t i = 0; i < in.columns; i++)
            variance += (x[i] - mean) * (x[i] - mean) / count;
        double scale = trace->scales.cells[row] = 1 / sqrt(variance + NORM_EPSILON);
        for (size_t i = 0; i < in.columns; i++) {
            double standard = matrix_row(trace->standardised, row)[i] = (x[i] - mean) * scale;
            matrix_row(trace->normed, row)[i] = standard * pair[0].values[i] + pair[1].values[i];
        }
    }
}

static void norm_backward(const struct reference_tensor *pair, const struct trace *trace,
                          struct matrix out_gradient, struct matrix in_gradient)
{
    const double *gain = pair[0].values;
    for (size_t row = 0; row < out_gradient.rows; row++) {
        const double *gradient = matrix_row(out_gradient, row);
        const double *standard = matrix_row(trace->standardised, row);
        double level = 0, tilt = 0, count = (double)out_gradient.columns;
        for (size_t i = 0; i < out_gradient.columns; i++) {
            pair[0].gradients[i] += gradient[i] * standard[i];
            pair[1].gradients[i] += gradient[i];
            level += gradient[i] * gain[i] / count;
            tilt += gradient[i] * gain[i] * standard[i] / count;
        }
        for (size_t i = 0; i < out_gradient.columns; i++)
            matrix_row(in_gradient, row)[i] +=
                trace->scales.cells[row] * (gradient[i] * gain[i] - level - standard[i] * tilt);
    }
}

/* Two at a time, which compilers turn into vector code; `count` is even. */
static void add_scaled(double *restrict to, const double *restrict from, double scale, size_t count)
{
    for (size_t i = 0; i < count; i += 2) {
        to[i] += scale * from[i];
        to[i + 1] += scale * from[i + 1];
    }
}

static double dot(const double *left, const double *right, size_t count)
{
    double even = 0, odd = 0;
    for (size_t i = 0; i < count; i += 2) {
        even += left[i] * right[i];
        odd += left[i + 1] * right[i + 1];
    }
    return even + odd;
}

/* Adds to `out`. Weights are the outer loop, since they alone outgrow the cache. */
static void linear_forward(const struct reference_tensor *pair, struct matrix in, struct matrix out)
{
    for (size_t row = 0; row < in.rows; row++)
        add_scaled(matrix_row(out, row), pair[1].values, 1, out.columns);
    for (size_t input = 0; input < in.columns; input++)
        for (size_t row = 0; row < in.rows; row++)
            add_scaled(matrix_row(out, row), pair[0].values + input * out.columns,
                       matrix_row(in, row)[input], out.columns);
}

static struct matrix linear_backward(const struct reference_tensor *pair, struct matrix in,
                                     struct matrix out_gradient)
{
    size_t outputs = out_gradient.columns;
    struct matrix in_gradient = matrix_new(in.rows, in.columns);
    for (size_t row = 0; row < in.rows; row++)
        add_scaled(pair[1].gradients, matrix_row(out_gradient, row), 1, outputs);
    for (size_t input = 0; input < in.columns; input++)
        for (size_t row = 0; row < in.rows; row++) {
            const double *gradient = matrix_row(out_gradient, row);
            add_scaled(pair[0].gradients + input * outputs, gradient, matrix_row(in, row)[input],
                       outputs);
            matrix_row(in_gradient, row)[input] =
                dot(gradient, pair[0].values + input * outputs, outputs);
        }
    return in_gradient;
}

static void block_forward(const struct reference_tensor *layer, struct matrix stream,
                          struct trace *trace)
{
    norm_forward(layer + NORM_GAIN, stream, trace);
    trace->activated = matrix_new(stream.rows, layer[UP_BIAS].length);
    trace->slopes = matrix_new(stream.rows, layer[UP_BIAS].length);
    linear_forward(layer + UP_WEIGHT, trace->normed, trace->activated);
    for (size_t i = 0; i < stream.rows * trace->activated.columns; i++) {
        double x = trace->activated.cells[i], cumulative = (1 + erf(x * M_SQRT1_2)) / 2;
        trace->activated.cells[i] = x * cumulative;
        trace->slopes.cells[i] = cumulative + x * exp(-x * x / 2) / sqrt(2 * M_PI);
    }
    linear_forward(layer + DOWN_WEIGHT, trace->activated, stream);
}

static void up_backward(const struct reference_tensor *layer, const struct trace *trace,
                        struct matrix up_gradient, struct matrix stream_gradient)
{
    automatrix gradient = linear_backward(layer + UP_WEIGHT, trace->normed, up_gradient);
    norm_backward(layer + NORM_GAIN, trace, gradient, stream_gradient);
}

static void block_backward(const struct reference_tensor *layer, const struct trace *trace,
                           struct matrix stream_gradient)
{
    automatrix gradient = linear_backward(layer + DOWN_WEIGHT, trace->activated, stream_gradient);
    for (size_t i = 0; i < gradient.rows * gradient.columns; i++)
        gradient.cells[i] *= trace->slopes.cells[i];
    up_backward(layer, trace, gradient, stream_gradient);
}

static struct matrix batch_load(const struct preset *preset, uint32_t step)
{
    struct matrix features = matrix_new(preset->distinct, preset->width);
    for (uint32_t row = 0; row < preset->distinct; row++) {
        uint32_t sample = step * preset->batch + row, label = sample_label(sample, preset->classes);
        for (uint32_t i = 0; i < preset->width; i++)
            matrix_row(features, row)[i] = sample_feature(sample, label, i, preset->width);
    }
    return features;
}

/* Replaces the logits with their gradient. A row weighs as much as its share of the batch. */
static double cross_entropy(const struct preset *preset, uint32_t step, struct matrix logits)
{
    double loss = 0;
    for (uint32_t row = 0; row < logits.rows; row++) {
        uint32_t sample = step * preset->batch + row, label = sample_label(sample, preset->classes);
        double share = 0, sum = 0, *logit = matrix_row(logits, row);
        for (uint32_t i = 0; i < preset->batch; i++)
            if (sample_number(step, i, preset->batch, preset->distinct) == sample)
                share += 1.0 / preset->batch;
        for (size_t i = 0; i < logits.columns; i++)
            sum += exp(logit[i]);
        loss += share * (log(sum) - logit[label]);
        for (size_t i = 0; i < logits.columns; i++)
            logit[i] = share * (exp(logit[i]) / sum - (i == label));
    }
    return loss;
}

double reference_backpropagate(struct reference *reference, uint32_t step)
{
    const struct preset *preset = reference->preset;
    const struct reference_tensor *tensors = reference->tensors;
    for (size_t index = 0; index < model_tensors(preset); index++)
        memset(tensors[index].gradients, 0, tensors[index].length * sizeof(double));

    size_t last = preset->blocks;
    struct trace traces[MAX_LAYERS] = {0};
    automatrix stream = batch_load(preset, step);
    automatrix logits = matrix_new(stream.rows, preset->classes);
    for (size_t layer = 0; layer < last; layer++)
        block_forward(tensors + layer * LAYER_TENSORS, stream, &traces[layer]);
    const struct reference_tensor *classifier = tensors + last * LAYER_TENSORS;
    norm_forward(classifier + NORM_GAIN, stream, &traces[last]);
    linear_forward(classifier + UP_WEIGHT, traces[last].normed, logits);
    double loss = cross_entropy(preset, step, logits);

    automatrix stream_gradient = matrix_new(stream.rows, stream.columns);
    up_backward(classifier, &traces[last], logits, stream_gradient);
    for (size_t layer = last; layer--;)
        block_backward(tensors + layer * LAYER_TENSORS, &traces[layer], stream_gradient);

    for (struct trace *trace = traces; trace <= traces + last; trace++) {
        matrix_release(&trace->standardised);
        matrix_release(&trace->scales);
        matrix_release(&trace->normed);
        matrix_release(&trace->slopes);
        matrix_release(&trace->activated);
    }
    return loss;
}

void reference_update(struct reference *reference, uint32_t tensor, uint32_t step)
{
    const double beta1 = ADAM_BETA1, beta2 = ADAM_BETA2;
    double rate = model_learning_rate(reference->preset);
    double step_size = rate / (1 - pow(beta1, step + 1));
    double correction = 1 / sqrt(1 - pow(beta2, step + 1));
    struct reference_tensor cells = reference->tensors[tensor];
    for (size_t i = 0; i < cells.length; i++) {
        double gradient = cells.gradients[i];
        cells.means[i] = beta1 * cells.means[i] + (1 - beta1) * gradient;
        cells.variances[i] = beta2 * cells.variances[i] + (1 - beta2) * gradient * gradient;
        cells.values[i] =
            cells.values[i] * (1 - rate * ADAM_DECAY) -
            step_size * cells.means[i] / (sqrt(cells.variances[i]) * correction + ADAM_EPSILON);
    }
}
