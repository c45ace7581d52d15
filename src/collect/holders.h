/* A client's entry in /proc/PID/fdinfo, as the kernel's drm-usage-stats describes it. */
#pragma once

#include <stdbool.h>

/* The bytes that the client holds: video memory on a card, else system memory. -1 if not given. */
double fdinfo_memory_bytes(const char *fdinfo, bool discrete);
