#include "probes/probe.h"
#include "util/text.h"

const struct probe probes[] = {
    {"init", "The loader, the driver and the device come up", LEVEL_QUICK, .other_api = true,
     .run = probe_init},
    {"memory", "Copies to and from device, host and shared memory arrive intact", LEVEL_QUICK,
     .run = probe_memory},
    {"jit", "A kernel builds, launches and computes the right values", LEVEL_QUICK,
     .other_api = true, .run = probe_jit},
    {"fp64", "Double precision: native, emulated, absent, or advertised but unusable",
     LEVEL_STANDARD, .run = probe_fp64},
    {"fp16", "Half-precision arithmetic and rounding", LEVEL_STANDARD, .run = probe_fp16},
    {"bf16", "Rounding to bfloat16, and sums of it in FP32", LEVEL_STANDARD, .run = probe_bf16},
    {"subgroups", "Sub-group reductions, scans and broadcasts", LEVEL_STANDARD,
     .run = probe_subgroups},
    {"atomics", "Integer and float atomics in global and local memory", LEVEL_STANDARD,
     .run = probe_atomics},
    {"sycl", "The compiler survives SPIR-V shaped as today's SYCL compiler emits it",
     LEVEL_STANDARD, .variants = TEXT_LIST("control", "bitcast", "access-chain"),
     .run = probe_sycl},
    {"aot", "The jit kernel gives the same values from native binaries", LEVEL_STANDARD,
     .variants = TEXT_LIST("shipped", "ocloc", "reloaded"), .risky = true, .run = probe_aot},
    {"foreach", "AdamW through tables of pointers, as PyTorch's foreach optimizers run it",
     LEVEL_STANDARD, .variants = TEXT_LIST("single-tensor", "regular", "immediate"), .risky = true,
     .run = probe_foreach},
    {"large-alloc", "One allocation of more than 4 GiB", LEVEL_FULL,
     .variants = TEXT_LIST("plain", "relaxed"), .risky = true, .run = probe_large_alloc},
    {"stress", "The memory, jit and foreach probes again and again, on a busy device", LEVEL_FULL,
     .variants = TEXT_LIST("memory", "jit", "foreach"), .risky = true, .run = probe_stress},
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
