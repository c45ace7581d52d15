#include "log/hearsay.h"

#include <string.h>

#include "util/text.h"

static const char hearsay_pattern[] =
    /* Another time or machine. */
    "(?i)\\b(?:work(?:s|ed|ing)\\b(?<!not working|n't working|stopped working)|fine\\b|previous"
    "|before|earlier|older|newer|unlike|used to|fixed (?:in|by|with)|(?:up|down)grad|revert"
    "|roll(?:ed)? ?back|(?:updat|switch)(?:e|ed|ing)? to"
    /* Advice and examples. */
    "|please (?:use|install|update|set)|(?:you|and|then) try\\b|should|recommend|instead|e\\.g\\."
    "|for example|such as|if you|you (?:can|may|need)"
    /* Requirements. */
    "|require[sm]|required(?! by| aspect)|needs|minimum|at least|(?:or|and) (?:later|higher|above)"
    "|support(?:s|ed)? (?:for|on|from|in)\\b"
    /* Getting software is not having it. */
    "|wget|curl|download|(?:pip3?|apt|apt-get|conda|dnf) (?:\\S+ )?install)"
    /* Nor is looking for it, as strace and LD_DEBUG show. */
    "| = -1 ENOENT \\(|trying file=|file=\\S++ \\[\\d++\\];"
    "|^\\W*try\\b|https?://|[<>]=";

static const char quotation_pattern[] =
    /* A test that did not fail, unless other output follows on its unfinished line. */
    "^(?:PASSED|SKIPPED|XFAIL|XPASS) |^[^\\s:]++::[^\\s[]++(?:\\[.*\\])? "
    "(?:PASSED|SKIPPED|XFAIL|XPASS)(?: +[[(].*[])])?$"
    "|\\) \\.\\.\\. skipped ['\"]"
    /* A test that expects it. */
    "|^with .*(?:RaisesRegex|pytest\\.raises)\\(";

static bool sentence_starts(const char *text, size_t at)
{
    return at >= 2 && text[at - 1] == ' ' &&
           ((strchr(".!?;", text[at - 2]) && !(at >= 4 && text_starts(text + at - 4, ".g."))) ||
            text_starts(text + at, "but "));
}

struct sentence sentence_at(const char *text, size_t offset)
{
    size_t start = offset, end = offset + 1;
    while (start && !sentence_starts(text, start))
        start--;
    while (text[end] && !sentence_starts(text, end))
        end++;
    return (struct sentence){text + start, end - start};
}

struct regex *hearsay_regex_new(void)
{
    return regex_builtin(hearsay_pattern);
}

struct regex *quotation_regex_new(void)
{
    return regex_builtin(quotation_pattern);
}

bool sentence_is_hearsay(struct regex *hearsay, struct sentence sentence)
{
    return regex_search(hearsay, sentence.text, sentence.length, 0);
}
