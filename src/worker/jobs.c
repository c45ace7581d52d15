#include "worker/jobs.h"

#include "image/load.h"
#include "probes/bench/bench.h"
#include "probes/run.h"
#include "util/text.h"
#include "worker/journal.h"
#include "worker/listing.h"

/* Lets the drivers' destructors run, as they would at the end of the user's program. */
static bool unload_job(struct compute_device *device, const cJSON *request, cJSON *result)
{
    (void)device, (void)request, (void)result;
    journal_call("exit");
    exit(EXIT_SUCCESS);
}

static const struct {
    const char *name;
    job_function *function;
} jobs[] = {
    {"bench", bench_job}, {"enumerate", listing_job}, {"load-image", load_image_job},
    {"probe", probe_job}, {"unload", unload_job},
};

job_function *job_named(const char *name)
{
    for (size_t index = 0; index < ARRAY_LENGTH(jobs); index++)
        if (text_is(jobs[index].name, name))
            return jobs[index].function;
    return NULL;
}
