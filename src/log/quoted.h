/*
 * Finds xpu-doctor's own output in a paste. Its causes and fixes are full of messages that the
 * machine never printed, so it is kept from the matcher, and its findings are noted instead.
 */
#pragma once

#include "issues/database.h"
#include "log/lines.h"
#include "log/literals.h"
#include "log/prefix.h"

enum quoted_line {
    NOT_QUOTED,
    QUOTED_WORDS,
    QUOTED_FACTS, /* about the machine, to be read for GPUs and versions */
};

struct quoted_reader;

/* Adds the literals that it needs to `literals`. */
struct quoted_reader *quoted_reader_new(const struct database *database,
                                        struct literal_set *literals,
                                        struct prefix_rules *prefixes);
void quoted_reader_free(struct quoted_reader *reader);

/* `file` must outlive the reader. */
void quoted_reader_start_file(struct quoted_reader *reader, const char *file);
/* To be given every line, with its hits. */
enum quoted_line quoted_reader_offer(struct quoted_reader *reader, const struct line *line,
                                     const struct literal_hit *hits, size_t hit_count);
/* Sets "quoted_findings", unless the report is about a live machine. */
void quoted_reader_report(const struct quoted_reader *reader, cJSON *report);
