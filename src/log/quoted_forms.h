/* How the lines of xpu-doctor's own output look, in each of its formats. */
#pragma once

#include <stddef.h>

enum quoted_format {
    QUOTED_TEXT,
    QUOTED_MARKDOWN,
    QUOTED_JSON,
    QUOTED_JUNIT,
    QUOTED_FORMATS,
};

/* Where a line must stand to count. The less distinctive it is, the closer to a sure one. */
enum quoted_reach {
    REACH_ANYWHERE,
    REACH_TENTATIVE, /* anywhere, but it is ours only if what follows proves it */
    REACH_NEAR,
    REACH_NEXT,
    REACH_INDENTED,  /* next, and further right */
    REACH_OUTDENTED, /* next, and further left */
    REACH_SAME_LINE, /* of the file: the rest of a string with line breaks */
};

/* What a line means; any number of these. */
enum quoted_meaning {
    MEANS_SURE = 1 << 0,      /* it proves a tentative line */
    MEANS_ANSWER = 1 << 1,    /* "explain" made the report */
    MEANS_MACHINE = 1 << 2,   /* it was made on the machine */
    MEANS_FACTS = 1 << 3,     /* it names GPUs or versions */
    MEANS_HEADING = 1 << 4,   /* a finding starts */
    MEANS_SET_ASIDE = 1 << 5, /* the last finding is a symptom, or was waived */
    MEANS_END = 1 << 6,
};

struct quoted_form {
    enum quoted_format format;
    enum quoted_reach reach;
    unsigned meanings;
    const char *cues; /* as in struct rule, for a line that may stand anywhere */
    const char *pattern;
};

/* Every form that a line has applies, in order. */
extern const struct quoted_form quoted_forms[];
extern const size_t quoted_form_count;

/*
 * Matches a heading joined by spaces to the lines after it. The groups are id, title and severity,
 * and certainty where the format does not take "confirmed" for granted.
 */
extern const char *const quoted_finding_patterns[QUOTED_FORMATS];
