/* The HTML that a browser, or a terminal's "Copy as HTML", leaves in a log. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The length of the entity at `bytes`, whose character goes to `plain`, or 0. */
size_t html_entity_read(const char *bytes, size_t available, char *plain);
/* The length of the tag at `bytes` if it parts two lines, as <br> and <p> do, or 0. */
size_t html_break_read(const char *bytes, size_t available);
/*
 * The length of the tag at `bytes` if it only styles a log, or 0. Tags count only in a <pre> that
 * starts a line: anywhere else they are the log's own text.
 */
size_t html_style_read(const char *bytes, size_t available, bool starts_line, bool *in_pre);
