/* One physical device is one device of the report, however many APIs and tiles show it. */
#pragma once

#include "worker/task.h"

/*
 * Finds or adds the report's device for each listing (see listing.h), and writes its id into the
 * listing as "device", with a "tile" number from the second tile on. An Intel GPU that another
 * vendor's OpenCL driver lists, and a second copy of a listing, get no id. An array may be NULL.
 */
void listings_merge(cJSON *report, cJSON *const listings[API_COUNT]);

bool listing_is_intel_gpu(const cJSON *listing);
