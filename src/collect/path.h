/* Small questions to the file system. Lists are JSON arrays of strings. */
#pragma once

#include "util/json.h"

NEVER_NULL char *path_join(const char *directory, const char *name);
NEVER_NULL char *path_parent(const char *path);
const char *path_name(const char *path);
bool path_exists(const char *path);
bool path_exists_in(const char *directory, const char *name);
bool path_same_file(const char *path, const char *other);
/* With every link resolved; the path as given if it leads nowhere. */
NEVER_NULL char *path_resolve(const char *path);
/* With its directory resolved and its own name kept. */
NEVER_NULL char *path_tidy(const char *path);
/* The last part of a symbolic link's target, or NULL. */
char *path_link_name(const char *directory, const char *name);

/* A file's trimmed text, or NULL. Anything but a regular file is refused: a pipe would block. */
char *path_read(const char *directory, const char *name);
/* The number that the file starts with, decimal or hexadecimal; -1 if there is none. */
double path_number(const char *directory, const char *name);

/* The paths in `directory` that match a shell pattern such as "tile?/gt?", in version order. */
NEVER_NULL cJSON *path_list(const char *directory, const char *pattern);
/* The first of them, or NULL. */
char *path_first(const char *directory, const char *pattern);
/* Where PATH has this program, or NULL. */
char *path_find_program(const char *name);

/* The parts of `text` between any of the separators, without the empty ones. NULL has none. */
NEVER_NULL cJSON *list_split(const char *text, const char *separators);
/* What follows "KEY=" or "KEY:" on the first line that has it, unquoted; NULL if none does. */
char *lines_value(const char *text, const char *key);
