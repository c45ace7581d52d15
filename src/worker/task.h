/* Inside src/worker: the session's state, and jobs that are under way. */
#pragma once

#include "worker/child.h"
#include "worker/job.h"

enum api {
    API_LEVEL_ZERO,
    API_OPENCL,
    API_COUNT,
};

struct api_names {
    const char *backend; /* as in a report */
    const char *fact;    /* as in the names of facts */
    const char *title;
};

extern const struct api_names api_names[API_COUNT];

struct api_state {
    cJSON *listings;    /* see listing.h and merge.h */
    cJSON *ending;      /* of the job that asked for them; NULL if none did */
    struct child *idle; /* workers that have failed at nothing yet */
};

struct session {
    struct session_config config;
    cJSON *report;
    char *executable;
    char *kept_cache;
    struct api_state apis[API_COUNT];
    struct task *asking;           /* one for each API, while they list their devices */
    cJSON *results;                /* the report's probe results, or a trial's */
    const cJSON *trial;            /* the variables of the trial under way, or NULL */
    struct kernel_log *kernel_log; /* from the first probe or job on */
    long oom_kills;
    bool timed_out;
};

struct task {
    struct job job;
    enum api api;
    const cJSON *listing; /* the device to open, or NULL */
    struct child *child;
    double started;
    cJSON *ending; /* set when the task is over; see session_run_job */
    char *printed; /* set with it: more of the output than its stderr holds */
};

/* The API that the device's verdict rests on. */
enum api device_api(const cJSON *device);
/* The listing of the device's first tile in that API, or NULL. */
const cJSON *session_listing(const struct session *session, enum api api, const cJSON *device);
/* The result that says why the API does not list the device. */
NEVER_NULL cJSON *session_explain_absence(const struct session *session, enum api api,
                                          const cJSON *device);
/* Around work on a device: what the kernel logs meanwhile becomes messages. `device` may be NULL.
 */
void session_watch_kernel(struct session *session);
void session_read_kernel(struct session *session, const cJSON *device);
void session_progress(const struct session *session, const char *activity);
/* The kernel's count of processes killed for lack of memory. */
long oom_kill_count(void);

/* Ends the idle workers of that API, all but `spared` of them. */
void idle_workers_end(struct api_state *api, size_t spared);

/* Starts the task's job, which may end at once. */
void task_start(struct session *session, struct task *task);
/* Returns once a running task has ended; false if none was running. */
bool tasks_wait(struct session *session, struct task *tasks, size_t count);
/* Frees what an ended task holds, and zeroes it. */
void task_clear(struct task *task);
