/* Text for a terminal: colour, wrapping, and other people's text kept as text. */
#pragma once

#include "report/render.h"

enum paint {
    PAINT_PLAIN,
    PAINT_BOLD,
    PAINT_DIM,
    PAINT_GOOD,
    PAINT_WARNING,
    PAINT_BAD,
};

struct page {
    struct buffer *out;
    const struct text_style *style;
    size_t column;
};

void page_put(struct page *page, enum paint paint, const char *format, ...) PRINTF_LIKE(3);
/* Moves on to `column`, by at least one space. */
void page_tab(struct page *page, size_t column);
/* Goes on from the present column, breaking between words onto lines indented by `indent`. */
void page_wrap(struct page *page, enum paint paint, size_t indent, const char *text);
void page_end_line(struct page *page);
/* A whole paragraph: the label at `indent`, and the text wrapped from `column`. NULL is nothing. */
void page_field(struct page *page, size_t indent, const char *label, size_t column,
                const char *text);
/* Lines that are to be copied, so never wrapped. */
void page_verbatim(struct page *page, enum paint paint, size_t indent, const char *lines);

/* For a verdict, a severity or a probe's status. */
enum paint paint_for(const char *word);
