/* The sections of the text report that have files of their own. */
#pragma once

#include "report/page.h"

/* Where a section's text starts, after its label. */
enum {
    TEXT_COLUMN = 11
};

void text_add_findings(struct page *page, const cJSON *report);
void text_add_probes(struct page *page, const cJSON *report, const cJSON *device);
void text_add_benchmark(struct page *page, const cJSON *benchmark);
