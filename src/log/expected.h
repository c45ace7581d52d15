/* Tells the listing that a reporter hoped for from the one that their machine printed. */
#pragma once

#include "log/lines.h"
#include "log/literals.h"
#include "log/prefix.h"

struct expected;

/* Adds the literals that it needs to `literals`. */
struct expected *expected_new(struct literal_set *literals, struct prefix_rules *prefixes);
void expected_free(struct expected *expected);
void expected_start_file(struct expected *expected);

/* Whether the line belongs to such a listing. To be given every line, with its hits. */
bool expected_covers(struct expected *expected, const struct line *line,
                     const struct literal_hit *hits, size_t hit_count);
