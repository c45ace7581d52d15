/* What the device can do at best, measured in the same run. Each result is checked. */
#pragma once

#include "probes/bench/rig.h"

/* FP32 operations a second, from multiply-adds that never leave the registers. */
bool ceiling_measure_peak(struct rig *rig, double *operations_per_second);

struct memory_ceilings {
    double device_bytes_per_second;   /* read plus written, by a kernel that copies */
    double transfer_bytes_per_second; /* from pinned host memory to the device */
    double host_bytes_per_second;     /* the host's own memcpy, between the transfers */
    double launch_seconds;            /* from queueing a tiny kernel to the end of the wait */
};

bool ceiling_measure_memory(struct rig *rig, size_t size, struct memory_ceilings *ceilings);
