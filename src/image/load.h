/* Hands a library's images to the installed driver, one supervised job for each. */
#pragma once

#include "image/survey.h"
#include "worker/job.h"

/* Tries the images that the runtime would pick for the target, which must have a device. */
NEVER_NULL cJSON *load_images(struct session *session, const char *path,
                              const struct survey *survey, size_t target, bool all);

/* In the child. */
job_function load_image_job;
