#include "log/boilerplate.h"

#include "log/cues.h"
#include "util/regex.h"
#include "util/text.h"

#define COMMENT_START "<!--"
#define COMMENT_END "-->"
#define EMPTY_BOX " [ ] "

enum {
    MOST_COMMENT_LINES = 20, /* in a log that is no thread, one may never end */
    LONGEST_LINE = 600,      /* a longer one may be a whole thread, joined */
};

/* People paste their output into the comment that asks for it. */
static const char output_pattern[] =
    "^(?:Traceback \\(|[\\w.]*(?:Error|Exception): |terminate called |Abort was called "
    "|\\S+: error while loading )";

struct boilerplate {
    struct prefix_rules *prefixes;
    struct cue_set cues;
    struct regex *output;    /* compiled when first needed */
    size_t comment_position; /* where the open one started, or 0 */
};

struct boilerplate *boilerplate_new(struct literal_set *literals, struct prefix_rules *prefixes)
{
    struct boilerplate *boilerplate = xcalloc(1, sizeof *boilerplate);
    boilerplate->prefixes = prefixes;
    cue_set_add(&boilerplate->cues, literals, COMMENT_START "|" EMPTY_BOX);
    return boilerplate;
}

void boilerplate_free(struct boilerplate *boilerplate)
{
    regex_free(boilerplate->output);
    cue_set_release(&boilerplate->cues);
    free(boilerplate);
}

void boilerplate_start_file(struct boilerplate *boilerplate)
{
    boilerplate->comment_position = 0;
}

static bool comment_covers(struct boilerplate *boilerplate, const char *text)
{
    const char *end = strstr(text, COMMENT_END);
    bool is_output = regex_matches(regex_builtin_once(&boilerplate->output, output_pattern), text);
    if (end || is_output)
        boilerplate->comment_position = 0;
    if (!end)
        return !is_output;
    const char *rest = end + strlen(COMMENT_END);
    return !is_output && !rest[strspn(rest, " \t")];
}

bool boilerplate_covers(struct boilerplate *boilerplate, const struct line *line,
                        const struct literal_hit *hits, size_t hit_count)
{
    if (line->position >= boilerplate->comment_position + MOST_COMMENT_LINES)
        boilerplate->comment_position = 0;
    bool due = boilerplate->comment_position || cue_set_is_hit(&boilerplate->cues, hits, hit_count);
    if (!due || line->length > LONGEST_LINE)
        return false;

    const char *text = line->text + prefix_length(boilerplate->prefixes, line->text, line->length);
    if (text_starts(text, COMMENT_START))
        boilerplate->comment_position = line->position;
    if (boilerplate->comment_position)
        return comment_covers(boilerplate, text);
    /* Boxes also track the failures that are still to be mended. */
    return (text_starts(text, "-" EMPTY_BOX) || text_starts(text, "*" EMPTY_BOX)) &&
           !text_has(text, "Error: ");
}
