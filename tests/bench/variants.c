/*
 * Runs every matrix variant that fits a back end's first device, in each layout, epilogue and
 * slicing, against the host. Prints a line a variant. Usage: variants level-zero|opencl
 */
#include <math.h>

#include "kernels/train_shared.clh"
#include "probes/bench/matmul.h"

/* No two alike, so that a stride taken from the wrong one shows. */
enum {
    ROWS = 256,
    COLUMNS = 128,
    DEPTH = 512,
};

enum operand {
    A,
    B,
    BIAS,
    EXTRA,
    OUT,
    OPERANDS,
};

static const size_t lengths[OPERANDS] = {ROWS * DEPTH, DEPTH *COLUMNS, COLUMNS, ROWS *COLUMNS,
                                         ROWS *COLUMNS};

static const struct {
    enum layout layout;
    uint32_t epilogue;
} cases[] = {
    {LAYOUT_NN, EPILOGUE_BIAS},
    {LAYOUT_NN, EPILOGUE_BIAS | EPILOGUE_RESIDUAL},
    {LAYOUT_NN, EPILOGUE_BIAS | EPILOGUE_GELU},
    {LAYOUT_NT, EPILOGUE_NONE},
    {LAYOUT_NT, EPILOGUE_SCALE},
    {LAYOUT_TN, EPILOGUE_NONE},
};

struct operands {
    float host[OPERANDS][ROWS * DEPTH];
    struct compute_buffer *device[OPERANDS];
};

static double *host_sums(const struct operands *operands, enum layout layout)
{
    const float *a = operands->host[A], *b = operands->host[B];
    double *sums = xcalloc(lengths[OUT], sizeof *sums);
    for (size_t row = 0; row < ROWS; row++)
        for (size_t column = 0; column < COLUMNS; column++)
            for (size_t k = 0; k < DEPTH; k++)
                sums[row * COLUMNS + column] +=
                    (double)a[layout == LAYOUT_TN ? k * ROWS + row : row * DEPTH + k] *
                    b[layout == LAYOUT_NT ? column * DEPTH + k : k * COLUMNS + column];
    return sums;
}

static struct product product_for(const struct operands *operands, size_t index)
{
    return (struct product){
        .shape = {cases[index].layout, ROWS, COLUMNS, DEPTH},
        .a = operands->device[A],
        .b = operands->device[B],
        .out = operands->device[OUT],
        .bias = operands->device[BIAS],
        .extra = operands->device[EXTRA],
        .epilogue = cases[index].epilogue,
    };
}

static bool outputs_reset(struct rig *rig, const struct operands *operands)
{
    const struct compute_buffer *extra = operands->device[EXTRA];
    return rig_poison(rig, operands->device[OUT]) &&
           rig_write(rig, extra, operands->host[EXTRA], extra->size);
}

static bool results_check(struct rig *rig, const struct operands *operands,
                          const struct product *product, const double *sums)
{
    autofree float *out = rig_fetch(rig, product->out);
    autofree float *extra = out ? rig_fetch(rig, product->extra) : NULL;
    for (size_t cell = 0; extra && cell < lengths[OUT]; cell++) {
        double sum = sums[cell], left = operands->host[EXTRA][cell];
        sum *= product->epilogue & EPILOGUE_SCALE ? left : 1;
        sum += product->epilogue & EPILOGUE_BIAS ? operands->host[BIAS][cell % COLUMNS] : 0;
        sum += product->epilogue & EPILOGUE_RESIDUAL ? left : 0;
        if (product->epilogue & EPILOGUE_GELU) {
            double cumulative = erfc(-sum * M_SQRT1_2) / 2;
            left = cumulative + sum * exp(-sum * sum / 2) / sqrt(2 * M_PI);
            sum *= cumulative;
        }
        if (!(fabs(out[cell] - sum) < 2e-5))
            return rig_reject(rig, "out", cell, out[cell], sum);
        if (!(fabs(extra[cell] - left) < 2e-5))
            return rig_reject(rig, "extra", cell, extra[cell], left);
    }
    return extra;
}

static bool variant_check(struct matmul *matmul, const struct operands *operands, size_t variant)
{
    struct rig *rig = matmul->rig;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct product product = product_for(operands, i);
        autofree double *sums = host_sums(operands, product.shape.layout);
        for (uint32_t slices = 1; slices <= 4; slices *= 4)
            if (!outputs_reset(rig, operands) ||
                !matmul_queue_as(matmul, &product, variant, slices) ||
                !results_check(rig, operands, &product, sums))
                return error_set(&rig->device->error, "case %zu in %u slices: %s", i, slices,
                                 rig->device->error.text);
    }
    return true;
}

/* Timing the candidates runs a product many times over, which must leave its result as it is. */
static bool tuning_check(struct matmul *matmul, const struct operands *operands)
{
    struct rig *rig = matmul->rig;
    struct product product = product_for(operands, 1);
    autofree double *sums = host_sums(operands, product.shape.layout);
    matmul->tuned = true;
    return outputs_reset(rig, operands) && matmul_queue(matmul, &product) &&
           results_check(rig, operands, &product, sums);
}

static bool operands_create(struct rig *rig, struct operands *operands)
{
    for (uint32_t operand = 0; operand < OPERANDS; operand++) {
        size_t size = lengths[operand] * sizeof(float);
        for (uint32_t i = 0; i < lengths[operand]; i++)
            operands->host[operand][i] = seeded_uniform(operand, i) / 2;
        operands->device[operand] =
            rig->device->backend->allocate(rig->device, MEMORY_DEVICE, size);
        if (!operands->device[operand] ||
            !rig_write(rig, operands->device[operand], operands->host[operand], size))
            return false;
    }
    return true;
}

static bool device_check(struct compute_device *device)
{
    struct rig rig;
    struct matmul matmul;
    autofree struct operands *operands = xcalloc(1, sizeof *operands);
    if (!rig_open(&rig, device) || !matmul_open(&matmul, &rig, false, 4 * lengths[OUT]) ||
        !operands_create(&rig, operands))
        return puts(device->error.text), false;
    bool passed = true;
    for (size_t variant = 0; variant < MATMUL_VARIANTS; variant++) {
        const char *verdict = "right";
        if (!matmul_variant_fits(&matmul_variants[variant], &device->info)) {
            verdict = "does not fit this device";
        } else if (!(matmul.kernels[variant][0] || matmul_build(&matmul, variant)) ||
                   !variant_check(&matmul, operands, variant)) {
            verdict = device->error.text;
            passed = false;
        }
        printf("%s: %s\n", matmul_variants[variant].file, verdict);
    }
    if (!passed)
        return false;
    passed = tuning_check(&matmul, operands);
    printf("the fastest of them: %s\n", passed ? "right" : device->error.text);
    return passed;
}

int main(int argc, char **argv)
{
    const struct compute_backend *backend = compute_backend_named(argc == 2 ? argv[1] : NULL);
    struct error error = {"usage: variants level-zero|opencl"};
    struct compute_device *device = backend ? backend->open(0, &error) : NULL;
    if (!device)
        return puts(error.text), EXIT_USAGE;
    bool passed = device_check(device);
    backend->close(device);
    return passed ? EXIT_WORKS : EXIT_BROKEN;
}
