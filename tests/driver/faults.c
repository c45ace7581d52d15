#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>

#include "tests/driver/driver.h"
#include "util/file.h"

struct fault {
    const struct line *line;
    char *pattern;
    uint64_t visits;
};

void log_line(const char *format, ...)
{
    const char *path = getenv("TEST_DRIVER_LOG");
    autofclose FILE *log = path ? fopen(path, "ae") : NULL;
    if (!log)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(log, format, arguments);
    va_end(arguments);
    fputc('\n', log);
}

void misuse(const char *message)
{
    log_line("misuse %s", message);
    fprintf(stderr, "test driver: %s\n", message);
    abort();
}

/* Past any handler, such as a sanitizer's or LLVM's, that would print a report of its own. */
static void die_of(int signal_number)
{
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void flood(uint64_t mebibytes)
{
    static const char line[] = "test driver: this line floods stderr, over and over and over...\n";
    autobuffer block = {0};
    while (block.length < MIB)
        buffer_add(&block, line);
    for (uint64_t sent = 0; !mebibytes || sent < mebibytes; sent++)
        file_write_all(STDERR_FILENO, block.data, block.length);
}

static ze_result_t fault_carry_out(const struct line *line, ze_device_handle_t device,
                                   enum damage *damage)
{
    if (line->text)
        dprintf(line_starts(line, "stdout") ? STDOUT_FILENO : STDERR_FILENO, "%s\n", line->text);

    if (line_starts(line, "fail"))
        return (ze_result_t)line_number(line, "result", ZE_RESULT_ERROR_UNKNOWN);
    if (line_starts(line, "lose")) {
        if (device)
            device->lost = true;
        return ZE_RESULT_ERROR_DEVICE_LOST;
    }

    if (line_starts(line, "abort"))
        die_of(SIGABRT);
    else if (line_starts(line, "segfault"))
        die_of(SIGSEGV);
    else if (line_starts(line, "exit"))
        exit((int)line_number(line, "code", 0));
    else if (line_starts(line, "hang"))
        for (;;)
            pause();
    else if (line_starts(line, "sleep"))
        usleep((useconds_t)line_number(line, "ms", 100) * 1000);
    else if (line_starts(line, "flood"))
        flood(line_number(line, "mib", 16));
    else if (damage && line_starts(line, "skip"))
        *damage = DAMAGE_SKIP;
    else if (damage && line_starts(line, "flip"))
        *damage = DAMAGE_FLIP;
    else if (damage && line_starts(line, "wrong"))
        *damage = DAMAGE_WRONG;
    else
        require(line_starts(line, "stdout") || line_starts(line, "stderr"),
                "TEST_DRIVER_FAULTS has an action that is unknown, or impossible at its point");
    return ZE_RESULT_SUCCESS;
}

static bool fault_is_due(struct fault *fault, const char *point, ze_device_handle_t device)
{
    if (fnmatch(fault->pattern, point, 0) != 0)
        return false;
    autofree char *cure = line_value(fault->line, "unless", NULL);
    uint64_t position = line_number(fault->line, "device", UINT64_MAX);
    if ((cure && getenv(cure)) ||
        (position != UINT64_MAX && (!device || device->position != position)))
        return false;
    fault->visits++;
    return line_number(fault->line, "nth", fault->visits) == fault->visits &&
           line_number(fault->line, "from", 1) <= fault->visits;
}

/* Ends with a NULL line. */
static struct fault *faults_get(void)
{
    static struct fault *faults;
    if (faults)
        return faults;
    const struct line *lines = lines_read("TEST_DRIVER_FAULTS");
    size_t count = 0;
    while (lines[count].words)
        count++;
    faults = xcalloc(count + 1, sizeof(*faults));
    for (size_t i = 0; i < count; i++) {
        faults[i] = (struct fault){&lines[i], line_value(&lines[i], "at", NULL), 0};
        require(faults[i].pattern, "a line of TEST_DRIVER_FAULTS has no at=");
    }
    return faults;
}

ze_result_t faults_visit(const char *point, ze_device_handle_t device, enum damage *damage)
{
    log_line("%s", point);
    for (struct fault *fault = faults_get(); fault->line; fault++) {
        if (!fault_is_due(fault, point, device))
            continue;
        log_line("fault %s", point);
        ze_result_t result = fault_carry_out(fault->line, device, damage);
        if (result != ZE_RESULT_SUCCESS)
            return result;
    }
    return ZE_RESULT_SUCCESS;
}
