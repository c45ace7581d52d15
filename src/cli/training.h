/* The benchmark's place in a run: which devices get it, and its baseline. */
#pragma once

#include "cli/run.h"

/* Checks --preset and reads --baseline, so that a mistake shows before any work is done. */
bool training_prepare(struct run *run);
/* The report must have been matched: a broken device is skipped, with the reason. */
void training_run(struct run *run);
