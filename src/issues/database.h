/* The known-issue database and its tables (xpu-doctor-issue(5)). */
#pragma once

#include "util/json.h"

struct database;

/* From a directory or bundle; with NULL, the newer of the built-in and the downloaded one. */
struct database *database_open(const char *path, struct error *error);
void database_free(struct database *database);
DEFINE_CLEANUP(struct database, database_free);
#define autodatabase cleanup(database_freep) struct database

const char *database_version(const struct database *database);
const cJSON *database_issues(const struct database *database);
/* The content of known-issues/tables/NAME.json, or NULL. */
const cJSON *database_table(const struct database *database, const char *name);

/*
 * Visits every literal of every "message" condition, with the condition's "regex" or NULL.
 * A line that holds none of the literals, ignoring ASCII case, can match no issue.
 */
void database_each_message(const struct database *database,
                           void (*visit)(const char *literal, const char *regex, void *context),
                           void *context);
