/* A client's entry in /proc/PID/fdinfo, as the kernel's drm-usage-stats describes it. */
#pragma once

#include <stdbool.h>

/* The bytes of video memory, or for a GPU that has none of system memory, that the client holds. */
double fdinfo_memory_bytes(const char *fdinfo, bool discrete);
