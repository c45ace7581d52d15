#include <float.h>
#include <math.h>
#include <string.h>

#include "probes/run.h"

enum {
    ROW = 16, /* as in kernels/bf16.cl */
    ROWS = 256,
    SPECIALS = 64, /* after the rows, and left out of the sums */
    ITEMS = ROW * ROWS + SPECIALS,
    NARROW_BYTES = ITEMS * sizeof(uint16_t),
};

/* By arithmetic, where the kernel works on bits, so that one mistake cannot be in both. */
static float round_to_bf16(float number)
{
    int exponent;
    float fraction = frexpf(number, &exponent);
    return isfinite(number) ? ldexpf(rintf(fraction * 256) / 256, exponent) : number;
}

static float input_at(uint32_t item)
{
    static const float specials[] = {0.0f, -0.0f, INFINITY, -INFINITY, NAN, FLT_MAX, FLT_MIN};
    if (item >= ROW * ROWS)
        return specials[item % ARRAY_LENGTH(specials)];
    /* From 1 to 2 with ten bits: a quarter are ties, and the sums of squares are exact. */
    float magnitude = 1 + (float)(probe_random_word(item) % 512) / 512;
    return item % 3 ? magnitude : -magnitude;
}

bool probe_bf16(struct probe_run *run)
{
    struct compute_kernel *narrow = probe_kernel(run, "bf16", "bf16_narrow");
    struct compute_kernel *sum = narrow ? probe_kernel(run, "bf16", "bf16_square_sum") : NULL;
    if (!sum)
        return false;

    float *wide = probe_host(run, ITEMS * sizeof *wide);
    uint32_t pairs[ITEMS / 2] = {0};
    double sums[ROWS] = {0};
    for (uint32_t item = 0; item < ITEMS; item++) {
        wide[item] = input_at(item);
        float rounded = round_to_bf16(wide[item]);
        uint32_t bits;
        memcpy(&bits, &rounded, sizeof bits);
        pairs[item / 2] |= bits >> 16 << item % 2 * 16;
        if (item < ROW * ROWS)
            sums[item / ROW] += (double)rounded * rounded;
    }

    uint32_t group = probe_group_size(run, 64);
    const struct compute_buffer *in, *between, *out;
    return (in = probe_input(run, wide, ITEMS * sizeof *wide)) &&
           (between = probe_output(run, NARROW_BYTES)) &&
           (out = probe_output(run, ROWS * sizeof(float))) &&
           probe_launch(run, narrow, ITEMS, group, ARG_BUFFER(in), ARG_BUFFER(between)) &&
           probe_launch(run, sum, ROWS, group, ARG_BUFFER(between), ARG_BUFFER(out)) &&
           probe_expect_words(run, "rounding to bfloat16", probe_fetch(run, between), pairs,
                              ITEMS / 2) &&
           probe_expect_floats(run, "sums of bfloat16", probe_fetch(run, out), sums, ROWS, 0) &&
           probe_pass(run, "rounding, storage and FP32 sums; matrix engines are not tested");
}
