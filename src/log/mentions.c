#include "log/mentions.h"

#include <string.h>

#define QUOTED "(?:\"[^\"]*+\"|'[^']*+')"
#define CLAUSE "(?:\"[^\"]*+\"|`[^`]*+`|(?<= )'[^']*+'|(?! but )[^,;.:!?]|[.:](?! ))*+"
#define RESULT_NAME "(?:ZE|UR|PI|CL)_[A-Z_]++"
/* Only these can be denied: "no XPU device" and "no /dev/dri" are faults themselves. */
#define FAULT                                                                                \
    "[`\"'*]*(?:\\w*(?:DEVICE.LOST|OUT_OF_\\w+)|XPU out of memory|Timedout job|Engine reset" \
    "|GPU HANG|Fence expiration|Fault response|CAT error|(?:GPU )?page fault|wedged"         \
    "|Seg(?:mentation )?fault|SIGSEGV|hang(?:s|ing)?\\b)[\\w`\"'*]*"

/* clang-format off */
static const char mention_pattern[] =
    /* A search command, up to the end of what it looks for. */
    "(?<![\\w.-])(?:[efz]?grep|rg|findstr|Select-String|journalctl [^|'\"]*?(?<= )(?:-g|--grep))"
    "(?=[ =])(?: ++(?:[-/][\\w-]++:?|\\d++\\b)|[ =]*+" QUOTED ")*+(?:(?<!['\"])[ =][\\w.|\\\\]++)?"
    /* A script's own words, unless they go into a file. */
    "|(?:(?:^|(?:\\|\\||&&|then) )echo (?:-\\w )?|^(?:print|log(?:ger|ging)?\\.\\w++)\\(f?)" QUOTED
    "(?!.{0,200}(?:>(?!&2)|\\|))"
    /* Code that tests for a message or a result, and a compiler's remarks on such code. */
    "|(?:\\b(?:if|elif|assert|return|while|or|and|not)|=) \\(?" QUOTED " (?:not )?in "
    "|(?:\\.(?i:starts_?with|ends_?with|contains|includes|find)|\\bre\\.(?:search|match|compile))"
    "\\(r?" QUOTED
    "|^except [\\w.(), ]++:"
    "|\\b(?:case " RESULT_NAME ":|return " RESULT_NAME ";)"
    "|(?<!failed: )\\bif ?\\([^;\"]{0,80}?[=!]= ?" RESULT_NAME
    "|\\benumeration values? .{0,300}\\bnot handled in switch"
    /* A handler being set up, in code or as strace shows it. */
    "|\\b(?:(?:rt_)?sigaction|signal)\\((?:signal\\.)?SIG[A-Z]++,"
    /* What its author struck out. */
    "|(?<!~)~~[^~\\s][^~]*+~~(?!~)"
    /* The subject of a commit that a job checks out. */
    "|\\bHEAD (?:is now at|position was) [0-9a-f]{7,} .*"
    /* Advice. "Set X to avoid Y" is about Y, but "How to avoid Y?" comes from one who has it. */
    "|(?i:\\b(?:how (?:\\w+ )?to|what (?:may|might|can|could)) (*SKIP)(*FAIL)"
    "|(?:\\b(?:if you (?:see|get|encounter|hit|run into|are (?:seeing|getting))|in case of"
    "|(?<!tried |trying |unable |failed )to (?:avoid|prevent)"
    "|(?:may|might|can|could) (?:cause|lead to|result in))"
    "|(?:#|//) ?work ?around(?: for)?):? " CLAUSE
    "|\\b(?:if(?: there (?:is|are))?|(?:falls? ?back|defaults?)\\b[^,;.]{0,30} when) no " CLAUSE ")"
    /* "Cannot run without a segfault" reports one. */
    "|(?i:(?:n't|not|unable|never|impossible)\\b[^.,;]{0,80} without (*SKIP)(*FAIL)"
    "|\\b(?:no|not|zero|without|never|avoids|prevents|(?:do|does|did)n't)"
    "(?: (?:an?|any|more|new|further|longer|get|got|see|saw|xe|i915|kernel))* " FAULT
    "(?:(?:,? n?or | ?/ ?)" FAULT ")*)";
/* clang-format on */

struct regex *mention_regex_new(void)
{
    return regex_builtin(mention_pattern);
}

char *mentions_blank(struct regex *mention, const char *text)
{
    char *copy = NULL;
    size_t length = strlen(text);
    for (size_t start, end = 0;
         regex_search(mention, text, length, end) && regex_span(mention, 0, &start, &end);) {
        copy = copy ? copy : xstrdup(text);
        memset(copy + start, ' ', end - start);
    }
    return copy;
}
