/*
 * Times the benchmark's matrix kernels against CLBlast's SGEMM, on the same OpenCL queue and
 * buffers, at every shape of a training step. Usage: matmul_clblast [PRESET...]
 */
#include <dlfcn.h>
#include <math.h>

#include "compute/opencl.h"
#include "probes/bench/trainer.h"

/* From clblast_c.h, so that building needs no CLBlast. */
enum {
    CLBLAST_ROW_MAJOR = 101,
    CLBLAST_AS_IS = 111,
    CLBLAST_TRANSPOSED = 112,
};
typedef int sgemm_function(int layout, int a_form, int b_form, size_t m, size_t n, size_t k,
                           float alpha, cl_mem a, size_t a_offset, size_t a_stride, cl_mem b,
                           size_t b_offset, size_t b_stride, float beta, cl_mem c, size_t c_offset,
                           size_t c_stride, cl_command_queue *queue, cl_event *event);

struct contest {
    sgemm_function *sgemm;
    struct matmul *matmul;
    struct product product;
};

static bool ours_queue(struct rig *rig, const void *context)
{
    (void)rig;
    const struct contest *contest = context;
    return matmul_queue(contest->matmul, &contest->product);
}

static bool theirs_queue(struct rig *rig, const void *context)
{
    const struct contest *contest = context;
    const struct product *product = &contest->product;
    struct shape shape = product->shape;
    bool a_turned = shape.layout == LAYOUT_TN, b_turned = shape.layout == LAYOUT_NT;
    int status = contest->sgemm(CLBLAST_ROW_MAJOR, a_turned ? CLBLAST_TRANSPOSED : CLBLAST_AS_IS,
                                b_turned ? CLBLAST_TRANSPOSED : CLBLAST_AS_IS, shape.rows,
                                shape.columns, shape.depth, 1, product->a->handle, 0,
                                a_turned ? shape.rows : shape.depth, product->b->handle, 0,
                                b_turned ? shape.depth : shape.columns, 0, product->out->handle, 0,
                                shape.columns, &opencl_device(rig->device)->queue, NULL);
    return status == 0 || error_set(&rig->device->error, "CLBlastSgemm: status %d", status);
}

static struct compute_buffer *random_matrix(struct rig *rig, uint32_t count, uint32_t stream)
{
    autofree float *values = xcalloc(count, sizeof *values);
    for (uint32_t i = 0; i < count; i++)
        values[i] = seeded_uniform(stream, i);
    struct compute_buffer *buffer =
        rig->device->backend->allocate(rig->device, MEMORY_DEVICE, count * sizeof *values);
    return buffer && rig_write(rig, buffer, values, buffer->size) ? buffer : NULL;
}

static bool results_agree(struct rig *rig, const struct contest *contest)
{
    const struct compute_buffer *out = contest->product.out;
    autofree float *theirs = theirs_queue(rig, contest) ? rig_fetch(rig, out) : NULL;
    autofree float *ours =
        theirs && rig_poison(rig, out) && ours_queue(rig, contest) ? rig_fetch(rig, out) : NULL;
    for (size_t i = 0; ours && i < out->size / sizeof *ours; i++)
        if (!(fabsf(ours[i] - theirs[i]) < 1e-4 * sqrt(contest->product.shape.depth)))
            return rig_reject(rig, "the product", i, ours[i], theirs[i]);
    return ours;
}

/* The two take turns, so that a change of load or clock meets both. */
static bool shape_compare(struct rig *rig, struct contest contest, struct shape shape,
                          const char *description, double *ratio)
{
    struct product *product = &contest.product;
    *product = (struct product){.shape = shape,
                                .a = random_matrix(rig, shape.rows * shape.depth, 1),
                                .b = random_matrix(rig, shape.depth * shape.columns, 2),
                                .out = random_matrix(rig, shape.rows * shape.columns, 3)};
    if (!product->a || !product->b || !product->out || !results_agree(rig, &contest))
        return false;
    double ours = INFINITY, theirs = INFINITY;
    for (int turn = 0; turn < 3; turn++) {
        double own, other;
        if (!rig_time(rig, ours_queue, &contest, 2, 0.01, &own) ||
            !rig_time(rig, theirs_queue, &contest, 2, 0.01, &other))
            return false;
        ours = fmin(ours, own);
        theirs = fmin(theirs, other);
    }
    double work = 2e-9 * shape.rows * shape.columns * shape.depth;
    *ratio = theirs / ours;
    printf("  %-48s %7.0f GFLOP/s, CLBlast %7.1f: %5.2fx\n", description, work / ours,
           work / theirs, *ratio);
    return true;
}

static bool preset_compare(struct compute_device *device, sgemm_function *sgemm,
                           const struct preset *preset)
{
    /* Recording a real step yields its shapes, and the kernel chosen for each. */
    struct rig rig;
    struct trainer trainer;
    if (!rig_open(&rig, device) || !trainer_open(&trainer, &rig, preset, OPTIMISER_SINGLE_TENSOR))
        return false;
    printf("%s on %s\n", preset->name, device->info.name);
    autojson *descriptions = matmul_describe(&trainer.matmul);
    struct contest contest = {.sgemm = sgemm, .matmul = &trainer.matmul};
    const struct matmul_plan *plan = trainer.matmul.plans;
    double ratio, worst = INFINITY;
    json_each(description, descriptions) {
        if (!shape_compare(&rig, contest, plan++->shape, description->valuestring, &ratio))
            return false;
        worst = fmin(worst, ratio);
    }
    printf("  lowest ratio %.2fx (target 1.0x)\n", worst);
    return true;
}

static bool device_compare(size_t index, sgemm_function *sgemm, const char *preset_name)
{
    struct error error;
    struct compute_device *device = opencl_backend.open(index, &error);
    const struct preset *preset = preset_named(preset_name);
    bool compared = device && preset && preset_compare(device, sgemm, preset);
    if (!compared)
        complain("%s: %s", preset_name,
                 !preset ? "no such preset" : (device ? &device->error : &error)->text);
    if (device)
        opencl_backend.close(device);
    return compared;
}

int main(int argc, char **argv)
{
    json_init();
    void *library = dlopen("libclblast.so.1", RTLD_NOW);
    sgemm_function *sgemm = library ? dlsym(library, "CLBlastSgemm") : NULL;
    if (!sgemm) {
        puts("matmul: not measured: CLBlast is missing (Debian: libclblast1)");
        return 0;
    }
    autofree struct device_info *devices = NULL;
    size_t count = 0;
    struct error error;
    if (!opencl_backend.enumerate(NULL, &devices, &count, &error))
        printf("matmul: not measured: %s\n", error.text);
    bool passed = true, gpu = false;
    for (size_t index = 0; index < count; index++) {
        const char *const *for_gpu = (const char *const[]){"medium", "large", NULL};
        const char *const *for_cpu = (const char *const[]){"small", NULL};
        const char *const *names = argc > 1             ? (const char *const *)argv + 1
                                   : devices[index].gpu ? for_gpu
                                                        : for_cpu;
        gpu = gpu || devices[index].gpu;
        for (; *names; names++)
            passed = device_compare(index, sgemm, *names) && passed;
    }
    if (!gpu)
        puts("matmul: not measured on a GPU: OpenCL lists none");
    return !passed;
}
