/* Where a log's bytes come from. A UTF-16 byte-order mark names their encoding. */
#pragma once

#include "log/lines.h"
#include "util/error.h"

/* Feeds everything up to the end of the stream to the splitter. */
bool input_stream(FILE *stream, const char *name, struct line_splitter *splitter,
                  struct error *error);
