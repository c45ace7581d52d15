#include "collect/kernel_log.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "collect/bounded.h"
#include "collect/sources.h"
#include "util/regex.h"

#define KMSG "/dev/kmsg"
#define JOURNAL "journalctl"
#define LOG_LIMIT (16 * MIB)

enum {
    /* Boot lines explain a GPU that never came up, and the latest ones a GPU that stopped. */
    OLDEST_KEPT = 60,
    NEWEST_KEPT = 60,
    PROBE_LINES_KEPT = 200,
    LINE_LIMIT = 400,
    JOURNAL_SECONDS = 2,
};

struct kernel_log {
    int fd;                /* -1 when only the journal can tell */
    struct timespec since; /* for the journal */
    int room;              /* lines that may still be added */
};

struct reader {
    cJSON *report;
    const char *source;
    const char *default_device;
    struct regex *prefix, *driver, *address, *firmware;
};

static struct reader reader_new(cJSON *report, const char *source, const char *default_device)
{
    return (struct reader){
        report,
        source,
        default_device,
        regex_builtin("^(?:\\d+,\\d+,\\d+,[^;]*;|\\[ *\\d+\\.\\d+\\] )"),
        regex_builtin("^(?:i915|xe)[ :]|\\[drm\\] Initialized (?:i915|xe) |"
                      "GPU HANG: ecode|^Fence expiration time out i915|^(?:misc )?dxg:"),
        regex_builtin("\\b[0-9a-f]{4,5}:[0-9a-f]{2}:[0-9a-f]{2}\\.[0-7]\\b"),
        regex_builtin("([GH])uC firmware (?:from )?\\S+ version (\\d+(?:\\.\\d+)+)"),
    };
}

static void reader_release(struct reader *reader)
{
    regex_free(reader->prefix);
    regex_free(reader->driver);
    regex_free(reader->address);
    regex_free(reader->firmware);
}

static void note_state(struct reader *reader, cJSON *device, const char *line)
{
    static const struct {
        const char *text;
        bool wedged;
    } events[] = {
        {"as wedged", true},
        {"declaring it wedged", true},
        {"device wedged, needs recovery", true},
        {"Failed to reset chip", true},
        /* i915 tries again with each reset, and either driver starts afresh when it is bound. */
        {"Resetting chip for", false},
        {"GuC firmware i915/", false},
        {"Using GuC firmware from", false},
    };
    for (size_t index = 0; index < ARRAY_LENGTH(events); index++)
        if (text_has(line, events[index].text))
            fact_set_bool(device, "device.wedged", events[index].wedged, "the kernel log");
    /* Unless the BAR has been given its full size since. */
    if ((text_has(line, "Small BAR device") || text_has(line, "Using a reduced BAR size")) &&
        fact_number(device, "device.bar_bytes", 0) <
            fact_number(device, "device.bar_max_bytes", INFINITY))
        fact_set_bool(device, "device.small_bar", true, "the kernel log");
    if (regex_matches(reader->firmware, line)) {
        autofree char *kind = regex_group(reader->firmware, 1);
        autofree char *version = regex_group(reader->firmware, 2);
        fact_set_text(device, *kind == 'G' ? "device.guc_version" : "device.huc_version", version,
                      "the kernel log");
    }
}

/* Notes what the line says of an Intel GPU and appends it to `lines`; other lines are dropped. */
static void take_line(struct reader *reader, const char *line, cJSON *lines)
{
    size_t start, end;
    if (regex_matches(reader->prefix, line) && regex_span(reader->prefix, 0, &start, &end))
        line += end;
    if (*line == ' ') /* a record's dictionary */
        return;
    autofree char *address =
        regex_matches(reader->address, line) ? regex_group(reader->address, 0) : NULL;
    cJSON *device = address ? report_find_device(reader->report, address) : NULL;
    bool from_driver = regex_matches(reader->driver, line);
    /* The bus's own lines matter when they report trouble, such as a BAR with no room. */
    bool trouble =
        fact_true(device, "device.intel") &&
        (strcasestr(line, "fail") || strcasestr(line, "error") || strcasestr(line, "fault") ||
         text_has(line, "can't") || text_has(line, "no space") || text_has(line, "Unable"));
    if (address ? !device || !(from_driver || trouble) : !from_driver)
        return;
    if (device)
        note_state(reader, device, line);
    cJSON *entry = json_append_object(lines);
    autofree char *text = text_shorten(line, LINE_LIMIT);
    /* The kernel escapes the line breaks inside a record. */
    for (char *escape = text; (escape = strstr(escape, "\\x0a"));) {
        *escape++ = ' ';
        memmove(escape, escape + 3, strlen(escape + 3) + 1);
    }
    json_set_text(entry, "text", text);
    json_set_text(entry, "device", address ? address : reader->default_device);
}

static cJSON *gpu_lines(struct reader *reader, const char *text)
{
    cJSON *lines = cJSON_CreateArray();
    autofree char *copy = xstrdup(text);
    char *rest = copy;
    for (const char *line; (line = strsep(&rest, "\n"));)
        take_line(reader, line, lines);
    return lines;
}

static void add_message(const struct reader *reader, const cJSON *line)
{
    report_add_message(reader->report, reader->source, json_text(line, "device"),
                       json_text(line, "text"));
}

void kernel_log_read_history(cJSON *report, const char *text)
{
    cleanup(reader_release) struct reader reader = reader_new(report, "kernel-log", NULL);
    autojson *lines = gpu_lines(&reader, text);
    int count = cJSON_GetArraySize(lines), index = 0;
    json_each(line, lines) {
        if (index < OLDEST_KEPT || index >= count - NEWEST_KEPT)
            add_message(&reader, line);
        index++;
    }
}

static int kmsg_open(void)
{
    return open(KMSG, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
}

static void kmsg_read(int fd, struct buffer *text)
{
    while (text->length < LOG_LIMIT) {
        char record[16 * KIB];
        ssize_t length = read(fd, record, sizeof record);
        if (length > 0)
            buffer_append(text, record, (size_t)length);
        else if (length == 0 || (errno != EPIPE && errno != EINTR)) /* EPIPE: lines were lost */
            return;
    }
}

/* Where dmesg is for root alone, members of adm or wheel can still read the journal's copy. */
static bool journal_read(const char *range, struct buffer *text, struct error *error)
{
    int status =
        bounded_run(TEXT_LIST(JOURNAL, "--dmesg", "--quiet", "--no-pager", "--output=cat", range),
                    JOURNAL_SECONDS, text, error);
    if (status > 0 || (status == 0 && !text->length))
        return error_set(error, JOURNAL " shows this user no kernel lines");
    return status == 0;
}

void kernel_log_collect(const struct collection *collection)
{
    cJSON *report = collection->report;
    autobuffer text = {0};
    autoclose int fd = kmsg_open();
    /* A container may have another device under that name. */
    const char *refusal = fd < 0 ? strerror(errno) : "it is empty";
    if (fd >= 0)
        kmsg_read(fd, &text);
    bool direct = text.length > 0;
    struct error error = {""};
    bool readable = direct || (json_first(json_get(report, "devices")) &&
                               journal_read("--lines=20000", &text, &error));
    fact_set_bool(report, "kernel.log_readable", readable, readable && !direct ? JOURNAL : KMSG);
    error_format(&error, KMSG ": %s; %s", refusal, error.text);

    each_intel_gpu(device, report) {
        if (readable)
            fact_set_bool(device, "device.wedged", false, "the kernel log");
        facts_set_missing(device,
                          TEXT_LIST("device.wedged", "device.guc_version", "device.huc_version"),
                          readable ? "the kernel log does not say" : error.text);
    }
    if (readable)
        kernel_log_read_history(report, buffer_text(&text));
}

struct kernel_log *kernel_log_open(void)
{
    struct kernel_log *log = xcalloc(1, sizeof *log);
    log->fd = kmsg_open();
    log->room = PROBE_LINES_KEPT;
    if (log->fd >= 0)
        lseek(log->fd, 0, SEEK_END);
    clock_gettime(CLOCK_REALTIME, &log->since);
    return log;
}

void kernel_log_close(struct kernel_log *log)
{
    closep(&log->fd);
    free(log);
}

void kernel_log_drain(struct kernel_log *log, cJSON *report, const char *device)
{
    autobuffer text = {0};
    if (log->fd >= 0) {
        kmsg_read(log->fd, &text);
    } else if (fact_true(report, "kernel.log_readable")) {
        autofree char *range = xasprintf("--since=@%lld.%06ld", (long long)log->since.tv_sec,
                                         log->since.tv_nsec / 1000);
        clock_gettime(CLOCK_REALTIME, &log->since);
        journal_read(range, &text, NULL);
    }
    if (!text.length)
        return;
    cleanup(reader_release) struct reader reader = reader_new(report, "probe-kernel-log", device);
    autojson *lines = gpu_lines(&reader, text.data);
    json_each(line, lines)
        if (log->room > 0) {
            add_message(&reader, line);
            log->room--;
        }
}
