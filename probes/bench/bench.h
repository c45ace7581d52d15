/* The training benchmark (docs/benchmark.md). */
#pragma once

#include "worker/job.h"

bool bench_preset_exists(const char *name);

/*
 * Trains on one of the report's devices, in a child. Adds the probe result "train", an entry of
 * "benchmarks" and the facts of known-issues/facts/bench.json. With no preset, one is chosen.
 */
void session_run_benchmark(struct session *session, cJSON *device, const char *preset);

/*
 * The child's part. The request may have "preset", "single_tensor" and "sysfs"; the figures go
 * into the result's "figures".
 */
job_function bench_job;
