/* PCRE2 over bytes, with a bound on backtracking: patterns may come from the network. */
#pragma once

#include "util/error.h"

struct regex;

struct regex *regex_compile(const char *pattern, struct error *error);
/* For patterns written in the program: a bad one is a bug, and aborts. */
NEVER_NULL struct regex *regex_builtin(const char *pattern);
/* Likewise, but only when first needed. `slot` starts as NULL, and owns the result. */
NEVER_NULL struct regex *regex_builtin_once(struct regex **slot, const char *pattern);
void regex_free(struct regex *regex);
DEFINE_CLEANUP(struct regex, regex_free);
#define autoregex cleanup(regex_freep) struct regex

bool regex_matches(struct regex *regex, const char *text);
/* Searches from `offset`. `text` must outlive the calls to regex_group that follow. */
bool regex_search(struct regex *regex, const char *text, size_t length, size_t offset);
/* Where a group of the last match lies; false when it took no part. Group 0 is the match. */
bool regex_span(const struct regex *regex, unsigned group, size_t *start, size_t *end);
/* A copy of a group of the last match, or NULL. */
char *regex_group(const struct regex *regex, unsigned group);
char *regex_named_group(const struct regex *regex, const char *name);
