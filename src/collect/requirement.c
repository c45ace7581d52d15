#include "collect/requirement.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "collect/path.h"
#include "util/regex.h"
#include "util/text.h"

enum {
    RELEASE_PARTS = 8,
    NESTING_LIMIT = 32,
};

/* A version's numbers, in the order in which they are compared. */
enum {
    EPOCH,
    RELEASE,
    PHASE = RELEASE + RELEASE_PARTS, /* development only, alpha, beta, candidate, final */
    PHASE_NUMBER,
    POST,
    DEVELOPMENT,
    KEY_LENGTH,
};

struct python_version {
    long key[KEY_LENGTH];
    int release_length;
    const char *local; /* what follows "+", or NULL */
};

char *requirement_normal_name(const char *name)
{
    autobuffer normal = {0};
    while (*name) {
        size_t run = strspn(name, "-_.");
        buffer_printf(&normal, "%c", run ? '-' : tolower((unsigned char)*name));
        name += run ? run : 1;
    }
    return buffer_steal(&normal);
}

bool requirement_parse(const char *line, struct requirement *requirement)
{
    autoregex *pattern = regex_builtin("^\\s*([\\w.-]+)\\s*(?:\\[[^]]*\\])?\\s*"
                                       "\\(?([^;()]*?)\\)?\\s*(?:;|$)\\s*(.*?)\\s*$");
    if (!regex_matches(pattern, line))
        return false;
    autofree char *name = regex_group(pattern, 1);
    *requirement = (struct requirement){requirement_normal_name(name), regex_group(pattern, 2),
                                        regex_group(pattern, 3)};
    return true;
}

void requirement_release(struct requirement *requirement)
{
    free(requirement->name);
    free(requirement->specifier);
    free(requirement->marker);
}

static long group_number(const struct regex *pattern, unsigned group, long absent)
{
    autofree char *text = regex_group(pattern, group);
    return text ? strtol(text, NULL, 10) : absent;
}

static bool parse_version(const char *text, struct python_version *version)
{
    autoregex *pattern =
        regex_builtin("(?i)^v?(?:(\\d+)!)?(\\d+(?:\\.\\d+){0,7})(?:[-_.]?(a|b|c|rc)[-_.]?(\\d*))?"
                      "(?:[-_.]?post[-_.]?(\\d*))?(?:[-_.]?dev[-_.]?(\\d*))?(?:\\+[\\w.-]+)?$");
    if (!regex_matches(pattern, text))
        return false;
    *version = (struct python_version){.local = strchr(text, '+')};
    autofree char *release = regex_group(pattern, 2);
    autojson *parts = list_split(release, ".");
    json_each(part, parts)
        version->key[RELEASE + version->release_length++] = strtol(part->valuestring, NULL, 10);
    long *key = version->key;
    key[EPOCH] = group_number(pattern, 1, 0);
    key[PHASE_NUMBER] = group_number(pattern, 4, 0);
    key[POST] = group_number(pattern, 5, -1);
    key[DEVELOPMENT] = group_number(pattern, 6, LONG_MAX);
    autofree char *phase = regex_group(pattern, 3);
    if (phase)
        key[PHASE] = strchr("aA", *phase) ? 1 : strchr("bB", *phase) ? 2 : 3;
    else
        key[PHASE] = key[POST] < 0 && key[DEVELOPMENT] != LONG_MAX ? 0 : 4;
    return true;
}

static int compare_keys(const struct python_version *left, const struct python_version *right,
                        int length)
{
    for (int index = 0; index < length; index++)
        if (left->key[index] != right->key[index])
            return left->key[index] < right->key[index] ? -1 : 1;
    return 0;
}

static bool same_local(const struct python_version *have, const struct python_version *bound)
{
    autofree char *had = requirement_normal_name(have->local ? have->local : "");
    autofree char *wanted = bound->local ? requirement_normal_name(bound->local) : NULL;
    return !wanted || text_is(had, wanted);
}

static enum answer answer_from(bool truth)
{
    return truth ? ANSWER_YES : ANSWER_NO;
}

static enum answer compare_versions(const char *version, const char *relation, const char *limit)
{
    if (text_is(relation, "==="))
        return answer_from(text_is(version, limit));
    bool wildcard = text_ends(limit, ".*");
    autofree char *stem = xstrndup(limit, strlen(limit) - (wildcard ? 2 : 0));
    struct python_version have, bound;
    if (!parse_version(version, &have) || !parse_version(stem, &bound))
        return ANSWER_UNSURE;
    int release_end = RELEASE + bound.release_length;
    int order = compare_keys(&have, &bound, wildcard ? release_end : KEY_LENGTH);
    bool equal = order == 0 && same_local(&have, &bound);
    const struct {
        const char *relation;
        bool holds;
    } relations[] = {
        {"==", equal},
        {"!=", !equal},
        {"<=", order <= 0},
        {">=", order >= 0},
        {"<", order < 0},
        {">", order > 0},
        {"~=", order >= 0 && compare_keys(&have, &bound, release_end - 1) == 0},
    };
    for (size_t index = 0; index < ARRAY_LENGTH(relations); index++)
        if (text_is(relation, relations[index].relation))
            return answer_from(relations[index].holds);
    return ANSWER_UNSURE;
}

static enum answer lesser(enum answer one, enum answer other)
{
    return one < other ? one : other;
}

enum answer requirement_allows(const char *specifier, const char *version)
{
    enum answer answer = ANSWER_YES;
    autojson *clauses = list_split(specifier, ",");
    json_each(clause, clauses) {
        char *text = text_trim(clause->valuestring);
        size_t length = strspn(text, "<>=!~");
        autofree char *relation = xstrndup(text, length);
        answer = lesser(answer, compare_versions(version, relation, text_trim(text + length)));
    }
    return answer;
}

struct parser {
    const char *at;
    const cJSON *variables;
    int depth;
    bool failed;
};

static bool accept(struct parser *parser, const char *token)
{
    parser->at += strspn(parser->at, " \t");
    bool there = text_starts(parser->at, token);
    parser->at += there ? strlen(token) : 0;
    return there;
}

/* A quoted text or a variable's value; NULL for a variable that is not known. */
static char *parse_operand(struct parser *parser, bool *is_version)
{
    bool quoted = accept(parser, "\"") || accept(parser, "'");
    const char *start = parser->at;
    const char *end = quoted ? strchrnul(start, start[-1])
                             : start + strspn(start, "abcdefghijklmnopqrstuvwxyz_.");
    parser->failed |= quoted ? !*end : end == start;
    parser->at = end + (quoted && *end);
    autofree char *text = xstrndup(start, (size_t)(end - start));
    if (quoted)
        return steal(text);
    *is_version |= text_ends(text, "_version");
    const char *value = json_text(parser->variables, text);
    return value ? xstrdup(value) : NULL;
}

static enum answer parse_comparison(struct parser *parser)
{
    bool is_version = false;
    autofree char *left = parse_operand(parser, &is_version);
    const char *const *relation =
        TEXT_LIST("===", "==", "!=", "<=", ">=", "~=", "<", ">", "in", "not in");
    while (*relation && !accept(parser, *relation))
        relation++;
    parser->failed |= !*relation;
    autofree char *right = parse_operand(parser, &is_version);
    if (!left || !right)
        return ANSWER_UNSURE;
    if (text_ends(*relation, "in"))
        return answer_from(text_has(right, left) == text_is(*relation, "in"));
    if (!is_version && text_among(*relation, "==", "!="))
        return answer_from(text_is(left, right) == text_is(*relation, "=="));
    return compare_versions(left, *relation, right);
}

static enum answer parse_alternatives(struct parser *parser);

static enum answer parse_factor(struct parser *parser)
{
    if (parser->depth >= NESTING_LIMIT || !accept(parser, "("))
        return parse_comparison(parser);
    parser->depth++;
    enum answer answer = parse_alternatives(parser);
    parser->depth--;
    parser->failed |= !accept(parser, ")");
    return answer;
}

static enum answer parse_alternatives(struct parser *parser)
{
    enum answer any = ANSWER_NO;
    do {
        enum answer all = ANSWER_YES;
        do
            all = lesser(all, parse_factor(parser));
        while (accept(parser, "and"));
        any = all > any ? all : any;
    } while (accept(parser, "or"));
    return any;
}

enum answer requirement_applies(const char *marker, const cJSON *variables)
{
    if (!*marker)
        return ANSWER_YES;
    struct parser parser = {.at = marker, .variables = variables};
    enum answer answer = parse_alternatives(&parser);
    return parser.failed || *parser.at ? ANSWER_UNSURE : answer;
}
