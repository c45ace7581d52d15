#pragma once

#include "util/buffer.h"
#include "util/error.h"

/*
 * Fetches an https: or file: address, or an http: one on this machine's loopback, through the
 * proxies that the environment names.
 */
bool download(const char *url, double seconds, size_t size_limit, struct buffer *content,
              struct error *error);
