/*
 * A listing is one device as one API lists it: index, name, type (gpu, cpu or other), subdevice,
 * fp64 and, where the driver says, address, uuid, vendor, product, ip_version, driver_version,
 * memory_bytes and max_allocation_bytes. These functions run in the child.
 */
#pragma once

#include "worker/job.h"

/* Sets "listings" and "facts" for the request's "backend". */
job_function listing_job;

/* Opens the device that another process listed, wherever it stands in this one's list. */
struct compute_device *listing_open(const struct compute_backend *backend, const cJSON *listing,
                                    struct error *error);
