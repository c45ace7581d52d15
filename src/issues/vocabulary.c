#include "issues/vocabulary.h"

#include "util/text.h"

const char *const layer_names[] = {"hardware", "firmware",    "kernel", "access",
                                   "runtime",  "compiler",    "loader", "sycl",
                                   "pytorch",  "application", NULL};
const char *const severity_names[] = {"error", "warning", "note", NULL};
const char *const certainty_names[] = {"confirmed", "likely", "possible", NULL};
const char *const action_names[] = {"retry", "reset-gpu", "fix-image", "drain-runner", NULL};

bool finding_firm(const cJSON *finding)
{
    return text_among(json_text(finding, "certainty"), "confirmed", "likely");
}

bool finding_counts_as(const cJSON *finding, const char *severity)
{
    return finding_firm(finding) && json_is(finding, "severity", severity) &&
           !json_true(finding, "waived");
}

bool finding_concerns(const cJSON *finding, const char *device_id)
{
    return !device_id || !json_text(finding, "device") || json_is(finding, "device", device_id);
}

const char *layer_default_action(const char *layer)
{
    return text_among(layer, "hardware", "firmware", "kernel") ? "drain-runner" : "fix-image";
}
