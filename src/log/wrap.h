/* Joins lines that a console, the kernel or the compute runtime may have broken in two. */
#pragma once

#include "log/lines.h"
#include "log/prefix.h"
#include "util/buffer.h"

/* Start from {0}. */
struct wrapped {
    struct buffer text; /* followed by LINE_PADDING bytes */
    size_t first_line;
    unsigned line_count;
    int open_break; /* how the last line may continue */
};

/* Whether `wrapped->text` now holds this line joined to those before it. */
bool wrapped_extend(struct wrapped *wrapped, struct prefix_rules *prefixes, const struct line *line);
/* Lets nothing continue the last line. */
void wrapped_close(struct wrapped *wrapped);
