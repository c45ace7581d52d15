/* The lines worth keeping: those that the database knows, and the last errors that it does not. */
#pragma once

#include "log/codes.h"
#include "log/passage.h"
#include "log/prefix.h"

struct message_store;

/* Adds the literals that it needs to `literals`, which must outlive it, as must `prefixes`. */
struct message_store *message_store_new(const struct database *database,
                                        struct literal_set *literals,
                                        struct prefix_rules *prefixes);
void message_store_free(struct message_store *store);

void message_store_offer(struct message_store *store, const struct passage *passage);
/*
 * Offers lines that may be one wrapped line, joined. It counts only for patterns that no unwrapped
 * line has matched.
 */
void message_store_offer_joined(struct message_store *store, const struct passage *passage);

/* Adds the messages to the report in the order of the text. */
void message_store_report(const struct message_store *store, cJSON *report);
