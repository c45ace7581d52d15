/*
 * What a probe works with, in the child. After a false or NULL result the probe just returns
 * false: the stage, the last call, the driver's error and the build log are reported for it.
 * Everything made here lives until the probe has ended.
 */
#pragma once

#include "probes/probe.h"
#include "worker/job.h"

struct probe_run {
    struct compute_device *device;
    const char *variant;  /* or NULL */
    const cJSON *facts;   /* the report's device, for fact_text() and the like */
    const cJSON *listing; /* for listing_open() */
    cJSON *result;
    const char *build_options; /* for probe_kernel; or NULL */
    struct buffer log;         /* the compiler's output */
    struct holding *holdings;
};

/* Runs the request's "probe" and "variant". */
job_function probe_job;
/* Frees all that a run holds. For a probe that makes a second run of its own. */
bool probe_run_end(struct probe_run *run);

/* Both set the status and the detail, and return false. */
bool probe_fail(struct probe_run *run, const char *format, ...) PRINTF_LIKE(2);
bool probe_unsupported(struct probe_run *run, const char *format, ...) PRINTF_LIKE(2);
/* After a failed call: "unsupported" if the driver only declined, else a failure. False. */
bool probe_refused(struct probe_run *run);
/* Sets the detail of a pass, and returns true. */
bool probe_pass(struct probe_run *run, const char *format, ...) PRINTF_LIKE(2);
void probe_set_outcome(struct probe_run *run, const char *outcome);

/* A kernel of the embedded kernels/FILE.cl, which is built once. */
struct compute_kernel *probe_kernel(struct probe_run *run, const char *file, const char *name);

/* Fills outputs before a launch, so that one which wrote nothing is told from a wrong one. */
enum {
    POISON_BYTE = 0xdb
};

/* Poisoned host memory that outlives any copy still queued. */
NEVER_NULL void *probe_host(struct probe_run *run, size_t size);
struct compute_buffer *probe_allocate(struct probe_run *run, enum memory_kind kind, size_t size);
/* Queues a copy; false for a NULL buffer too. */
bool probe_write(struct probe_run *run, const struct compute_buffer *buffer, size_t offset,
                 const void *host, size_t size);
/* A device buffer that will hold `host`, which must come from probe_host. */
struct compute_buffer *probe_input(struct probe_run *run, const void *host, size_t size);
/* A poisoned device buffer. */
struct compute_buffer *probe_output(struct probe_run *run, size_t size);
/* Waits for all queued work, enters the verify stage and returns a copy of the buffer. */
void *probe_fetch(struct probe_run *run, const struct compute_buffer *buffer);
void *probe_fetch_part(struct probe_run *run, const struct compute_buffer *buffer, size_t offset,
                       size_t size);
/* Releases every buffer and all host memory, but keeps the kernels. */
bool probe_release_memory(struct probe_run *run);

/* The largest power of two, up to `wanted`, that the device allows as a work-group's size. */
uint32_t probe_group_size(const struct probe_run *run, uint32_t wanted);

/* Queues a launch over as many whole work-groups as fit into `items`. */
bool probe_launch_list(struct probe_run *run, struct compute_kernel *kernel, uint32_t items,
                       uint32_t group_size, const struct compute_argument *arguments, size_t count);
#define probe_launch(run, kernel, items, group_size, ...)                               \
    probe_launch_list(                                                                  \
        run, kernel, items, group_size, (const struct compute_argument[]){__VA_ARGS__}, \
        sizeof((const struct compute_argument[]){__VA_ARGS__}) / sizeof(struct compute_argument))

/*
 * Comparisons with the host's answer. A NULL `got`, from a failed fetch, is just false. Otherwise
 * they fail the probe with the outcome no-effect or wrong-values, and name the first difference.
 */
bool probe_expect_words(struct probe_run *run, const char *what, const uint32_t *got,
                        const uint32_t *wanted, size_t count);
bool probe_expect_floats(struct probe_run *run, const char *what, const float *got,
                         const double *wanted, size_t count, double tolerance /* absolute */);
bool probe_expect_doubles(struct probe_run *run, const char *what, const double *got,
                          const double *wanted, size_t count, double tolerance /* absolute */);

/* Reproducible input: well-mixed bits, and a multiple of 2^-23 in [-1, 1). */
uint32_t probe_random_word(uint32_t seed);
float probe_random_float(uint32_t seed);

/* Runs and checks the kernel of kernels/jit.cl, in a module however built. */
bool probe_check_jit_module(struct probe_run *run, struct compute_module *module);
