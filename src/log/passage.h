#pragma once

#include "log/literals.h"

/* A line without its prefix, or the part of a very long line around a hit. */
struct passage {
    const char *text;
    size_t length;
    const char *file; /* lasts as long as the reader */
    size_t line;
    const struct literal_hit *hits; /* only their ids mean anything here */
    size_t hit_count;
};
