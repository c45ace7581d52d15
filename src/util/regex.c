#include "util/regex.h"

#include <pcre2.h>
#include <string.h>

enum {
    BACKTRACK_LIMIT = 1000000,
    HEAP_LIMIT_KIB = 8192,
    /* Machine code pays for itself only on a pattern that is used often. */
    SEARCHES_BEFORE_JIT = 50,
};

struct regex {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    const char *subject;
    unsigned groups_set;
    size_t searches;
};

struct regex *regex_compile(const char *pattern, struct error *error)
{
    int cause;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &cause, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(cause, message, sizeof message);
        error_format(error, "%s at character %zu of the pattern", (char *)message, offset + 1);
        return NULL;
    }
    struct regex *regex = xmalloc(sizeof *regex);
    *regex = (struct regex){
        .code = code,
        .match = pcre2_match_data_create_from_pattern(code, NULL),
        .limits = pcre2_match_context_create(NULL),
    };
    if (!regex->match || !regex->limits)
        out_of_memory();
    pcre2_set_match_limit(regex->limits, BACKTRACK_LIMIT);
    pcre2_set_heap_limit(regex->limits, HEAP_LIMIT_KIB);
    return regex;
}

struct regex *regex_builtin(const char *pattern)
{
    struct error error;
    struct regex *regex = regex_compile(pattern, &error);
    if (!regex) {
        complain("bug: %s: %s", pattern, error.text);
        abort();
    }
    return regex;
}

struct regex *regex_builtin_once(struct regex **slot, const char *pattern)
{
    if (!*slot)
        *slot = regex_builtin(pattern);
    return *slot;
}

void regex_free(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_match_context_free(regex->limits);
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    free(regex);
}

bool regex_search(struct regex *regex, const char *text, size_t length, size_t offset)
{
    if (++regex->searches == SEARCHES_BEFORE_JIT)
        pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    int result =
        pcre2_match(regex->code, (PCRE2_SPTR)text, length, offset, 0, regex->match, regex->limits);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = pcre2_match(regex->code, (PCRE2_SPTR)text, length, offset, PCRE2_NO_JIT,
                             regex->match, regex->limits);
    regex->subject = text;
    regex->groups_set = result > 0 ? (unsigned)result : 0;
    return result > 0;
}

bool regex_matches(struct regex *regex, const char *text)
{
    return regex_search(regex, text, strlen(text), 0);
}

bool regex_span(const struct regex *regex, unsigned group, size_t *start, size_t *end)
{
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(regex->match);
    if (group >= regex->groups_set || offsets[2 * group] == PCRE2_UNSET)
        return false;
    *start = offsets[2 * group];
    *end = offsets[2 * group + 1];
    return *start <= *end;
}

char *regex_group(const struct regex *regex, unsigned group)
{
    size_t start, end;
    return regex_span(regex, group, &start, &end) ? xstrndup(regex->subject + start, end - start)
                                                  : NULL;
}

char *regex_named_group(const struct regex *regex, const char *name)
{
    int group = pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)name);
    return group > 0 ? regex_group(regex, (unsigned)group) : NULL;
}
