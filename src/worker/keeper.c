#include "worker/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "util/file.h"
#include "worker/job.h"
#include "worker/sandbox.h"

enum {
    /* A process stuck in the kernel outlives SIGKILL, and nobody waits longer than this for it. */
    PATIENCE_MS = 1000,
    NOT_STARTED_STATUS = 127,
};

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};

/* Global, since a signal handler needs it. Changed only while signals are blocked. */
static struct {
    bool tethered;
    pid_t owner;
    int our_end, keepers_end;
    pid_t *pids;
    size_t count;
    struct sigaction displaced[ARRAY_LENGTH(ending_signals)];
} keepers;

static void notify_parent(int start_errno, int wait_status)
{
    struct keeper_notice notice = {start_errno, wait_status};
    send(NOTICE_FD, &notice, sizeof notice, MSG_NOSIGNAL);
}

static _Noreturn void child_execute(const struct child_plan *plan, const char *directory)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    /* In argv[0] too: an interpreter finds its environment from the path that started it. */
    size_t count = 0;
    while (plan->arguments[count])
        count++;
    char **arguments = xcalloc(count + 1, sizeof *arguments);
    memcpy(arguments, plan->arguments, count * sizeof *arguments);
    if (strchr(arguments[0], '/'))
        arguments[0] = path_absolute(arguments[0]);

    sandbox_enter(directory, plan->kept_cache, plan->environment);
    execvp(arguments[0], arguments);
    notify_parent(errno, 0);
    _exit(NOT_STARTED_STATUS);
}

static bool descriptors_arrange(const int fds[TETHER_FD])
{
    /* Out of the way first: one descriptor's number may be another's destination. */
    int moved[KEEPER_FD_COUNT];
    for (int fd = 0; fd < KEEPER_FD_COUNT; fd++)
        moved[fd] =
            fcntl(fd == TETHER_FD ? keepers.keepers_end : fds[fd], F_DUPFD, KEEPER_FD_COUNT);
    for (int fd = 0; fd < KEEPER_FD_COUNT; fd++)
        if (dup3(moved[fd], fd, fd >= NOTICE_FD ? O_CLOEXEC : 0) < 0)
            return false;
    closefrom(KEEPER_FD_COUNT);
    return true;
}

static void deaths_acknowledge(int deaths)
{
    struct signalfd_siginfo death;
    while (read(deaths, &death, sizeof death) > 0)
        continue;
}

/* Returns when the child has ended or is no longer wanted. It stays unreaped, to hold its id. */
static void child_watch(pid_t child, int deaths)
{
    struct pollfd watched[] = {
        {.fd = NOTICE_FD, .events = POLLIN},
        {.fd = TETHER_FD, .events = POLLIN},
        {.fd = deaths, .events = POLLIN},
    };
    while (poll(watched, ARRAY_LENGTH(watched), -1) < 0 ||
           !(watched[0].revents || watched[1].revents)) {
        deaths_acknowledge(deaths);
        siginfo_t end = {0};
        if (waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid) {
            notify_parent(0, end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0)
                                                       : W_EXITCODE(0, end.si_status));
            return;
        }
    }
}

/* Descendants that left the child's process group become the keeper's own when orphaned. */
static void orphans_kill(void)
{
    autoglob processes = {0};
    glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &processes);
    for (size_t index = 0; index < processes.gl_pathc; index++) {
        autofree char *status = file_read_value(processes.gl_pathv[index]);
        const char *name_end = status ? strrchr(status, ')') : NULL; /* "PID (NAME) S PARENT" */
        if (name_end && strtol(name_end + strlen(") S"), NULL, 10) == getpid())
            kill((pid_t)strtol(status, NULL, 10), SIGKILL);
    }
}

static void descendants_kill(pid_t child, int deaths, const char *directory)
{
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    bool child_gone = false;
    int patience = PATIENCE_MS / 2;
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        child_gone |= reaped == child;
        if (reaped)
            continue;
        if (child_gone)
            orphans_kill();
        if (poll(&(struct pollfd){.fd = deaths, .events = POLLIN}, 1, patience) == 0) {
            sandbox_remove(directory);
            patience = -1;
        }
        deaths_acknowledge(deaths);
    }
}

/* Runs with every signal blocked. */
static _Noreturn void keeper_run(const struct child_plan *plan, const int fds[TETHER_FD])
{
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);
    if (!descriptors_arrange(fds))
        _exit(NOT_STARTED_STATUS);

    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    char *directory = sandbox_create();
    int deaths = signalfd(-1, &child_signal, SFD_NONBLOCK | SFD_CLOEXEC);
    pid_t child = deaths < 0 ? -1 : fork();
    if (child == 0)
        child_execute(plan, directory);
    if (child < 0) {
        notify_parent(errno, 0);
    } else {
        setpgid(child, child);
        /* Not close(): a preloaded library that wraps it has stale ideas about these numbers. */
        close_range(0, NOTICE_FD - 1, 0);
        child_watch(child, deaths);
        descendants_kill(child, deaths, directory);
    }
    sandbox_remove(directory);
    _exit(0);
}

/* Safe in a signal handler. */
static void tether_cut(void)
{
    close(keepers.keepers_end);
    shutdown(keepers.our_end, SHUT_WR);
    bool all_ended = poll(&(struct pollfd){.fd = keepers.our_end}, 1, PATIENCE_MS) > 0;
    close(keepers.our_end);
    for (size_t index = 0; index < keepers.count; index++)
        waitpid(keepers.pids[index], NULL, all_ended ? 0 : WNOHANG);
    for (size_t index = 0; index < ARRAY_LENGTH(ending_signals); index++)
        sigaction(ending_signals[index], &keepers.displaced[index], NULL);
    keepers.tethered = false;
}

static void end_by_signal(int number)
{
    if (getpid() == keepers.owner)
        tether_cut();
    else /* a fork that inherited the handler */
        signal(number, SIG_DFL);
    sigset_t this_one;
    sigemptyset(&this_one);
    sigaddset(&this_one, number);
    sigprocmask(SIG_UNBLOCK, &this_one, NULL);
    raise(number);
    _exit(128 + number); /* a container's first process is immune to its own signals */
}

static bool tether_tie(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    keepers.our_end = ends[0];
    keepers.keepers_end = ends[1];
    keepers.tethered = true;
    keepers.owner = getpid();

    struct sigaction action = {.sa_handler = end_by_signal};
    sigfillset(&action.sa_mask);
    for (size_t index = 0; index < ARRAY_LENGTH(ending_signals); index++) {
        sigaction(ending_signals[index], NULL, &keepers.displaced[index]);
        if (keepers.displaced[index].sa_handler != SIG_IGN)
            sigaction(ending_signals[index], &action, NULL);
    }
    return true;
}

static sigset_t signals_block(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    return before;
}

static void signals_restore(const sigset_t *before)
{
    sigprocmask(SIG_SETMASK, before, NULL);
}

bool keeper_start(const struct child_plan *plan, const int fds[TETHER_FD])
{
    cleanup(signals_restore) __attribute__((unused)) sigset_t before = signals_block();
    if (!keepers.tethered && !tether_tie())
        return false;
    pid_t pid = fork();
    if (pid == 0)
        keeper_run(plan, fds);
    if (pid < 0)
        return false;
    keepers.pids = xreallocarray(keepers.pids, keepers.count + 1, sizeof *keepers.pids);
    keepers.pids[keepers.count++] = pid;
    return true;
}

void keepers_dismiss(void)
{
    cleanup(signals_restore) __attribute__((unused)) sigset_t before = signals_block();
    if (keepers.tethered)
        tether_cut();
    free(steal(keepers.pids));
    keepers.count = 0;
}
