/* One library on all targets: what it holds, and which image each kernel gets on each. */
#pragma once

#include "image/choice.h"

enum {
    LISTED_NAME_BYTES = 1000, /* template kernels have names of many kilobytes */
};

/* One image on one target. */
struct cell {
    struct choice choice;
    bool used; /* the runtime may pick this image for some kernel */
};

/* A count of kernels, and the names of the first few. */
struct name_sample {
    size_t count;
    cJSON *names;
};

struct tally {
    size_t kernels[OUTCOME_COUNT];
    struct choice example[OUTCOME_COUNT];
    size_t example_image[OUTCOME_COUNT];
    struct name_sample poisoned;
};

/* Start from the first three. */
struct survey {
    const struct library *library;
    const struct targets *targets;
    double deadline;
    bool timed_out;
    struct cell *cells;
    struct tally *tallies; /* one for each target */
    size_t kernel_count, compressed_images, patch_token_images;
    cJSON *code; /* [{format, built_for, images}] */
    cJSON *extensions;
    struct name_sample fp64, poisoned;
};

bool survey_run(struct survey *survey, struct error *error);
void survey_release(struct survey *survey);
#define autosurvey cleanup(survey_release) struct survey

static inline struct cell *survey_cell(const struct survey *survey, size_t image, size_t target)
{
    return &survey->cells[image * survey->targets->count + target];
}

/* Fills an entry of the report's "binaries". */
void survey_describe(const struct survey *survey, cJSON *binary);
/* Sets "kernels" to the first few names of an image's kernels, and "kernel_count". */
void survey_name_kernels(const struct library *library, size_t image, cJSON *object);
