/* The child's side: this program, started again as "xpu-doctor --worker". */
#pragma once

#define WORKER_OPTION "--worker"

/* Serves the parent's jobs until it has no more. Returns the exit status. */
int worker_main(void);
