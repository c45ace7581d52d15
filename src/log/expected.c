#include "log/expected.h"

#include "log/cues.h"
#include "util/regex.h"
#include "util/text.h"

enum {
    LONGEST_LINE = 600,
    MOST_LEAD_LINES = 3, /* of prose or commands, between the lead and the listing */
};

static const char lead_cues[] =
    "expected behavio|expected result|expected output|example output|sample output"
    "|i expect|should look|should see|should show|should list";

/* A heading, a label, or a sentence that ends in a colon. */
static const char lead_pattern[] =
    "(?i)^[#*_ ]*(?:(?:expected (?:behaviou?r|results?|output)|(?:example|sample) output)[*_: ]*$"
    "|.*\\b(?:I expect(?:ed)?|should (?:look|see|show|list))\\b.*:[*_]*$)";

/* The next section, or words that turn to what really happened. */
static const char turn_pattern[] =
    "(?i)^#{2,} |^\\*\\*|\\b(?:actual\\w*|instead|but|however|only|my|mine|here|current\\w*"
    "|observed|environment|I (?:get|got|see|have))\\b";

/* Of sycl-ls, clinfo -l, llama.cpp and PyTorch. */
static const char row_pattern[] =
    "^(?:\\| ?\\d+\\| *)?\\[\\w+:(?:gpu|cpu|acc|fpga)[]:]|^[`+ -]*(?:Platform|Device) #\\d"
    "|^(?:\\[\\d+\\]:? )?_\\w*DeviceProperties\\(";

struct expected {
    struct prefix_rules *prefixes;
    struct cue_set cues;
    struct regex *lead, *turn, *row; /* compiled when first needed */
    size_t lines_left;               /* that are no rows; 0 when no listing is due */
};

struct expected *expected_new(struct literal_set *literals, struct prefix_rules *prefixes)
{
    struct expected *expected = xcalloc(1, sizeof *expected);
    expected->prefixes = prefixes;
    cue_set_add(&expected->cues, literals, lead_cues);
    return expected;
}

void expected_free(struct expected *expected)
{
    regex_free(expected->lead);
    regex_free(expected->turn);
    regex_free(expected->row);
    cue_set_release(&expected->cues);
    free(expected);
}

void expected_start_file(struct expected *expected)
{
    expected->lines_left = 0;
}

static bool text_turns(struct expected *expected, const char *text)
{
    return regex_matches(regex_builtin_once(&expected->turn, turn_pattern), text);
}

/* In "I expected a GPU, but I get:", what follows is real. */
static bool line_leads(struct expected *expected, const char *text)
{
    return regex_matches(regex_builtin_once(&expected->lead, lead_pattern), text) &&
           !text_turns(expected, text + strspn(text, "#*_ "));
}

bool expected_covers(struct expected *expected, const struct line *line,
                     const struct literal_hit *hits, size_t hit_count)
{
    if (!expected->lines_left && !cue_set_is_hit(&expected->cues, hits, hit_count))
        return false;
    if (line->length > LONGEST_LINE) {
        expected->lines_left = 0;
        return false;
    }
    const char *text = line->text + prefix_length(expected->prefixes, line->text, line->length);
    if (line_leads(expected, text)) {
        expected->lines_left = MOST_LEAD_LINES + 1;
    } else if (expected->lines_left &&
               regex_matches(regex_builtin_once(&expected->row, row_pattern), text)) {
        expected->lines_left = 1;
        return true;
    } else if (expected->lines_left && (*text || expected->lines_left == 1)) {
        expected->lines_left = text_turns(expected, text) ? 0 : expected->lines_left - 1;
    }
    return false;
}
