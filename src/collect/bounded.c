#include "collect/bounded.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "util/clock.h"

#define OUTPUT_LIMIT (32 * MIB)

enum {
    EXIT_NOT_RUN = 127
};

/* False when the time or the room ran out before the end. */
static bool read_to_end(int fd, double deadline, struct buffer *output)
{
    for (double left; (left = deadline - clock_now()) > 0 && output->length <= OUTPUT_LIMIT;) {
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, (int)(left * 1000) + 1) <= 0)
            continue;
        char block[64 * KIB];
        ssize_t length = read(fd, block, sizeof block);
        if (length == 0)
            return true;
        if (length > 0)
            buffer_append(output, block, (size_t)length);
    }
    return false;
}

/* Polls, because a child that is stuck inside the kernel outlives even SIGKILL. */
static bool reap(pid_t child, double deadline, int *status)
{
    while (waitpid(child, status, WNOHANG) == 0) {
        if (clock_now() > deadline)
            return false;
        usleep(100);
    }
    return true;
}

static _Noreturn void be_child(void (*work)(const void *), const void *context, int output)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Were it left stuck holding our own stderr, whoever reads that would wait for ever. */
    if (dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0)
        _exit(EXIT_NOT_RUN);
    work(context);
    _exit(EXIT_SUCCESS);
}

int bounded_call(void (*work)(const void *context), const void *context, const char *name,
                 double seconds, struct buffer *output, struct error *error)
{
    int ends[2] = {-1, -1};
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0)
        be_child(work, context, ends[1]);
    if (child < 0)
        error_format(error, "%s could not start: %s", name, strerror(errno));
    autoclose int input = ends[0];
    closep(&ends[1]);
    if (child < 0)
        return -1;

    int status = 0;
    double deadline = clock_now() + seconds;
    if (!read_to_end(input, deadline, output) || !reap(child, deadline, &status)) {
        kill(child, SIGKILL);
        reap(child, clock_now() + 0.1, &status);
        if (output->length > OUTPUT_LIMIT)
            error_format(error, "%s wrote more than %zu MiB", name, OUTPUT_LIMIT / MIB);
        else
            error_format(error, "%s did not finish within %.3g s", name, seconds);
    } else if (WIFSIGNALED(status)) {
        error_format(error, "%s was ended by a signal: %s", name, strsignal(WTERMSIG(status)));
    } else if (WEXITSTATUS(status) == EXIT_NOT_RUN) {
        error_format(error, "%s could not be run", name);
    } else {
        return WEXITSTATUS(status);
    }
    return -1;
}

static void execute(const void *context)
{
    char *const *arguments = context;
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDERR_FILENO);
    setenv("LC_ALL", "C", 1);
    execvp(arguments[0], arguments);
    _exit(EXIT_NOT_RUN);
}

int bounded_run(const char *const *arguments, double seconds, struct buffer *output,
                struct error *error)
{
    return bounded_call(execute, arguments, arguments[0], seconds, output, error);
}
