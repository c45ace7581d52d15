/* Tells what an issue's template says from what its reporter does. */
#pragma once

#include "log/lines.h"
#include "log/literals.h"
#include "log/prefix.h"

struct boilerplate;

/* Adds the literals that it needs to `literals`. */
struct boilerplate *boilerplate_new(struct literal_set *literals, struct prefix_rules *prefixes);
void boilerplate_free(struct boilerplate *boilerplate);
void boilerplate_start_file(struct boilerplate *boilerplate);

/* Whether the line is a box left unticked, or in a comment. To be given every line, with its hits.
 */
bool boilerplate_covers(struct boilerplate *boilerplate, const struct line *line,
                        const struct literal_hit *hits, size_t hit_count);
