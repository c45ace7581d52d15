/*
 * A keeper stands between xpu-doctor and each child. It never enters a driver and is out of reach
 * of the terminal's signals, so however the child or xpu-doctor ends, even by SIGKILL, it is still
 * there to kill the child's descendants and remove the child's directory.
 */
#pragma once

#include "util/json.h"

/* The descriptors of a keeper. Its child inherits those up to the journal. */
enum {
    CHANNEL_FD = 3,
    JOURNAL_FD,
    NOTICE_FD, /* takes one keeper_notice; when the parent closes its end, the child is killed */
    TETHER_FD, /* shared by all keepers; when it turns readable, every child is killed */
    KEEPER_FD_COUNT,
};

struct keeper_notice {
    int start_errno; /* zero if the child did start */
    int wait_status;
};

struct child_plan {
    const char *const *arguments; /* the first is a path, or a name on PATH */
    const char *kept_cache;       /* or NULL */
    const cJSON *environment;     /* or NULL */
};

/* Starts a keeper and its child. `fds` lists all but the tether. False with errno set. */
bool keeper_start(const struct child_plan *plan, const int fds[TETHER_FD]);

/*
 * Ends every child and waits a moment, never longer, for the keepers to tidy up. A signal that
 * ends xpu-doctor does the same first.
 */
void keepers_dismiss(void);
