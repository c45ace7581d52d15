/* Remedy trials: session_run_trial() in session.h. */
#pragma once

#include <stdbool.h>

/* Whether a trial may set that variable to that value. */
bool trial_allows(const char *name, const char *value);
