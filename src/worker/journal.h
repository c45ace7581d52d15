/*
 * What a worker child is about to do, kept where its parent can read it after a crash or hang.
 * Outside a worker child these calls do nothing. They make no system call.
 */
#pragma once

enum stage {
    STAGE_INIT,
    STAGE_BUILD, /* gets the longer step deadline */
    STAGE_LAUNCH,
    STAGE_VERIFY,
};

/* Names the driver call that comes next, and restarts the step deadline. */
void journal_call(const char *name);
/* Also restarts the step deadline. Back ends set build and launch; probes set verify. */
void journal_stage(enum stage stage);

/* The rest is for src/worker. */

enum {
    JOURNAL_CALL_SIZE = 128
};

/* Memory that a child shares with its parent. A dying driver may have written anything here. */
struct journal {
    _Atomic double step_started;
    _Atomic int stage;
    char call[JOURNAL_CALL_SIZE];
};

/* Makes this process write to `journal`. */
void journal_attach(struct journal *journal);
/* Starts a step. A NULL call keeps the last one. */
void journal_write(struct journal *journal, enum stage stage, const char *call);
enum stage journal_read_stage(const struct journal *journal);

/* "init", "build", "launch" and "verify", then NULL. */
extern const char *const stage_names[];
