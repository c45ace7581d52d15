/* The parent's end of one child process. Nothing here ever blocks. */
#pragma once

#include <poll.h>

#include "worker/journal.h"
#include "worker/keeper.h"

#define PRINTED_LIMIT (64 * KIB)

enum {
    CHILD_POLL_COUNT = 3
};

struct child {
    int channel, output, notices;
    struct journal *journal;
    struct buffer unsent, unread;
    struct buffer printed; /* the end of its stdout and stderr */
    bool ended;
    struct keeper_notice end;
    struct child *next; /* for its owner's list */
};

/* NULL with errno set. */
struct child *child_start(const struct child_plan *plan);
/* Has it killed, with all that it started, and does not wait for that. */
void child_free(struct child *child);

/* Queues a line of JSON for it. */
void child_send(struct child *child, const cJSON *message);
/* Fills `fds` for poll(). */
void child_prepare_poll(const struct child *child, struct pollfd fds[CHILD_POLL_COUNT]);
/* Moves whatever is ready, in both directions. */
void child_exchange(struct child *child);
/* The next object that it sent, or NULL. Lines that are not JSON objects are dropped. */
cJSON *child_receive(struct child *child);
/* The last `limit` bytes at most of `printed`, as whole lines. */
NEVER_NULL char *child_output(const struct child *child, size_t limit);
