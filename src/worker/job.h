/*
 * A job is work done in a supervised child: a function of this program, or an outside program.
 * To add a function, give it a row in src/worker/jobs.c.
 */
#pragma once

#include "compute/compute.h"
#include "worker/session.h"

/* ---- In the parent ---- */

struct job {
    const char *name;     /* a row of the job table */
    const cJSON *request; /* handed to that row's function; may be NULL */

    /*
     * Instead of a name: the arguments of an outside program, then NULL. It starts in an empty
     * directory with private caches, and may write one JSON object a line to descriptor 3.
     * {"step": NAME, "stage": STAGE} becomes its last call and restarts the step deadline ("build"
     * has the longer one); {"progress": TEXT} is shown; any other object goes to on_result.
     */
    const char *const *program;

    /* The report's device; a function gets it open, on its device.backend. May be NULL. */
    const cJSON *device;
    const cJSON *environment; /* more variables, as an object of strings; may be NULL */
    const char *activity;     /* for the progress line; may be NULL */

    /* Gets each streamed result at once, so a later crash loses none. May be NULL. */
    void (*on_result)(const cJSON *result, void *context);
    void *context;
};

/*
 * Runs the job to its end, and returns how that was, shaped as a probe result without an id:
 * device, backend, status, seconds and, where they apply, stage, outcome, detail, last_call,
 * signal, exit_code and stderr, with whatever the function put in `result`. The status is
 * "skipped" when the run's deadline came first. A program that exits with 0 has passed; any other
 * exit status is "fail", and a signal "crash". The caller owns the object.
 */
NEVER_NULL cJSON *session_run_job(struct session *session, const struct job *job);

/* Gives `result` that id, and hands it to the report's probe results. */
void session_add_result(struct session *session, const char *id, cJSON *result);

cJSON *session_report(const struct session *session);
const struct session_config *session_config(const struct session *session);

/* Children start elsewhere, so a path in a request goes through this. Links stay as they are. */
NEVER_NULL char *path_absolute(const char *path);

/* ---- In the child ---- */

/*
 * `device` is closed afterwards. True is "pass". False is "fail", with the journal's stage and
 * last call and device->error as the detail, unless `result` has a status or detail of its own.
 */
typedef bool job_function(struct compute_device *device, const cJSON *request, cJSON *result);

/* Streams an object to the parent's on_result. */
void job_emit(const cJSON *result);
/* Replaces the progress line. */
void job_progress(const char *format, ...) PRINTF_LIKE(1);

/*
 * Runs a tool from PATH as one build step of the current job, in the child's working directory,
 * and appends the start of what it prints to `output`. The journal names it, and a hang ends the
 * job as "timeout". Returns its wait status, or -1 with errno set when it cannot be started.
 */
int job_run_tool(const char *const *arguments, struct buffer *output);
