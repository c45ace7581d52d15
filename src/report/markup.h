/* Other people's text, made to stay text in Markdown and XML. */
#pragma once

#include "util/buffer.h"

/* One line of prose or one table cell, cut to `limit` bytes before escaping. */
void markdown_add_text(struct buffer *out, const char *text, size_t limit);
/* A fenced block that its content cannot close. Nothing for empty text. */
void markdown_add_block(struct buffer *out, const char *lines, size_t limit);
/* For an attribute or an element. */
void xml_add_text(struct buffer *out, const char *text, size_t limit);
