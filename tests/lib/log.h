/* Reads text as explain does, against messages that no change to the real database can move. */
#pragma once

#include "issues/database.h"

/* The built-in tables, and one issue that looks for the messages listed in log.c. */
struct database *log_test_database(void);
cJSON *log_test_read(const char *text, size_t length);
/* The same, into a report that may hold facts and devices already. */
void log_test_read_into(cJSON *report, const char *text, size_t length);
