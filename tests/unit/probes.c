/* What no driver here can execute: sub-groups, and addresses that wrap, on a device made of C. */
#include <math.h>
#include <string.h>
#include <sys/mman.h>

#include "probes/host_memory.h"
#include "probes/run.h"
#include "tests/lib/unit.h"
#include "util/file.h"
#include "worker/sandbox.h"

static int mistake;
static void (*kernel_body)(const struct compute_launch *launch);

static struct compute_buffer *fake_allocate(struct compute_device *device, enum memory_kind kind,
                                            size_t size)
{
    (void)device;
    struct compute_buffer *buffer = xmalloc(sizeof *buffer);
    *buffer = (struct compute_buffer){.kind = kind, .size = size};
    buffer->address = mmap(NULL, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert(buffer->address != MAP_FAILED);
    return buffer;
}

static bool fake_release(struct compute_device *device, struct compute_buffer *buffer)
{
    (void)device;
    munmap(buffer->address, buffer->size);
    free(buffer);
    return true;
}

static bool fake_write(struct compute_device *device, const struct compute_buffer *buffer,
                       size_t offset, const void *host, size_t size)
{
    (void)device;
    return memcpy((char *)buffer->address + offset, host, size);
}

static bool fake_read(struct compute_device *device, const struct compute_buffer *buffer,
                      size_t offset, void *host, size_t size)
{
    (void)device;
    return memcpy(host, (char *)buffer->address + offset, size);
}

static struct compute_module *fake_build(struct compute_device *device,
                                         const struct compute_code *code, struct buffer *log)
{
    (void)code, (void)log;
    return (struct compute_module *)device;
}

static struct compute_kernel *fake_kernel(struct compute_device *device,
                                          struct compute_module *module, const char *name)
{
    (void)module, (void)name;
    return (struct compute_kernel *)device;
}

static bool fake_launch(struct compute_device *device, struct compute_kernel *kernel,
                        const struct compute_launch *launch)
{
    (void)device, (void)kernel;
    kernel_body(launch);
    return true;
}

static bool fake_finish(struct compute_device *device)
{
    (void)device;
    return true;
}

/* Passes when the kernel makes no mistake, and finds wrong values when it does. */
static void assert_judged_rightly(probe_function *probe)
{
    static const struct compute_backend backend = {
        .allocate = fake_allocate,
        .release = fake_release,
        .write = fake_write,
        .read = fake_read,
        .build = fake_build,
        .kernel = fake_kernel,
        .launch = fake_launch,
        .finish = fake_finish,
    };
    struct compute_device device = {
        .backend = &backend,
        .info = {.max_group_size = 256, .subgroup_sizes = {16}, .memory_bytes = 16 * GIB},
    };
    autojson *result = cJSON_CreateObject();
    struct probe_run run = {.device = &device, .result = result};
    bool passed = probe(&run);
    ck_assert(probe_run_end(&run));
    if (json_is(result, "status", "skipped")) /* this machine is short of memory */
        return;
    ck_assert_msg(passed == !mistake, "%s", json_text_or(result, "detail", "it passed"));
    ck_assert_pstr_eq(json_text(result, "outcome"), mistake ? "wrong-values" : NULL);
}

/* Sub-groups of 16 that are interleaved, as a driver may choose. A mistake spoils one field. */
static void subgroups_body(const struct compute_launch *launch)
{
    const uint32_t *values = launch->arguments[0].buffer->address;
    uint32_t(*records)[6] = launch->arguments[1].buffer->address;
    uint32_t group = launch->group_size[0], stride = group / 16;
    for (uint32_t item = 0; item < launch->groups[0] * group; item++) {
        uint32_t subgroup = item % group % stride, lane = item % group / stride;
        const uint32_t *members = values + item - lane * stride;
        uint32_t record[6] = {subgroup, lane, 16, 0, 0, members[0]};
        for (uint32_t other = 0; other < 16; other++) {
            record[3] += members[other * stride];
            record[4] += other <= lane ? members[other * stride] : 0;
        }
        memcpy(records[item], record, sizeof record);
    }
    if (mistake)
        records[777][mistake - 1] ^= 1;
}

START_TEST(subgroups_checks_every_field)
{
    mistake = _i;
    kernel_body = subgroups_body;
    assert_judged_rightly(probe_subgroups);
}
END_TEST

static void large_fill_body(const struct compute_launch *launch)
{
    uint32_t *words = launch->arguments[0].buffer->address;
    uint64_t first = *(const uint64_t *)launch->arguments[1].value;
    for (uint64_t at = first; at < first + launch->groups[0] * launch->group_size[0]; at++)
        words[mistake ? at % GIB : at] = (uint32_t)at * 2654435761u + (uint32_t)(at >> 16);
}

START_TEST(large_alloc_notices_32_bit_addresses)
{
    mistake = _i;
    kernel_body = large_fill_body;
    assert_judged_rightly(probe_large_alloc);
}
END_TEST

START_TEST(a_nan_is_never_within_tolerance)
{
    autojson *result = cJSON_CreateObject();
    struct probe_run run = {.result = result};
    ck_assert(!probe_expect_floats(&run, "x", (float[]){NAN}, (double[]){0}, 1, 1e30));
}
END_TEST

static void file_put(const char *root, const char *directory, const char *name, const char *text)
{
    autofree char *parent = xasprintf("%s/%s", root, directory);
    autofree char *path = xasprintf("%s/%s", parent, name);
    ck_assert(directory_create(parent, NULL) && file_replace(path, text, strlen(text), NULL));
}

START_TEST(the_tightest_limit_on_memory_counts)
{
    autofree char *root = sandbox_create();
    ck_assert(isinf(host_memory_available(root)));
    file_put(root, "proc", "meminfo", "MemTotal: 99 kB\nMemAvailable:    8 kB\n");
    ck_assert_double_eq(host_memory_available(root), 8192);

    file_put(root, "proc/self", "cgroup", "4:memory:/old\n0::/job/step\n");
    file_put(root, "sys/fs/cgroup/job/step", "memory.max", "max\n");
    file_put(root, "sys/fs/cgroup/job", "memory.max", "5000\n");
    file_put(root, "sys/fs/cgroup/job", "memory.current", "3000\n");
    file_put(root, "sys/fs/cgroup/job", "memory.stat", "anon 1\ninactive_file 500\n");
    ck_assert_double_eq(host_memory_available(root), 2500);

    file_put(root, "sys/fs/cgroup/memory", "memory.limit_in_bytes", "1000\n");
    ck_assert_double_eq(host_memory_available(root), 1000);
    sandbox_remove(root);
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, subgroups_checks_every_field, 0, 7);
    tcase_add_loop_test(tests, large_alloc_notices_32_bit_addresses, 0, 2);
    tcase_add_test(tests, a_nan_is_never_within_tolerance);
    tcase_add_test(tests, the_tightest_limit_on_memory_counts);
}
