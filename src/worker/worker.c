#include "worker/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "util/file.h"
#include "util/text.h"
#include "worker/jobs.h"
#include "worker/journal.h"
#include "worker/keeper.h"
#include "worker/listing.h"

#define TOOL_OUTPUT_LIMIT (64 * KIB)

/* How the file names of the stack's libraries begin. */
static const char *const stack_libraries[] = {
    "libze_",   "libOpenCL",        "libigdrcl",    "libigc",      "libigdfcl",
    "libiga",   "libigdgmm",        "libdxcore",    "libintelocl", "libopencl-clang",
    "libpocl.", "libnvidia-opencl", "libRusticlOp", "libamdocl",   "libstdc++",
};

static void message_send(const cJSON *message)
{
    autofree char *text = cJSON_PrintUnformatted(message);
    /* The first newline ends whatever a confused driver may have written to this descriptor. */
    autofree char *line = xasprintf("\n%s\n", text);
    file_write_all(CHANNEL_FD, line, strlen(line));
}

void job_emit(const cJSON *result)
{
    autojson *message = cJSON_CreateObject();
    json_set(message, "result", cJSON_Duplicate(result, true));
    message_send(message);
}

void job_progress(const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    autojson *message = cJSON_CreateObject();
    json_set_text(message, "progress", text);
    message_send(message);
}

int job_run_tool(const char *const *arguments, struct buffer *output)
{
    journal_stage(STAGE_BUILD);
    journal_call(arguments[0]);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    cleanup(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t tool;
    int cause =
        posix_spawnp(&tool, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    close(ends[1]);
    if (!cause && !file_read_fd(ends[0], arguments[0], TOOL_OUTPUT_LIMIT, output, NULL))
        for (char rest[16 * KIB]; read(ends[0], rest, sizeof rest) > 0;)
            continue;
    close(ends[0]);

    int status = -1;
    errno = cause;
    while (!cause && waitpid(tool, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static int note_library(struct dl_phdr_info *library, size_t size, void *paths)
{
    (void)size;
    for (size_t index = 0; index < ARRAY_LENGTH(stack_libraries); index++)
        if (text_starts(basename(library->dlpi_name), stack_libraries[index])) {
            autofree char *file = realpath(library->dlpi_name, NULL);
            json_append_text(paths, file ? file : library->dlpi_name);
            break;
        }
    return 0;
}

static void set_unless_present(cJSON *result, const char *key, const char *text)
{
    if (!json_get(result, key) && text && *text)
        json_set_text(result, key, text);
}

static void job_run(const cJSON *order, const struct journal *journal, cJSON *result)
{
    const struct compute_backend *backend = compute_backend_named(json_text(order, "backend"));
    job_function *function = job_named(json_text(order, "job"));
    const cJSON *listing = json_get(order, "device");
    struct error error = {"this build has no such job"};
    struct compute_device *device = listing ? listing_open(backend, listing, &error) : NULL;

    bool passed =
        function && (device || !listing) && function(device, json_get(order, "request"), result);
    set_unless_present(result, "status", passed ? "pass" : "fail");
    if (json_is(result, "status", "fail")) {
        /* The device stays open: this child is about to be killed, and closing it might hang. */
        set_unless_present(result, "stage", stage_names[journal_read_stage(journal)]);
        set_unless_present(result, "last_call", journal->call);
        set_unless_present(result, "detail", device ? device->error.text : error.text);
        json_set_text(result, "outcome", device && device->lost ? "device-lost" : NULL);
    } else if (device) {
        if (!passed)
            set_unless_present(result, "detail", device->error.text);
        backend->close(device);
    }
}

int worker_main(void)
{
    struct journal *journal =
        mmap(NULL, sizeof *journal, PROT_READ | PROT_WRITE, MAP_SHARED, JOURNAL_FD, 0);
    autofclose FILE *orders = journal == MAP_FAILED ? NULL : fdopen(CHANNEL_FD, "r");
    if (!orders) {
        complain(WORKER_OPTION " is for xpu-doctor's own use");
        return EXIT_USAGE;
    }
    close(JOURNAL_FD);
    fcntl(CHANNEL_FD, F_SETFD, FD_CLOEXEC);
    journal_attach(journal);
    /* What a driver prints just before it crashes must not die in a buffer. */
    setvbuf(stdout, NULL, _IONBF, 0);

    autofree char *line = NULL;
    size_t capacity = 0;
    for (;;) {
        errno = 0;
        ssize_t length = getline(&line, &capacity, orders);
        if (length < 0 && errno != EINTR) /* a driver's timer may interrupt the wait */
            break;
        if (length < 0) {
            clearerr(orders);
            continue;
        }
        autojson *order = json_parse(line, (size_t)length, "order", NULL);
        autojson *reply = cJSON_CreateObject();
        job_run(order, journal, json_object(reply, "done"));
        dl_iterate_phdr(note_library, json_array(reply, "libraries"));
        message_send(reply);
    }
    return EXIT_WORKS;
}
