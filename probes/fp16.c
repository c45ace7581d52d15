#include <math.h>
#include <string.h>

#include "probes/run.h"

enum {
    ITEMS = 2048,
    HALF_BYTES = ITEMS * sizeof(uint16_t),
    HALF_PAIRS = ITEMS / 2,
};

/* Rounds to nearest, ties to even. For numbers in the normal range of a half. */
static uint16_t half_from_float(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    uint32_t magnitude = (bits & 0x7fffffff) - ((127U - 15) << 23);
    return (uint16_t)((bits >> 16 & 0x8000) | (magnitude + 0xfff + (magnitude >> 13 & 1)) >> 13);
}

/* An odd multiple of 1/16 between -2 and 2: a * b + a is then exact in a half, and never zero. */
static float small_operand(uint32_t seed)
{
    return ((float)(probe_random_word(seed) % 32) - 15.5f) / 8;
}

bool probe_fp16(struct probe_run *run)
{
    if (!run->device->info.fp16)
        return probe_unsupported(run, "the driver offers no FP16 arithmetic on this device");
    struct compute_kernel *kernel = probe_kernel(run, "fp16", "fp16_mix");
    if (!kernel)
        return false;

    uint16_t *left = probe_host(run, HALF_BYTES), *right = probe_host(run, HALF_BYTES);
    uint16_t *computed = probe_host(run, HALF_BYTES), *narrowed = probe_host(run, HALF_BYTES);
    float *wide = probe_host(run, ITEMS * sizeof *wide);
    for (uint32_t item = 0; item < ITEMS; item++) {
        float a = small_operand(item), b = small_operand(ITEMS + item);
        left[item] = half_from_float(a);
        right[item] = half_from_float(b);
        computed[item] = half_from_float(a * b + a);
        /* Three bits more than a half holds, so that one in eight is a tie. */
        wide[item] =
            ldexpf((float)(0x2000 + probe_random_word(~item) % 0x2000), (int)item % 24 - 24);
        narrowed[item] = half_from_float(wide[item]);
    }
    uint32_t *wanted = probe_host(run, 2 * HALF_BYTES);
    memcpy(wanted, computed, HALF_BYTES);
    memcpy(wanted + HALF_PAIRS, narrowed, HALF_BYTES);

    const struct compute_buffer *in[3], *out[2];
    return (in[0] = probe_input(run, left, HALF_BYTES)) &&
           (in[1] = probe_input(run, right, HALF_BYTES)) &&
           (in[2] = probe_input(run, wide, ITEMS * sizeof *wide)) &&
           (out[0] = probe_output(run, HALF_BYTES)) && (out[1] = probe_output(run, HALF_BYTES)) &&
           probe_launch(run, kernel, ITEMS, probe_group_size(run, 64), ARG_BUFFER(in[0]),
                        ARG_BUFFER(in[1]), ARG_BUFFER(in[2]), ARG_BUFFER(out[0]),
                        ARG_BUFFER(out[1])) &&
           probe_expect_words(run, "FP16 arithmetic", probe_fetch(run, out[0]), wanted,
                              HALF_PAIRS) &&
           probe_expect_words(run, "rounding to FP16", probe_fetch(run, out[1]),
                              wanted + HALF_PAIRS, HALF_PAIRS);
}
