/* The GPU lines that the kernel logs while a probe runs. */
#pragma once

#include "util/json.h"

struct kernel_log;

/* A cursor at the log's end. Where this user cannot read the log, it yields nothing. */
NEVER_NULL struct kernel_log *kernel_log_open(void);
void kernel_log_close(struct kernel_log *log);
DEFINE_CLEANUP(struct kernel_log, kernel_log_close);

/*
 * Adds the GPU lines logged since the last call as "probe-kernel-log" messages, and updates
 * device.wedged. A line goes to the device whose PCI address it names, else to `device`, an id
 * or NULL. Waits for no new line.
 */
void kernel_log_drain(struct kernel_log *log, cJSON *report, const char *device);

/* Takes in a whole log, as /dev/kmsg or dmesg prints it, as "kernel-log" messages and facts. */
void kernel_log_read_history(cJSON *report, const char *text);
