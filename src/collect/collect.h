/* Facts that need neither root nor a driver: files, the kernel log, the environment. */
#pragma once

#include "issues/database.h"
#include "util/json.h"

/*
 * Adds the machine's facts, and a device for each PCI GPU. `python` may be NULL. A source that
 * hangs is given up at `deadline`, on clock_now()'s clock, or a second after it began if later.
 */
void collect_machine(cJSON *report, const struct database *database, const char *python,
                     double deadline);

/* Adds the facts that depend on what the drivers listed, such as device.assigned. */
void collect_after_enumeration(cJSON *report);

/* The interpreter that `--python` names: itself, by name on PATH, or through its environment. */
char *python_interpreter(const char *choice, struct error *error);
