#include "worker/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "util/text.h"

#define BLOCK_SIZE (64 * KIB)
#define LINE_LIMIT (16 * MIB)
/* Empties any pipe whose writer has stopped, yet a flood cannot keep the parent from its clock. */
#define BLOCKS_PER_TURN 32

static bool sockets_open(int *ours, int *theirs)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *ours = ends[0];
    *theirs = ends[1];
    return fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
}

/* A pipe, because a program cannot open /dev/stderr when that is a socket. */
static bool pipe_open(int *reader, int *writer)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    *reader = ends[0];
    *writer = ends[1];
    return fcntl(*reader, F_SETFL, O_NONBLOCK) == 0;
}

static bool journal_share(struct child *child, int *fd)
{
    *fd = memfd_create("journal", MFD_CLOEXEC);
    if (*fd < 0 || ftruncate(*fd, sizeof *child->journal) != 0)
        return false;
    void *shared = mmap(NULL, sizeof *child->journal, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
    child->journal = shared == MAP_FAILED ? NULL : shared;
    return child->journal;
}

struct child *child_start(const struct child_plan *plan)
{
    struct child *child = xmalloc(sizeof *child);
    *child = (struct child){.channel = -1, .output = -1, .notices = -1};
    autoclose int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    autoclose int output = -1, channel = -1, journal = -1, notices = -1;
    if (input >= 0 && pipe_open(&child->output, &output) &&
        sockets_open(&child->channel, &channel) && journal_share(child, &journal) &&
        sockets_open(&child->notices, &notices) &&
        keeper_start(plan, (int[]){input, output, output, channel, journal, notices}))
        return child;
    int cause = errno;
    child_free(child);
    errno = cause;
    return NULL;
}

void child_free(struct child *child)
{
    shutdown(child->notices, SHUT_RDWR); /* a forked process may hold a copy of it */
    closep(&child->notices);
    closep(&child->channel);
    closep(&child->output);
    if (child->journal)
        munmap(child->journal, sizeof *child->journal);
    buffer_release(&child->unsent);
    buffer_release(&child->unread);
    buffer_release(&child->printed);
    free(child);
}

void child_send(struct child *child, const cJSON *message)
{
    autofree char *line = cJSON_PrintUnformatted(message);
    buffer_printf(&child->unsent, "%s\n", line);
}

void child_prepare_poll(const struct child *child, struct pollfd fds[CHILD_POLL_COUNT])
{
    fds[0] = (struct pollfd){.fd = child->notices, .events = POLLIN};
    fds[1] = (struct pollfd){.fd = child->output, .events = POLLIN};
    fds[2] = (struct pollfd){.fd = child->channel,
                             .events = child->unsent.length ? POLLIN | POLLOUT : POLLIN};
}

static void drop_start(struct buffer *buffer, size_t length)
{
    memmove(buffer->data, buffer->data + length, buffer->length - length);
    buffer_truncate(buffer, buffer->length - length);
}

/* Keeps the last `limit` bytes at least, and closes *fd at its end. */
static void drain(int *fd, struct buffer *into, size_t limit)
{
    char block[BLOCK_SIZE];
    for (int turn = 0; *fd >= 0 && turn < BLOCKS_PER_TURN; turn++) {
        ssize_t length = read(*fd, block, sizeof block);
        if (length < 0 && (errno == EAGAIN || errno == EINTR))
            return;
        if (length <= 0) {
            close(*fd);
            *fd = -1;
            return;
        }
        buffer_append(into, block, (size_t)length);
        if (into->length > 2 * limit)
            drop_start(into, into->length - limit);
    }
}

void child_exchange(struct child *child)
{
    /* The notice is read first, so that all which was written before the end is seen with it. */
    if (!child->ended) {
        ssize_t length = read(child->notices, &child->end, sizeof child->end);
        child->ended = length >= 0 || (errno != EAGAIN && errno != EINTR);
        /* A child does not outlive a keeper that was killed. */
        if (child->ended && length != sizeof child->end)
            child->end = (struct keeper_notice){.wait_status = W_EXITCODE(0, SIGKILL)};
    }
    if (child->unsent.length) {
        ssize_t sent = send(child->channel, child->unsent.data, child->unsent.length, MSG_NOSIGNAL);
        if (sent > 0)
            drop_start(&child->unsent, (size_t)sent);
    }
    drain(&child->channel, &child->unread, LINE_LIMIT);
    drain(&child->output, &child->printed, PRINTED_LIMIT);
}

cJSON *child_receive(struct child *child)
{
    struct buffer *unread = &child->unread;
    for (const char *end; (end = memchr(buffer_text(unread), '\n', unread->length));) {
        size_t length = (size_t)(end - unread->data);
        autojson *message = json_parse(unread->data, length, "child", NULL);
        drop_start(unread, length + 1);
        if (cJSON_IsObject(message))
            return steal(message);
    }
    return NULL;
}

char *child_output(const struct child *child, size_t limit)
{
    autofree char *all = text_valid_utf8(buffer_text(&child->printed), child->printed.length);
    size_t length = strlen(all);
    if (length <= limit)
        return steal(all);

    /* Redaction would not know half a path or token for what it is. */
    const char *start = all + length - limit;
    const char *line_end = memchr(start, '\n', limit - 1);
    if (line_end)
        return xstrdup(line_end + 1);
    while ((*start & 0xc0) == 0x80)
        start++;
    return xstrdup(start);
}
