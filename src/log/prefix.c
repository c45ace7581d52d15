#include "log/prefix.h"

#include <string.h>

#include "util/regex.h"
#include "util/text.h"

#define SECONDS "\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+|-\\d{6})?"
#define ZONE "(?:Z|[+-]\\d\\d:?\\d\\d)"
#define CLOCK SECONDS "(?:" ZONE "| [AP]M)?"
#define DATE                                                     \
    "(?:\\d{4}[-/:]\\d\\d[-/:]\\d\\d|\\d\\d?/\\d\\d?/\\d{2,4},?" \
    "|(?:[A-Z][a-z]{2} )?[A-Z][a-z]{2} +\\d\\d?)"
#define TIMESTAMP "(?:" DATE "[T _-])?" CLOCK
/* The month is in the reader's language; then journalctl's other short formats. */
#define JOURNAL_TIME                                                                   \
    "(?:" TIMESTAMP "|\\S{3,12} +\\d\\d? " CLOCK "|\\w+ " TIMESTAMP " [A-Z+\\d-]{3,5}" \
    "|\\[ *\\d+\\.\\d{6}\\]|\\d{10}\\.\\d{6})"
#define CRATE "[a-z][\\w-]*+[@ ]\\d+\\.\\d+\\.\\d+"

/* clang-format off */
static const char prefix_pattern[] =
    "^([ \\t]+"
    "|>+|```(?:[a-z]*$)?|[-*] \\[[xX]\\](?= )"                        /* Markdown */
    "|(?:\\d{1,7} +)?\u2502"                                          /* a box, Julia, bat */
    "|" JOURNAL_TIME " [\\w.-]+ (?:kernel|[\\w.@-]+\\[\\d+\\]):(?= )" /* journalctl, syslog */
    "|[A-Z][a-z]{2} +\\d\\d? " CLOCK " [\\w.-]+ [a-z][\\w.@-]*:(?= )" /* a unit with no pid */
    "|" TIMESTAMP " [\\da-f]{2}[OE][ +]"                              /* GitLab */
    "|" TIMESTAMP "(?: std(?:out|err) [FP])?(?: [|-])?(?= |$)"        /* CI, Kubernetes */
    "|" DATE " " SECONDS "\\+\\d\\d:\\d\\d"                           /* TrueNAS adds no space */
    "|\\[pod/[\\w./-]+\\]"                                            /* kubectl logs --prefix */
    "|\\[" TIMESTAMP "(?: \\d{4})?\\]:?"                              /* Jenkins, dmesg -T */
    "|(?:<\\d>)?\\[ *\\d+\\.\\d{3,6}\\](?:\\[ *[TC]\\d+\\])?"         /* dmesg */
    "|kernel:(?= (?!\\d\\.))|kern +:\\w+ *:"                          /* dmesg -x */
    "|\\[(?i:rank ?|default)\\d+\\]:?|\\[\\d+,\\d+\\]<std\\w+>:"      /* torchrun, MPI */
    "|(?:x\\d+c\\d\\w+[\\w.]* )?\\d{1,5}:(?= |$)"                     /* Cray's mpiexec, srun */
    "|\\[\\d{1,5}\\](?= |$)(?! _\\w*DeviceProp)"                      /* Intel MPI; no GPU's index */
    "|\\([\\w:]+(?: \\w+)? pid=\\d+(?:, ip=[\\d.]+)?\\)"              /* Ray, vLLM */
    "|(?:[a-z][\\w.-]*+|\\w[\\w.-]*+(?<=[-_]\\d)) +\\|(?= )"          /* docker compose */
    "|#\\d+ \\d+\\.\\d+(?= )"                                         /* docker build */
    "|\\d+\\.\\d\\d\\.\\d{3}\\.\\d{3} [DIWE](?= )|# \\|"              /* llama.cpp, lit */
    "|\\d{1,7}\\t|[\\w./-]++(?<=\\.log|\\.txt|\\.out|\\.err):\\d++:"  /* cat -n, grep -Hn */
    "|\\[Step \\d+/\\d+\\]|\\d{1,3}>(?!>)"                            /* TeamCity, MSBuild */
    "|cargo:warning=|warning: " CRATE ":|\\[" CRATE "\\]"             /* a Rust build script */
    "|(?:\\d\\d?:\\d\\d[AP]M )?DBG GRPC\\(\\S+\\): std(?:out|err)"    /* LocalAI */
    "|\\[std(?:out|err)\\]:?|npm (?:error|ERR!)(?= )"
    "|\\d+%\\|[^|]*\\| \\d+/\\d+ \\[[\\d:]+<[^]]*\\]" /* a tqdm bar that did not end its line */
    "|##\\[(?:error|warning)\\]"                      /* GitHub Actions */
    ")(?1){0,15}+"; /* PCRE2 copies a counted group, and 16 of this one exceed its limit */
/* clang-format on */

/* Each choice starts after a number's first digit, so that the search skips all other text. */
static const char varying_pattern[] =
    "\\d(?:(?<=0)x[0-9a-fA-F]{9,}"                                  /* longer than an error code */
    "|\\d{3}[-/:]\\d\\d[-/:]\\d\\d(?!\\.\\d)"                       /* a date, but no PCI address */
    "|\\d(?:-?\\d\\d \\d\\d)?:\\d\\d:\\d\\d(?:[.,]\\d+)?"           /* a time */
    "|(?<=\\w\\[.)\\d*\\]|(?<=\\(.|\\( .)\\d{2,}\\)|(?<===.)\\d*==" /* process ids */
    "|(?<=[pt]id[ =:].|PID[ =:].|pid: .|[Rr]ank.|[Rr]ank[ =:_].|rocess .)\\d*"
    "|\\d*+(*SKIP)(*FAIL))";

/* "gh run view --log" puts the job and the step before each timestamp. */
static const char columns_pattern[] = "^[^\\t]*+\\t[^\\t]*+\\t(?=\\d{4}-\\d\\d-\\d\\dT)";

/* rsyslog's one line for a run of equal ones. */
#define REPEATS_CUE "message repeated "
static const char repeats_pattern[] = "^" REPEATS_CUE "([1-9]\\d{0,8}) times: \\[ ?(.*)\\]$";

#define LEVEL "(?:DEBUG|INFO|WARN(?:ING)?|ERROR|CRITICAL)"

/* clang-format off */
static const char label_pattern[] =
    "^ ?(?:" LEVEL " \\d\\d-\\d\\d " CLOCK " \\[?[\\w./]+:\\d+\\]"               /* vLLM */
    "|(?:[\\w.]+ - )?" LEVEL " -(?: [\\w.]+ -)?(?= )|" LEVEL ":[\\w.]+:(?! )" /* Python's logging */
    "|" LEVEL " *\\| [\\w.<>:]+ -"                                            /* loguru */
    "|" LEVEL " [a-z]\\w*_\\w+(?:::\\w+)*:(?= )"                              /* Rust's tracing */
    "|" LEVEL "(?=   )|\\[ ?(?i:" LEVEL ") ?\\]:?"                            /* rich */
    "|[IWEF]\\d{4} " CLOCK " +\\d+ \\S+:\\d+\\]"                               /* glog, torchrun */
    "|[\\w.@-]+\\[\\d+\\]:(?= )|std(?:out|err):(?= )"                         /* a unit, a stream */
    "|(?!lib|intel)[a-z][a-z-]{2,}\\d\\d[\\w.-]*:(?= )"                       /* pdsh's host */
    "|(?:#>|[a-z][\\w.+-]*+>)(?= )"                                           /* knitr, Nix */
    "|(?:[-+]|\u2022|\\d\\d?[.)])(?= )"  /* a list; the rules need collect_env's "*" */
    "|E(?=   )"                                                               /* pytest */
    ")?[ \\t]*";
/* clang-format on */

struct prefix_rules {
    struct regex *columns, *prefix, *label, *varying, *repeats;
};

struct prefix_rules *prefix_rules_new(void)
{
    struct prefix_rules *rules = xmalloc(sizeof *rules);
    *rules = (struct prefix_rules){regex_builtin(columns_pattern), regex_builtin(prefix_pattern),
                                   regex_builtin(label_pattern), regex_builtin(varying_pattern),
                                   regex_builtin(repeats_pattern)};
    return rules;
}

void prefix_rules_free(struct prefix_rules *rules)
{
    regex_free(rules->columns);
    regex_free(rules->prefix);
    regex_free(rules->label);
    regex_free(rules->varying);
    regex_free(rules->repeats);
    free(rules);
}

static size_t match_length(struct regex *regex, const char *text, size_t length)
{
    size_t start, end;
    return regex_search(regex, text, length, 0) && regex_span(regex, 0, &start, &end) ? end : 0;
}

size_t prefix_length(struct prefix_rules *rules, const char *text, size_t length)
{
    size_t columns = memchr(text, '\t', length) ? match_length(rules->columns, text, length) : 0;
    return columns + match_length(rules->prefix, text + columns, length - columns);
}

size_t label_length(struct prefix_rules *rules, const char *text, size_t length)
{
    return match_length(rules->label, text, length);
}

size_t repeats_unwrap(struct prefix_rules *rules, const char *line, size_t *start, size_t *end)
{
    const char *text = line + *start;
    size_t from, to;
    if (!text_starts(text, REPEATS_CUE) || !regex_search(rules->repeats, text, *end - *start, 0) ||
        !regex_span(rules->repeats, 2, &from, &to))
        return 1;
    *end = *start + to;
    *start += from + prefix_length(rules, text + from, to - from);
    return strtoul(text + strlen(REPEATS_CUE), NULL, 10);
}

static uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

uint64_t bytes_hash(uint64_t hash, const char *bytes, size_t length)
{
    uint64_t word;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (word = 1; length; length--)
        word = word << 8 | (uint8_t)*bytes++;
    return hash_mix(hash, word);
}

uint64_t repeat_hash(struct prefix_rules *rules, const char *text, size_t length)
{
    uint64_t hash = 0;
    size_t at = 0, start, end;
    while (regex_search(rules->varying, text, length, at) &&
           regex_span(rules->varying, 0, &start, &end)) {
        hash = bytes_hash(hash, text + at, start - at);
        at = end;
    }
    return bytes_hash(hash, text + at, length - at);
}
