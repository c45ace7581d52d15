/* --device: which of the devices found the run is about. */
#pragma once

#include "util/json.h"

/* NULL is "intel". */
bool selection_well_formed(const char *which, struct error *error);

/*
 * Numbers the devices, Intel GPUs first, moves those not chosen to "other_devices", and gives
 * the rest their back end. False when `which` names one device and there is no such device.
 */
bool devices_select(cJSON *report, const char *which, const char *backend, struct error *error);
