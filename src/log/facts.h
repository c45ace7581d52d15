/* Gathers facts and devices from the passages of a text. */
#pragma once

#include "issues/database.h"
#include "log/passage.h"
#include "log/prefix.h"

struct fact_finder;

/* Adds the literals that it needs to `literals`, which must outlive it. */
struct fact_finder *fact_finder_new(const struct database *database, struct literal_set *literals,
                                    struct prefix_rules *prefixes);
void fact_finder_free(struct fact_finder *finder);

void fact_finder_offer(struct fact_finder *finder, const struct passage *passage);
/* For a line that is known to be from the summary of an xpu-doctor report. */
void fact_finder_offer_summary(struct fact_finder *finder, const struct passage *passage);
/* Adds what the report does not know yet; devices only if it is about no live machine. */
void fact_finder_report(struct fact_finder *finder, cJSON *report);
