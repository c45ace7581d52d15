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
