/* The known-issue database and its tables (xpu-doctor-issue(5)). */
#pragma once

#include "util/json.h"
#include "util/regex.h"

enum {
    DATABASE_FORMAT = 1
};
#define DATABASE_SIZE_LIMIT (32 * MIB)

struct database;

/*
 * A valid database from a directory or bundle; with NULL, the newer of the built-in and the
 * downloaded one.
 */
struct database *database_open(const char *path, struct error *error);
/* These two only parse: see database_validate. A NULL path gives the built-in one. */
struct database *database_read(const char *path, struct error *error);
struct database *database_parse(const char *bytes, size_t length, const char *name,
                                struct error *error);
void database_free(struct database *database);
DEFINE_CLEANUP(struct database, database_free);
#define autodatabase cleanup(database_freep) struct database

/* Where "db update" keeps its download; NULL without a home. */
char *database_download_path(void);

const char *database_version(const struct database *database);
bool database_newer(const struct database *database, const struct database *other);
/* Without those that need a newer program. */
const cJSON *database_issues(const struct database *database);
/* The content of known-issues/tables/NAME.json, or NULL. */
const cJSON *database_table(const struct database *database, const char *name);
/* What {"use": name} stands for, or NULL. */
const cJSON *database_condition(const struct database *database, const char *name);
/* The declared type of a fact, or NULL. */
const char *database_fact_type(const struct database *database, const char *name);
/* Compiled once and kept; NULL for a bad pattern. */
struct regex *database_regex(const struct database *database, const char *pattern,
                             struct error *error);

/* Fills the report's "database" object: version, age, origin and counts. */
void database_describe(const struct database *database, cJSON *description);
/* "FILE:LINE:COLUMN" of a node of this database. */
NEVER_NULL char *database_locate(const struct database *database, const cJSON *node);
/* The path of the file that holds this issue alone; NULL in a bundle. */
const char *database_issue_file(const struct database *database, const cJSON *issue);

/*
 * Visits every literal of every "message" condition, with the condition's "regex" or NULL.
 * A line that holds none of the literals, ignoring ASCII case, can match no issue.
 */
void database_each_message(const struct database *database,
                           void (*visit)(const char *literal, const char *regex, void *context),
                           void *context);
