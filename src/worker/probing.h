/* Inside src/worker: what remedy trials share with ordinary probing. */
#pragma once

#include "probes/probe.h"
#include "worker/task.h"

/* Starts a probe in a task that has its api, its listing and its job's device set. */
void probe_task_start(struct session *session, struct task *task, const struct probe *probe,
                      const char *variant);
