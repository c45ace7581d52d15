#include "worker/task.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "report/report.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/text.h"
#include "worker/worker.h"

/* Longer than the kernel drivers take to reset a hung GPU, so that a reset is seen as one. */
#define STEP_SECONDS 30.0
#define BUILD_SECONDS 120.0
#define STDERR_LIMIT (8 * KIB)

long oom_kill_count(void)
{
    autofree char *counters = file_read_value("/proc/vmstat");
    const char *line = counters ? strstr(counters, "\noom_kill ") : NULL;
    return line ? strtol(line + strlen("\noom_kill "), NULL, 10) : 0;
}

static double step_limit(const struct session *session, const struct task *task)
{
    bool building = journal_read_stage(task->child->journal) == STAGE_BUILD;
    if (session->config.step_timeout > 0)
        return session->config.step_timeout;
    return building ? BUILD_SECONDS : STEP_SECONDS;
}

static double step_deadline(const struct session *session, const struct task *task)
{
    /* fmin also discards a time that a crashing driver has overwritten. */
    return fmin(task->child->journal->step_started, clock_now()) + step_limit(session, task);
}

static bool child_is_shared(const struct session *session, const struct task *task)
{
    return !task->job.program && !task->job.environment && !session->trial;
}

static cJSON *ending_new(const struct task *task, const char *status)
{
    cJSON *ending = cJSON_CreateObject();
    json_set_text(ending, "device", json_text(task->job.device, "id"));
    if (!task->job.program)
        json_set_text(ending, "backend", api_names[task->api].backend);
    json_set_text(ending, "status", status);
    return ending;
}

/* An ending that the child could not report: the journal says how far it had come. */
static cJSON *ending_from_journal(const struct task *task, const char *status)
{
    const struct journal *journal = task->child->journal;
    autofree char *call = xstrndup(journal->call, sizeof journal->call);
    cJSON *ending = ending_new(task, status);
    json_set_text(ending, "stage", stage_names[journal_read_stage(journal)]);
    json_set_text(ending, "last_call", *call ? call : NULL);
    return ending;
}

static void task_end(struct session *session, struct task *task, cJSON *ending, bool reusable)
{
    task->ending = ending;
    json_set_number(ending, "seconds", round((clock_now() - task->started) * 1e3) / 1e3);
    if (!task->child)
        return;
    task->printed = child_output(task->child, PRINTED_LIMIT);
    autofree char *tail = child_output(task->child, STDERR_LIMIT);
    json_set_text(ending, "stderr", *tail ? tail : NULL);
    buffer_release(&task->child->printed);

    struct api_state *api = &session->apis[task->api];
    if (reusable && child_is_shared(session, task)) {
        task->child->next = api->idle;
        api->idle = steal(task->child);
    } else {
        child_free(steal(task->child));
    }
}

void idle_workers_end(struct api_state *api, size_t spared)
{
    struct child **link = &api->idle;
    for (; *link && spared; spared--)
        link = &(*link)->next;
    while (*link) {
        struct child *child = *link;
        *link = child->next;
        child_free(child);
    }
}

/* Not finding the user's program is a failure; not starting a worker says nothing of the GPU. */
static cJSON *ending_not_started(const struct task *task, int cause)
{
    bool our_fault = !task->job.program || cause == EAGAIN || cause == ENOMEM || cause == EMFILE;
    cJSON *ending = ending_new(task, our_fault ? "skipped" : "fail");
    json_set_text(ending, "stage", stage_names[STAGE_INIT]);
    json_set_format(ending, "detail", "cannot start %s: %s",
                    task->job.program ? task->job.program[0] : "a worker process", strerror(cause));
    return ending;
}

/* Without a limit of the user's, a failed allocation may be the driver's own runaway. */
static bool allocation_hit_limit(const char *printed)
{
    struct rlimit space;
    return getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY &&
           (text_has(printed, "std::bad_alloc") || text_has(printed, "LLVM ERROR: out of memory"));
}

static bool memory_ran_out(const struct session *session, const struct task *task)
{
    int status = task->child->end.wait_status;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT)
        return allocation_hit_limit(buffer_text(&task->child->printed));
    if (WIFSIGNALED(status))
        return WTERMSIG(status) == SIGKILL && oom_kill_count() > session->oom_kills;
    return WEXITSTATUS(status) == EXIT_INCONCLUSIVE &&
           text_ends(buffer_text(&task->child->printed), "xpu-doctor: out of memory\n");
}

static cJSON *ending_of_process(const struct session *session, const struct task *task)
{
    const struct keeper_notice *end = &task->child->end;
    if (end->start_errno)
        return ending_not_started(task, end->start_errno);
    if (task->job.program && end->wait_status == 0)
        return ending_new(task, "pass");

    cJSON *ending = ending_from_journal(task, "crash");
    const char *call = json_text_or(ending, "last_call", "start-up");
    if (memory_ran_out(session, task)) {
        json_set_text(ending, "status", "skipped");
        json_set_format(ending, "detail", "memory ran out in %s", call);
    } else if (WIFSIGNALED(end->wait_status)) {
        int number = WTERMSIG(end->wait_status);
        const char *name = sigabbrev_np(number);
        json_set_format(ending, "signal", "SIG%s", name ? name : "RT");
        json_set_format(ending, "detail", "the process died of %s (%s) in %s",
                        json_text(ending, "signal"), strsignal(number), call);
    } else {
        /* A worker never exits in the middle of a job: there a driver has called exit(). */
        json_set_text(ending, "status", task->job.program ? "fail" : "crash");
        json_set_number(ending, "exit_code", WEXITSTATUS(end->wait_status));
        json_set_format(ending, "detail", "the process exited with status %d in %s",
                        WEXITSTATUS(end->wait_status), call);
    }
    return ending;
}

static void task_end_as_reported(struct session *session, struct task *task, const cJSON *message)
{
    cJSON *ending = ending_new(task, "fail");
    json_each(field, json_get(message, "done"))
        json_set(ending, field->string, cJSON_Duplicate(field, true));
    json_each(library, session->trial ? NULL : json_get(message, "libraries"))
        fact_append(session->report, "loaded.libraries", library->valuestring, "dl_iterate_phdr");
    task_end(session, task, ending, !probe_failed(ending) && !task->child->ended);
}

static void task_take_message(struct session *session, struct task *task, const cJSON *message)
{
    const struct job *job = &task->job;
    if (json_text(message, "progress")) {
        session_progress(session, json_text(message, "progress"));
    } else if (job->program && json_text(message, "step")) {
        int stage = text_index(json_text(message, "stage"), stage_names);
        journal_write(task->child->journal, stage < 0 ? STAGE_LAUNCH : (enum stage)stage,
                      json_text(message, "step"));
    } else if (!job->program && cJSON_IsObject(json_get(message, "done"))) {
        task_end_as_reported(session, task, message);
    } else {
        const cJSON *result = job->program ? message : json_get(message, "result");
        if (result && job->on_result)
            job->on_result(result, job->context);
    }
}

static void task_advance(struct session *session, struct task *task)
{
    /* Judged before reading, so that time which the parent spent stopped is never the child's. */
    double now = clock_now();
    child_exchange(task->child);
    for (cJSON *message; task->child && (message = child_receive(task->child));) {
        task_take_message(session, task, message);
        cJSON_Delete(message);
    }
    if (!task->child)
        return;

    cJSON *ending = NULL;
    if (task->child->ended) {
        ending = ending_of_process(session, task);
    } else if (now >= step_deadline(session, task)) {
        ending = ending_from_journal(task, "timeout");
        json_set_format(ending, "detail", "%s did not finish within %g s",
                        json_text_or(ending, "last_call", "start-up"), step_limit(session, task));
    } else if (now >= session->config.deadline) {
        session->timed_out = true;
        ending = ending_from_journal(task, "skipped");
        json_set_format(ending, "detail", "the run's deadline came during %s",
                        json_text_or(ending, "last_call", "start-up"));
    }
    if (ending)
        task_end(session, task, ending, false);
}

static struct child *child_for_task(struct session *session, const struct task *task)
{
    struct api_state *api = &session->apis[task->api];
    if (child_is_shared(session, task) && api->idle) {
        struct child *child = api->idle;
        api->idle = child->next;
        return child;
    }

    autojson *environment = cJSON_CreateObject();
    json_each(variable, task->job.environment)
        json_set(environment, variable->string, cJSON_Duplicate(variable, true));
    json_each(variable, session->trial)
        json_set(environment, variable->string, cJSON_Duplicate(variable, true));

    const char *const worker[] = {session->executable, WORKER_OPTION, NULL};
    return child_start(&(struct child_plan){
        .arguments = task->job.program ? task->job.program : worker,
        .kept_cache = child_is_shared(session, task) ? session->kept_cache : NULL,
        .environment = environment,
    });
}

void task_start(struct session *session, struct task *task)
{
    task->started = clock_now();
    if (task->started >= session->config.deadline) {
        session->timed_out = true;
        task_end(session, task, ending_new(task, "skipped"), false);
        json_set_text(task->ending, "detail", "the run's deadline came first");
        return;
    }
    if (task->job.activity)
        session_progress(session, task->job.activity);
    task->child = child_for_task(session, task);
    if (!task->child) {
        task_end(session, task, ending_not_started(task, errno), false);
        return;
    }
    journal_write(task->child->journal, STAGE_INIT, "");
    if (task->job.program)
        return;

    autojson *order = cJSON_CreateObject();
    json_set_text(order, "job", task->job.name);
    json_set_text(order, "backend", api_names[task->api].backend);
    if (task->listing)
        json_set(order, "device", cJSON_Duplicate(task->listing, true));
    if (task->job.request)
        json_set(order, "request", cJSON_Duplicate(task->job.request, true));
    child_send(task->child, order);
}

bool tasks_wait(struct session *session, struct task *tasks, size_t count)
{
    autofree struct pollfd *fds = xcalloc(count * CHILD_POLL_COUNT, sizeof *fds);
    for (bool any_ended = false; !any_ended;) {
        size_t running = 0;
        double wake = session->config.deadline;
        for (struct task *task = tasks; task < tasks + count; task++)
            if (task->child) {
                child_prepare_poll(task->child, &fds[CHILD_POLL_COUNT * running++]);
                wake = fmin(wake, step_deadline(session, task));
            }
        if (!running)
            return false;

        /* A step that follows a build has a nearer deadline, and nothing announces it. */
        double seconds = fmin(fmax(wake - clock_now(), 0), STEP_SECONDS);
        poll(fds, CHILD_POLL_COUNT * running, (int)ceil(seconds * 1e3));
        for (struct task *task = tasks; task < tasks + count; task++)
            if (task->child) {
                task_advance(session, task);
                any_ended |= !task->child;
            }
    }
    return true;
}

void task_clear(struct task *task)
{
    cJSON_Delete(task->ending);
    free(task->printed);
    *task = (struct task){0};
}
