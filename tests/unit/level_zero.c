/* The Level Zero back end on tests/driver, which reorders what it may and aborts on misuse. */
#include <string.h>

#include "compute/compute.h"
#include "report/report.h"
#include "tests/lib/unit.h"
#include "util/file.h"
#include "util/text.h"

#define WORDS 64
#define BYTES (WORDS * sizeof(uint32_t))
#define STEPS 5

static const struct compute_backend *const backend = &level_zero_backend;

/* LeakSanitizer's hook. Drivers keep what they allocate until the process ends. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:driver.so\nleak:libze_\nleak:libpocl\nleak:libLLVM\nleak:libclang-cpp\n";
}

/* Each test is a process of its own, so the loader starts afresh. */
static void use_test_driver(const char *devices, const char *faults)
{
    const char *build = getenv("BUILD_DIR");
    ck_assert_msg(build, "BUILD_DIR is not set");
    autofree char *driver = xasprintf("%s/tests/driver/driver.so", build);
    autofree char *cache = xasprintf("%s/tests/driver/cache", build);
    ck_assert(directory_create(cache, NULL));
    unsetenv("ZE_AFFINITY_MASK");
    setenv("ZE_ENABLE_ALT_DRIVERS", driver, 1);
    setenv("TEST_DRIVER_CACHE", cache, 1);
    setenv("TEST_DRIVER_DEVICES", devices, 1);
    setenv("TEST_DRIVER_FAULTS", faults, 1);
}

static struct compute_device *open_device(const char *description, const char *faults)
{
    struct error error = {""};
    use_test_driver(description, faults);
    struct compute_device *device = backend->open(0, &error);
    ck_assert_msg(device, "%s", error.text);
    return device;
}

struct listing {
    cJSON *facts;
    struct device_info *devices;
    size_t count;
    bool listed;
};

static void listing_release(struct listing *listing)
{
    cJSON_Delete(listing->facts);
    free(listing->devices);
}
#define autolisting cleanup(listing_release) struct listing

static struct listing list(const char *devices, const char *faults)
{
    struct listing listing = {.facts = cJSON_CreateObject()};
    use_test_driver(devices, faults);
    listing.listed = backend->enumerate(listing.facts, &listing.devices, &listing.count, NULL);
    return listing;
}

START_TEST(lists_the_gpus_of_every_driver_and_no_npu)
{
    /* With several drivers the loader wraps their handles, which extension functions bypass. */
    setenv("ZE_ENABLE_LOADER_INTERCEPT", _i ? "1" : "0", 1);
    autolisting listing = list("3e92 address=none version=1.3.27191+9 type=integrated fp64=absent\n"
                               "7d1d type=npu\n"
                               "e20b address=0001:a3:1f.2 ip=20.1.4 fp64=emulated",
                               "");
    ck_assert_uint_eq(listing.count, 2);
    const struct device_info *old = &listing.devices[0], *card = &listing.devices[1];
    ck_assert_str_eq(old->driver_version, "1.3.27191");
    ck_assert_str_eq(old->pci_address, "");
    ck_assert(old->integrated && old->fp64 == FP64_ABSENT);
    ck_assert_str_eq(card->driver_version, "1.6.33578+15");
    ck_assert_str_eq(card->pci_address, "0001:a3:1f.2");
    ck_assert_uint_eq(card->device_id, 0xe20b);
    ck_assert_uint_eq(card->ip_version, 20U << 22 | 1U << 14 | 4U);
    ck_assert(!card->integrated && card->fp64 == FP64_SOFT_FLOAT);
    ck_assert_mem_ne(old->uuid, card->uuid, sizeof(old->uuid));

    ck_assert_str_eq(fact_text(listing.facts, "level_zero.state"), "ok");
    ck_assert_str_eq(fact_text(listing.facts, "level_zero.api_version"), "1.6");
    ck_assert_str_eq(fact_text(listing.facts, "runtime.version"), "1.6.33578+15");
    ck_assert(text_starts(fact_text(listing.facts, "loader.version"), "1."));
}

static const struct {
    const char *devices, *faults, *state, *error;
    size_t count;
} states[] = {
    {"", "", "no-driver", "zeInit returned ZE_RESULT_ERROR_UNINITIALIZED (0x78000001)", 0},
    {"7d1d type=npu", "", "no-driver", "no Level Zero driver lists a GPU", 0},
    /* Newer loaders list the devices themselves, so the faults are in a call that they never make.
     */
    {"56a0", "fail at=zeDeviceGetComputeProperties result=0x70001234", "failed",
     "zeDeviceGetComputeProperties returned an unknown result (0x70001234)", 0},
    {"56a0\n64a0", "lose at=zeDeviceGetComputeProperties device=0", "ok",
     "zeDeviceGetComputeProperties returned ZE_RESULT_ERROR_DEVICE_LOST (0x70000001)", 1},
};

START_TEST(says_why_a_gpu_is_not_listed)
{
    autolisting listing = list(states[_i].devices, states[_i].faults);
    ck_assert_uint_eq(listing.count, states[_i].count);
    ck_assert(listing.listed == (listing.count > 0));
    ck_assert_str_eq(fact_text(listing.facts, "level_zero.state"), states[_i].state);
    ck_assert_str_eq(fact_text(listing.facts, "level_zero.error"), states[_i].error);
}

/* Each launch scrambles one buffer into the other, so every change of order changes the result. */
struct chain {
    struct compute_device *device;
    struct compute_module *module;
    struct compute_kernel *kernel;
    struct compute_buffer *words[2], *reals;
    uint32_t seed[WORDS];
};

static void chain_open(struct chain *chain, const char *description)
{
    struct compute_device *device = chain->device = open_device(description, "");
    ck_assert((chain->module = compute_build_embedded(device, "jit", NULL, NULL)));
    ck_assert((chain->kernel = backend->kernel(device, chain->module, "jit_mix")));
    ck_assert((chain->words[0] = backend->allocate(device, MEMORY_DEVICE, BYTES)));
    ck_assert((chain->words[1] = backend->allocate(device, MEMORY_DEVICE, BYTES)));
    ck_assert((chain->reals = backend->allocate(device, MEMORY_DEVICE, BYTES)));
    for (uint32_t i = 0; i < WORDS; i++)
        chain->seed[i] = i;
}

static void chain_step(const struct chain *chain)
{
    for (size_t from = 0; from < 2; from++) {
        const struct compute_argument arguments[] = {
            ARG_BUFFER(chain->words[from]), ARG_BUFFER(chain->reals),
            ARG_BUFFER(chain->words[1 - from]), ARG_BUFFER(chain->reals), ARG_VALUE(float, 0)};
        struct compute_launch launch = {.group_size = {WORDS},
                                        .arguments = arguments,
                                        .argument_count = ARRAY_LENGTH(arguments)};
        ck_assert(backend->launch(chain->device, chain->kernel, &launch));
    }
}

static void chain_expect(const struct chain *chain, const uint32_t *got, size_t steps)
{
    uint32_t words[WORDS], next[WORDS];
    memcpy(words, chain->seed, BYTES);
    for (size_t launch = 0; launch < 2 * steps; launch++) {
        for (uint32_t i = 0; i < WORDS; i++) {
            uint32_t mirrored = words[WORDS - 1 - i] * 2654435761U + (WORDS - 1 - i);
            next[i] = mirrored ^ (mirrored >> 15);
        }
        memcpy(words, next, BYTES);
    }
    ck_assert_mem_eq(got, words, BYTES);
}

static const struct {
    enum queue_mode mode;
    const char *device;
} modes[] = {
    {QUEUE_REGULAR, "56a0"},
    {QUEUE_IMMEDIATE, "56a0 version=1.3.24595"},
    {QUEUE_IMMEDIATE, "56a0 version=1.6.33578"},
    {QUEUE_IMMEDIATE, "56a0 version=1.14.37020"},
};

START_TEST(copies_launches_and_replays_keep_their_order)
{
    struct chain chain;
    chain_open(&chain, modes[_i].device);
    struct compute_device *device = chain.device;
    ck_assert(backend->set_queue_mode(device, modes[_i].mode));
    ck_assert(backend->record_begin(device));
    chain_step(&chain);
    struct compute_recording *recording = backend->record_end(device);
    ck_assert(recording);

    for (size_t round = 0; round < 2; round++) {
        uint32_t got[STEPS][WORDS];
        ck_assert(backend->write(device, chain.words[0], 0, chain.seed, BYTES));
        for (size_t step = 0; step < STEPS; step++) {
            for (size_t replay = 0; replay < 3; replay++)
                ck_assert(backend->replay(device, recording));
            chain_step(&chain);
            ck_assert(backend->read(device, chain.words[0], 0, got[step], BYTES));
        }
        ck_assert(backend->finish(device));
        for (size_t step = 0; step < STEPS; step++)
            chain_expect(&chain, got[step], 4 * (step + 1));
    }
    backend->close(device);
}

START_TEST(what_queued_work_uses_outlives_its_release)
{
    struct chain chain;
    uint32_t got[WORDS];
    chain_open(&chain, modes[_i].device);
    struct compute_device *device = chain.device;
    ck_assert(backend->set_queue_mode(device, modes[_i].mode));
    ck_assert(backend->write(device, chain.words[0], 0, chain.seed, BYTES));
    chain_step(&chain);
    ck_assert(backend->read(device, chain.words[0], 0, got, BYTES));
    ck_assert(backend->release(device, chain.words[0]));
    backend->unload(device, chain.module);
    ck_assert(backend->finish(device));
    chain_expect(&chain, got, 1);

    ck_assert(backend->write(device, chain.words[1], 0, chain.seed, BYTES));
    backend->close(device);
}

START_TEST(only_a_relaxed_allocation_passes_the_limit)
{
    struct compute_device *device = open_device("56a0 max_allocation_mib=2 memory_mib=8", "");
    ck_assert(!backend->allocate(device, MEMORY_DEVICE, 4 * MIB) && device->refused);
    ck_assert_str_eq(device->error.text,
                     "zeMemAllocDevice returned ZE_RESULT_ERROR_UNSUPPORTED_SIZE (0x78000009)");
    ck_assert(backend->allocate(device, MEMORY_DEVICE_RELAXED, 4 * MIB));
    ck_assert(!backend->allocate(device, MEMORY_DEVICE_RELAXED, 16 * MIB) && device->refused);
    backend->close(device);
}

START_TEST(a_lost_device_is_not_called_again_to_close_it)
{
    struct compute_device *device = open_device("56a0", "lose at=copy\nabort at=*Destroy");
    struct compute_buffer *buffer = backend->allocate(device, MEMORY_DEVICE, 4);
    ck_assert(backend->write(device, buffer, 0, "abc", 4));
    ck_assert(!backend->finish(device));
    ck_assert(device->lost && !device->refused);
    backend->close(device);
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lists_the_gpus_of_every_driver_and_no_npu, 0, 2);
    tcase_add_loop_test(tests, says_why_a_gpu_is_not_listed, 0, ARRAY_LENGTH(states));
    tcase_add_loop_test(tests, copies_launches_and_replays_keep_their_order, 0,
                        ARRAY_LENGTH(modes));
    tcase_add_loop_test(tests, what_queued_work_uses_outlives_its_release, 0, ARRAY_LENGTH(modes));
    tcase_add_test(tests, only_a_relaxed_allocation_passes_the_limit);
    tcase_add_test(tests, a_lost_device_is_not_called_again_to_close_it);
}
