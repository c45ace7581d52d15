/* What the driver does with one image on one target, by the compute runtime's own rules. */
#pragma once

#include "image/library.h"
#include "image/target.h"

/* From best to worst. */
enum outcome {
    OUTCOME_NATIVE,
    OUTCOME_JIT,
    OUTCOME_UNKNOWN,
    OUTCOME_UNUSABLE,
    OUTCOME_COUNT,
};

/* Why; the first two are the native ones. */
enum __attribute__((packed)) cause {
    CAUSE_BUILT_FOR_IT,
    CAUSE_COMPATIBLE,
    CAUSE_ONLY_IR,
    CAUSE_OTHER_GPUS,
    CAUSE_PATCH_TOKENS,
    CAUSE_CACHE_POLICY,
    CAUSE_NOT_OFFERED, /* the SYCL runtime does not hand the image to this GPU's driver */
    CAUSE_UNKNOWN_GPU,
    CAUSE_UNKNOWN_REVISION,
    CAUSE_UNKNOWN_FORMAT,
    CAUSE_UNKNOWN_ORDER,
};

struct choice {
    enum cause cause;
    bool has_ir;
};

/* Sets `taken` to the member whose native code the driver uses, or to NULL. */
struct choice choice_make(const struct image *image, const struct program *program,
                          const struct target *target, const struct member **taken);
enum outcome choice_outcome(struct choice choice);
const char *choice_reason(struct choice choice);
const char *outcome_name(enum outcome outcome);
