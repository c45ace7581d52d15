#include "probes/bench/matmul.h"

#include <math.h>
#include <string.h>

#include "kernels/train_shared.clh"

enum {
    VARIANT_CPU,
    VARIANT_ANY_GPU,
    VARIANT_FEW_REGISTERS,
    SLICE_DEPTH_UNIT = 128,
};

const struct matmul_variant matmul_variants[MATMUL_VARIANTS] = {
    [VARIANT_CPU] = {"matmul_cpu", 128, 32, 1, 0, false},
    [VARIANT_ANY_GPU] = {"matmul_4x4", 64, 64, 256, 0, false},
    [VARIANT_FEW_REGISTERS] = {"matmul_8x4", 128, 64, 256, 0, false},
    {"matmul_8x8", 128, 64, 128, 0, true},
    {"matmul_subgroup", 64, 64, 128, 16, false},
};

static const char *const kernel_names[LAYOUT_COUNT] = {"matmul_nn", "matmul_nt", "matmul_tn"};

bool matmul_variant_fits(const struct matmul_variant *variant, const struct device_info *info)
{
    bool subgroups = !variant->subgroup_size;
    for (size_t i = 0; i < ARRAY_LENGTH(info->subgroup_sizes); i++)
        subgroups = subgroups || info->subgroup_sizes[i] == variant->subgroup_size;
    return subgroups && variant->group_size <= info->max_group_size;
}

static bool is_intel_gpu(const struct device_info *info)
{
    return info->gpu && info->vendor_id == 0x8086;
}

static const char *build_options(const struct matmul_variant *variant,
                                 const struct compute_device *device)
{
    if (!variant->many_registers || !is_intel_gpu(&device->info))
        return NULL;
    return device->backend == &opencl_backend ? "-cl-intel-256-GRF-per-thread"
                                              : "-ze-opt-large-register-file";
}

bool matmul_build(struct matmul *matmul, size_t variant)
{
    struct compute_kernel *kernels[LAYOUT_COUNT];
    const char *options = build_options(&matmul_variants[variant], matmul->rig->device);
    if (!rig_build(matmul->rig, matmul_variants[variant].file, options, kernel_names, kernels,
                   LAYOUT_COUNT))
        return false;
    memcpy(matmul->kernels[variant], kernels, sizeof kernels);
    return true;
}

static size_t basic_variant(const struct rig *rig)
{
    return rig->class->group_size == 1 ? VARIANT_CPU : VARIANT_ANY_GPU;
}

/* Each takes most of a second to build, and other GPUs have the registers for a larger one. */
static bool worth_trying(size_t variant, const struct device_info *info)
{
    return matmul_variant_fits(&matmul_variants[variant], info) &&
           (variant != VARIANT_FEW_REGISTERS || is_intel_gpu(info));
}

bool matmul_open(struct matmul *matmul, struct rig *rig, bool tuned, size_t slice_floats)
{
    struct compute_device *device = rig->device;
    size_t basic = basic_variant(rig);
    *matmul = (struct matmul){.rig = rig, .tuned = tuned && basic != VARIANT_CPU};
    matmul->slices = device->backend->allocate(device, MEMORY_DEVICE, slice_floats * sizeof(float));
    if (!matmul->slices || !matmul_build(matmul, basic))
        return false;
    /* The others only add speed, so a driver that will not build one has not failed the check. */
    for (size_t variant = basic + 1; matmul->tuned && variant < MATMUL_VARIANTS; variant++)
        if (worth_trying(variant, &device->info) && !matmul_build(matmul, variant) && device->lost)
            return false;
    return true;
}

bool matmul_queue_as(const struct matmul *matmul, const struct product *product, size_t variant,
                     uint32_t slices)
{
    struct rig *rig = matmul->rig;
    const struct matmul_variant *tile = &matmul_variants[variant];
    struct shape shape = product->shape;
    /* Drivers differ over null arguments, so an unused one gets a buffer that is there anyway. */
    const struct compute_buffer *bias = product->bias ?: product->a;
    const struct compute_buffer *extra = product->extra ?: product->a;
    struct compute_launch launch = {
        .groups = {shape.columns / tile->tile_columns, shape.rows / tile->tile_rows, slices},
        .group_size = {tile->group_size},
        ARGUMENTS(ARG_BUFFER(product->a), ARG_BUFFER(product->b),
                  ARG_BUFFER(slices > 1 ? matmul->slices : product->out), ARG_BUFFER(bias),
                  ARG_BUFFER(extra), ARG_UINT(shape.rows), ARG_UINT(shape.columns),
                  ARG_UINT(shape.depth), ARG_UINT(shape.depth / slices),
                  ARG_UINT(slices > 1 ? EPILOGUE_NONE : product->epilogue)),
    };
    if (!rig->device->backend->launch(rig->device, matmul->kernels[variant][shape.layout], &launch))
        return false;
    uint32_t width = shape.columns / rig->class->vector;
    return slices == 1 ||
           rig_launch(rig, KERNEL_JOIN_SLICES, shape.rows * width / rig->class->group_size,
                      ARG_BUFFER(matmul->slices), ARG_BUFFER(product->out), ARG_BUFFER(bias),
                      ARG_BUFFER(extra), ARG_UINT(slices), ARG_UINT(width),
                      ARG_UINT(product->epilogue));
}

struct candidate {
    const struct matmul *matmul;
    const struct product *product;
    struct matmul_plan plan;
};

static bool candidate_queue(struct rig *rig, const void *context)
{
    (void)rig;
    const struct candidate *candidate = context;
    return matmul_queue_as(candidate->matmul, candidate->product, candidate->plan.variant,
                           candidate->plan.slices);
}

static bool slices_fit(const struct matmul *matmul, struct shape shape, uint32_t slices)
{
    return slices == 1 ||
           (shape.depth % (slices * SLICE_DEPTH_UNIT) == 0 &&
            sizeof(float) * slices * shape.rows * shape.columns <= matmul->slices->size);
}

/* Tries each variant, with twice the slices until that is clearly slower. */
static bool plan_tune(const struct matmul *matmul, const struct product *product,
                      struct matmul_plan *best)
{
    double best_seconds = INFINITY;
    for (size_t variant = 0; variant < MATMUL_VARIANTS; variant++) {
        struct candidate candidate = {matmul, product, {product->shape, variant, 1}};
        double before = INFINITY, seconds;
        for (; matmul->kernels[variant][0] &&
               slices_fit(matmul, product->shape, candidate.plan.slices);
             candidate.plan.slices *= 2) {
            if (!rig_time(matmul->rig, candidate_queue, &candidate, 2, 1e-3, &seconds))
                return false;
            if (seconds < best_seconds) {
                best_seconds = seconds;
                *best = candidate.plan;
            }
            if (seconds > 1.1 * before || seconds > 4 * best_seconds)
                break;
            before = seconds;
        }
    }
    return true;
}

bool matmul_queue(struct matmul *matmul, const struct product *product)
{
    struct matmul_plan *plan = matmul->plans, *end = plan + matmul->plan_count;
    while (plan < end && memcmp(&plan->shape, &product->shape, sizeof plan->shape) != 0)
        plan++;
    if (plan == end) {
        if (matmul->plan_count == MAX_PLANS)
            return error_set(&matmul->rig->device->error, "too many matrix shapes");
        matmul->plan_count++;
        *plan = (struct matmul_plan){product->shape, basic_variant(matmul->rig), 1};
        if (matmul->tuned && !plan_tune(matmul, product, plan))
            return false;
    }
    return matmul_queue_as(matmul, product, plan->variant, plan->slices);
}

cJSON *matmul_describe(const struct matmul *matmul)
{
    cJSON *lines = cJSON_CreateArray();
    for (size_t i = 0; i < matmul->plan_count; i++) {
        const struct matmul_plan *plan = &matmul->plans[i];
        autobuffer line = {0};
        buffer_printf(&line, "%s %ux%ux%u: %s", strchr(kernel_names[plan->shape.layout], '_') + 1,
                      plan->shape.rows, plan->shape.columns, plan->shape.depth,
                      matmul_variants[plan->variant].file);
        if (plan->slices > 1)
            buffer_printf(&line, ", %u slices", plan->slices);
        json_append_text(lines, line.data);
    }
    return lines;
}
