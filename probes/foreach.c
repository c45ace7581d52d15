/*
 * AdamW as PyTorch's foreach optimizers run it: many separate allocations that the kernel finds
 * through tables, which are copied from pinned memory with no wait before the launch.
 */
#include <math.h>
#include <string.h>

#include "probes/run.h"
#include "util/text.h"

/* As in kernels/foreach.cl. All are exact in a float. */
#define BETA1 0.875
#define BETA2 0.9375
#define EPSILON 0x1p-20
#define DECAY 0.984375

#define LEARNING_RATE 0.125
/* Values stay below 2. Two steps with OpenCL's loosest sqrt and division stay within 1e-6. */
#define TOLERANCE 4e-6

enum {
    TENSORS = 24,
    ROUNDS = 2, /* the second is in memory that was freed and allocated again */
    FIRST_STEP = 10,
    STEPS = 2,
    GUARD = 4, /* poisoned elements after each tensor, which must stay so */
};

enum role {
    WEIGHTS,
    GRADIENTS,
    MEANS,
    VARIANCES,
    ROLES,
};

struct tensor_row {
    uint64_t addresses[ROLES];
    uint32_t count;
    uint32_t aligned; /* all four addresses allow loads of four elements */
};

struct group_row {
    uint32_t tensor, chunk;
};

struct tensor {
    uint32_t first, count, length; /* `length` includes the guards on both sides */
    const struct compute_buffer *buffers[ROLES];
    const float *initial[ROLES];
    double *wanted[ROLES];
};

struct optimizer {
    struct probe_run *run;
    struct compute_kernel *kernel;
    bool tabled;
    uint32_t group_size, chunk_size;
    struct tensor tensors[TENSORS];
};

struct corrections {
    float step_size, root_correction;
};

static struct corrections corrections_at(int step)
{
    return (struct corrections){(float)(LEARNING_RATE / (1 - pow(BETA1, step))),
                                (float)sqrt(1 - pow(BETA2, step))};
}

static uint32_t tensor_size(uint32_t position, uint32_t chunk)
{
    const uint32_t edges[] = {1, 3, 4, 5, chunk - 1, chunk, chunk + 1, 2 * chunk + 7};
    return position < ARRAY_LENGTH(edges) ? edges[position]
                                          : 1 + probe_random_word(position) % 3000;
}

static bool tensor_create(struct optimizer *optimizer, uint32_t index, uint32_t round)
{
    struct probe_run *run = optimizer->run;
    struct tensor *tensor = &optimizer->tensors[index];
    tensor->first = index % 3 == 2; /* a view that starts off its allocation's alignment */
    tensor->count = tensor_size((index + round) % TENSORS, optimizer->chunk_size);
    tensor->length = tensor->first + tensor->count + GUARD;
    size_t bytes = tensor->length * sizeof(float);

    for (enum role role = 0; role < ROLES; role++) {
        float *values = probe_host(run, bytes);
        uint32_t seed = probe_random_word((round * TENSORS + index) * ROLES + role);
        for (uint32_t at = 0; at < tensor->count; at++) {
            float value = probe_random_float(seed + at);
            values[tensor->first + at] = role == VARIANCES ? 0.25f + fabsf(value) : value;
        }
        tensor->initial[role] = values;
        tensor->wanted[role] = probe_host(run, tensor->length * sizeof(double));
        for (uint32_t at = 0; at < tensor->length; at++)
            tensor->wanted[role][at] = values[at];
        tensor->buffers[role] = probe_allocate(
            run, optimizer->tabled ? MEMORY_DEVICE_ADDRESSABLE : MEMORY_DEVICE, bytes);
        if (!probe_write(run, tensor->buffers[role], 0, values, bytes))
            return false;
    }
    return true;
}

static void step_on_host(const struct tensor *tensor, struct corrections corrections)
{
    for (uint32_t at = tensor->first; at < tensor->first + tensor->count; at++) {
        double gradient = tensor->wanted[GRADIENTS][at];
        double *weight = &tensor->wanted[WEIGHTS][at], *mean = &tensor->wanted[MEANS][at];
        double *variance = &tensor->wanted[VARIANCES][at];
        *mean = BETA1 * *mean + (1 - BETA1) * gradient;
        *variance = BETA2 * *variance + (1 - BETA2) * gradient * gradient;
        *weight = DECAY * *weight - corrections.step_size * *mean /
                                        (sqrt(*variance) / corrections.root_correction + EPSILON);
    }
}

static bool step_one_by_one(const struct optimizer *optimizer, struct corrections corrections)
{
    uint32_t group = optimizer->group_size;
    for (size_t index = 0; index < TENSORS; index++) {
        const struct tensor *tensor = &optimizer->tensors[index];
        const struct compute_buffer *const *buffers = tensor->buffers;
        if (!probe_launch(optimizer->run, optimizer->kernel, tensor->count + group - 1, group,
                          ARG_BUFFER(buffers[WEIGHTS]), ARG_BUFFER(buffers[GRADIENTS]),
                          ARG_BUFFER(buffers[MEANS]), ARG_BUFFER(buffers[VARIANCES]),
                          ARG_VALUE(uint32_t, tensor->first), ARG_VALUE(uint32_t, tensor->count),
                          ARG_VALUE(float, corrections.step_size),
                          ARG_VALUE(float, corrections.root_correction)))
            return false;
    }
    return true;
}

/* Queues a table's way through pinned memory into a new device allocation. */
static const struct compute_buffer *table_send(struct probe_run *run, const void *table,
                                               size_t size)
{
    const struct compute_buffer *pinned = probe_allocate(run, MEMORY_HOST, size);
    if (!pinned)
        return NULL;
    memcpy(pinned->address, table, size);
    return probe_input(run, pinned->address, size);
}

static bool step_through_tables(const struct optimizer *optimizer, struct corrections corrections)
{
    struct tensor_row rows[TENSORS] = {0};
    autobuffer groups = {0};
    for (uint32_t index = 0; index < TENSORS; index++) {
        const struct tensor *tensor = &optimizer->tensors[index];
        rows[index].count = tensor->count;
        rows[index].aligned = true;
        for (enum role role = 0; role < ROLES; role++) {
            rows[index].addresses[role] =
                (uintptr_t)tensor->buffers[role]->address + tensor->first * sizeof(float);
            rows[index].aligned &= rows[index].addresses[role] % (4 * sizeof(float)) == 0;
        }
        for (uint32_t chunk = 0; chunk * optimizer->chunk_size < tensor->count; chunk++)
            buffer_append(&groups, &(struct group_row){index, chunk}, sizeof(struct group_row));
    }

    struct probe_run *run = optimizer->run;
    const struct compute_buffer *tensor_table = table_send(run, rows, sizeof rows);
    const struct compute_buffer *group_table =
        tensor_table ? table_send(run, groups.data, groups.length) : NULL;
    const struct compute_argument arguments[] = {
        ARG_BUFFER(tensor_table),
        ARG_BUFFER(group_table),
        ARG_VALUE(uint32_t, optimizer->chunk_size),
        ARG_VALUE(float, corrections.step_size),
        ARG_VALUE(float, corrections.root_correction),
    };
    struct compute_launch launch = {
        .groups = {(uint32_t)(groups.length / sizeof(struct group_row))},
        .group_size = {optimizer->group_size},
        .arguments = arguments,
        .argument_count = ARRAY_LENGTH(arguments),
        .indirect = true,
    };
    return group_table && run->device->backend->launch(run->device, optimizer->kernel, &launch);
}

static bool tensor_verify(struct probe_run *run, const struct tensor *tensor, size_t index)
{
    static const char *const names[ROLES] = {"weights", "gradients", "means", "variances"};
    for (enum role role = 0; role < ROLES; role++) {
        autofree char *what = xasprintf("the %s of tensor %zu", names[role], index);
        const float *got = probe_fetch(run, tensor->buffers[role]);
        /* An update in place leaves no poison to find: doing nothing leaves the old weights. */
        if (got && role == WEIGHTS &&
            !memcmp(got, tensor->initial[role], tensor->buffers[role]->size)) {
            probe_set_outcome(run, "no-effect");
            return probe_fail(run, "%s: every call succeeded, but nothing changed", what);
        }
        if (!probe_expect_floats(run, what, got, tensor->wanted[role], tensor->length, TOLERANCE))
            return false;
    }
    return true;
}

static bool round_run(struct optimizer *optimizer, uint32_t round)
{
    for (uint32_t index = 0; index < TENSORS; index++)
        if (!tensor_create(optimizer, index, round))
            return false;
    for (int step = FIRST_STEP; step < FIRST_STEP + STEPS; step++) {
        struct corrections corrections = corrections_at(step);
        if (!(optimizer->tabled ? step_through_tables : step_one_by_one)(optimizer, corrections))
            return false;
        for (size_t index = 0; index < TENSORS; index++)
            step_on_host(&optimizer->tensors[index], corrections);
    }
    for (size_t index = 0; index < TENSORS; index++)
        if (!tensor_verify(optimizer->run, &optimizer->tensors[index], index))
            return false;
    return probe_release_memory(optimizer->run);
}

/* PyTorch's rule: the square of the largest sub-group size, up to 512. */
static uint32_t group_size_like_pytorch(const struct probe_run *run)
{
    uint32_t simd = 16;
    for (const uint32_t *size = run->device->info.subgroup_sizes; *size; size++)
        simd = *size > simd ? *size : simd;
    return probe_group_size(run, simd * simd < 512 ? simd * simd : 512);
}

bool probe_foreach(struct probe_run *run)
{
    struct compute_device *device = run->device;
    struct optimizer optimizer = {
        .run = run,
        .tabled = !text_is(run->variant, "single-tensor"),
        .group_size = group_size_like_pytorch(run),
    };
    optimizer.chunk_size = 128 * optimizer.group_size;
    if (optimizer.tabled && !device->info.pointers)
        return probe_unsupported(run, "kernels cannot follow stored addresses on this device");
    if (text_is(run->variant, "immediate") &&
        !device->backend->set_queue_mode(device, QUEUE_IMMEDIATE))
        return probe_refused(run);

    optimizer.kernel =
        probe_kernel(run, "foreach", optimizer.tabled ? "adamw_foreach" : "adamw_single");
    bool passed = optimizer.kernel;
    for (uint32_t round = 0; passed && round < ROUNDS; round++)
        passed = round_run(&optimizer, round);
    return passed;
}
