#include "probes/run.h"

enum {
    ITEMS = 4096,
    LARGEST_GROUP = 64, /* as in kernels/jit.cl */
    BYTES = ITEMS * sizeof(uint32_t),
};

#define FACTOR 0.75f

static bool check_kernel(struct probe_run *run, struct compute_kernel *kernel)
{
    if (!kernel)
        return false;
    uint32_t *words = probe_host(run, BYTES);
    float *reals = probe_host(run, BYTES);
    for (uint32_t item = 0; item < ITEMS; item++) {
        words[item] = probe_random_word(item);
        /* With 16 bits each, every step is exact, fused or not, and one wrong bit shows. */
        reals[item] = (float)(words[item] >> 16) * 0x1p-15f - 1;
    }

    uint32_t group = probe_group_size(run, LARGEST_GROUP);
    uint32_t *mixed = probe_host(run, BYTES);
    double *scaled = probe_host(run, ITEMS * sizeof *scaled);
    for (uint32_t item = 0; item < ITEMS; item++) {
        uint32_t mirror = item ^ (group - 1);
        uint32_t mirrored = words[mirror] * 2654435761u + mirror;
        mixed[item] = mirrored ^ mirrored >> 15;
        scaled[item] = reals[item] * (double)FACTOR + (mirrored & 0xff) * 0x1p-8;
    }

    const struct compute_buffer *in[2], *out[2];
    return (in[0] = probe_input(run, words, BYTES)) && (in[1] = probe_input(run, reals, BYTES)) &&
           (out[0] = probe_output(run, BYTES)) && (out[1] = probe_output(run, BYTES)) &&
           probe_launch(run, kernel, ITEMS, group, ARG_BUFFER(in[0]), ARG_BUFFER(in[1]),
                        ARG_BUFFER(out[0]), ARG_BUFFER(out[1]), ARG_VALUE(float, FACTOR)) &&
           probe_expect_words(run, "integer results", probe_fetch(run, out[0]), mixed, ITEMS) &&
           probe_expect_floats(run, "float results", probe_fetch(run, out[1]), scaled, ITEMS, 0);
}

bool probe_check_jit_module(struct probe_run *run, struct compute_module *module)
{
    return check_kernel(run, run->device->backend->kernel(run->device, module, "jit_mix"));
}

bool probe_jit(struct probe_run *run)
{
    return check_kernel(run, probe_kernel(run, "jit", "jit_mix")) &&
           probe_pass(run, "built from %s", run->device->info.takes_spirv ? "SPIR-V" : "source");
}
