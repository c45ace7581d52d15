#include <string.h>

#include "probes/run.h"

enum {
    ITEMS = 4096, /* of at most 255 each: every float sum is exact, in any order */
    BINS = 16,    /* as in kernels/atomics.cl */
    WORDS = 2 * BINS + 1,
};

bool probe_atomics(struct probe_run *run)
{
    struct compute_kernel *kernel = probe_kernel(run, "atomics", "atomics_scatter");
    if (!kernel)
        return false;

    uint32_t *values = probe_host(run, ITEMS * sizeof *values);
    uint32_t *words = probe_host(run, WORDS * sizeof *words); /* counted up from the poison */
    double float_sums[BINS] = {0};
    for (uint32_t item = 0; item < ITEMS; item++) {
        uint32_t value = values[item] = probe_random_word(item), bin = value % BINS;
        words[bin] += value;
        words[BINS + bin] = value < words[BINS + bin] ? value : words[BINS + bin];
        words[2 * BINS] += value;
        float_sums[bin] += value >> 24;
    }
    const float *zeros = memset(probe_host(run, BINS * sizeof *zeros), 0, BINS * sizeof *zeros);

    const struct compute_buffer *in, *out[2];
    return (in = probe_input(run, values, ITEMS * sizeof *values)) &&
           (out[0] = probe_output(run, WORDS * sizeof *words)) &&
           (out[1] = probe_input(run, zeros, BINS * sizeof *zeros)) &&
           probe_launch(run, kernel, ITEMS, probe_group_size(run, 64), ARG_BUFFER(in),
                        ARG_BUFFER(out[0]), ARG_BUFFER(out[1])) &&
           probe_expect_words(run, "integer atomics", probe_fetch(run, out[0]), words, WORDS) &&
           probe_expect_floats(run, "float sums", probe_fetch(run, out[1]), float_sums, BINS, 0);
}
