/* The probes. A new one is a file in this directory, a declaration here and a row in table.c. */
#pragma once

#include "worker/session.h"

struct probe_run;

/* Runs in a child, on an open device; probes/run.h has its tools. True is "pass". */
typedef bool probe_function(struct probe_run *run);

struct probe {
    const char *id;
    const char *summary; /* one line, for "probe --list" */
    enum level level;    /* the lowest level that has it */
    bool other_api; /* an Intel GPU also gets it on the API that its verdict does not rest on */
    bool risky;     /* can lose the device: runs last, after the checkpoint */
    /* Each is run and reported by itself, so one may crash and the next still run. Or NULL. */
    const char *const *variants;
    probe_function *run;
    /*
     * Instead of `run`, for a probe of the user's Python: works in the parent through
     * worker/job.h, and adds its own results. No other probe rules it out. It is called for each
     * device, or once with NULL if there is none; without --python, only when named.
     */
    void (*conduct)(struct session *session, const cJSON *device);
};

/* In the order in which they run; ends with a NULL id. */
extern const struct probe probes[];

/* NULL for an unknown id. */
const struct probe *probe_named(const char *id);

probe_function probe_init;
probe_function probe_memory;
probe_function probe_jit;
probe_function probe_fp64;
probe_function probe_fp16;
probe_function probe_bf16;
probe_function probe_subgroups;
probe_function probe_atomics;
probe_function probe_sycl;
probe_function probe_aot;
probe_function probe_foreach;
probe_function probe_large_alloc;
probe_function probe_stress;
void probe_torch(struct session *session, const cJSON *device);
