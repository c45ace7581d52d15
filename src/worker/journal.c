#include "worker/journal.h"

#include <string.h>

#include "util/clock.h"

const char *const stage_names[] = {"init", "build", "launch", "verify", NULL};

/* One for the process, so that a back end needs no handle to say what it is doing. */
static struct journal *attached;

void journal_attach(struct journal *journal)
{
    attached = journal;
}

void journal_write(struct journal *journal, enum stage stage, const char *call)
{
    /* The time comes first: a long build must never be judged by the next stage's limit. */
    journal->step_started = clock_now();
    journal->stage = (int)stage;
    if (call) {
        size_t length = strnlen(call, sizeof journal->call - 1);
        memcpy(journal->call, call, length);
        journal->call[length] = '\0';
    }
}

enum stage journal_read_stage(const struct journal *journal)
{
    int stage = journal->stage;
    return stage >= STAGE_INIT && stage <= STAGE_VERIFY ? (enum stage)stage : STAGE_INIT;
}

void journal_call(const char *name)
{
    if (attached)
        journal_write(attached, journal_read_stage(attached), name);
}

void journal_stage(enum stage stage)
{
    if (attached)
        journal_write(attached, stage, NULL);
}
