#pragma once

/* Bytes that this process can still take, within its control groups; INFINITY when unknown. */
double host_memory_available(const char *root /* of /proc and /sys; "" for this machine's */);
