#include "probes/probe.h"
#include "util/text.h"

const struct probe probes[] = {
    {"init", "The loader, the driver and the device come up", LEVEL_QUICK, .other_api = true,
     .run = probe_init},
    {"memory", "Copies to and from device, host and shared memory arrive intact", LEVEL_QUICK,
     .run = probe_memory},
    {"jit", "A kernel builds, launches and computes the right values", LEVEL_QUICK,
     .other_api = true, .run = probe_jit},
    {"sycl", "The compiler survives SPIR-V shaped as today's SYCL compiler emits it",
     LEVEL_STANDARD, .variants = TEXT_LIST("control", "bitcast", "access-chain"),
     .run = probe_sycl},
    {"aot", "The jit kernel gives the same values from native binaries", LEVEL_STANDARD,
     .variants = TEXT_LIST("shipped", "ocloc", "reloaded"), .risky = true, .run = probe_aot},
    {"torch", "The PyTorch of --python imports, sees the GPU, multiplies and takes AdamW steps",
     LEVEL_QUICK, .risky = true, .conduct = probe_torch},
    {0},
};

const struct probe *probe_named(const char *id)
{
    for (const struct probe *probe = probes; probe->id; probe++)
        if (text_is(probe->id, id))
            return probe;
    return NULL;
}
