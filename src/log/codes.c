#include "log/codes.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "log/translations.h"
#include "util/regex.h"
#include "util/text.h"

#define END "(?!\\w|\\.\\d)"
#define AFTER_LEVEL_ZERO "(?:\\bzes?[A-Z]\\w+|\\bZE\\b|\\bL0\\b|[Ll]evel.?[Zz]ero).{0,60}?\\b"
#define EXITED "(?i)(?:exit(?:ed with| with)?[ _]?(?:code|status)|return[ _]?code)[ :=(]{0,4}"
/* A name beside the number is the program's own, and better than a table's. */
#define UNNAMED END "(?! ?\\(?(?:PI|UR|CL|ZE)_)"

/* Small numbers mean something only where the words around them say whose they are. */
static const struct {
    const char *family;
    const char *pattern; /* group 1 is the number, or a name that lacks its prefix */
    int sign, offset;    /* from that number to the table's */
} contexts[] = {
    {"level-zero", "(?i)(?<![\\w.])(0x7[08f][0-9a-f]{6}|(?:1879|2013)\\d{6})" END, 1, 0},
    {"level-zero", AFTER_LEVEL_ZERO "(2147483646)" END, 1, 0},
    {"level-zero-bare", AFTER_LEVEL_ZERO "(7[08]0[0-2]00[0-9a-fA-F]{2})" END, 1, 0},
    /* oneMKL runs the hexadecimal and the decimal together. */
    {"level-zero", "Level-Zero error:7[08f][0-9a-f]{6}(\\d{10})" END, 1, 0},
    {"unified-runtime",
     "(?:UR backend returns|UR error(?: code)?|(?:level_zero|opencl) backend failed with error|"
     "Native API returns):? ?(\\d+)" UNNAMED,
     1, 0},
    {"plugin-interface", "(?:Native API returns|PI backend returns|PI error):? ?(-\\d+)" UNNAMED, 1,
     0},
    {"opencl",
     "(?:(?i:opencl)|\\bcl[A-Z]\\w{4,}|\\b[Oo]?(?:CL|cl) error|\\bocl,).{0,80}?"
     "(?:(?i:error|errcode|code|status|failed|returned|returns|with|err|ret)[ :=(]{1,3}|[:=] ?|\\()"
     "(-\\d{1,4})" UNNAMED "(?! E[A-Z\\d]++ \\()", /* not strace's "= -1 ENOENT (...)" */
     1, 0},
    {"opencl", "\\bcl[A-Z]\\w+ failed: (?!CL_)([A-Z][A-Z_]++)" END, 1, 0}, /* PyOpenCL */
    {"windows-status", "(?i)(?<![\\w.-])(0xc0000[0-9a-f]{3}|322122\\d{4}|-107374\\d{4})" END, 1, 0},
    {"windows-error", "(?i)\\bWinError (\\d+)" END, 1, 0},
    {"signal", "(?i)\\bsignal[ :=]{1,2}(\\d\\d?)" END, 1, 0},
    {"signal", EXITED "(-\\d\\d?)" END, -1, 0},
    {"signal", EXITED "(1[2-5]\\d)" END, 1, -128},
};

const char *const code_cues[] = {
    "0x700",       "0x780",       "0x7ff",     "1879",        "20132",       "2147483646",
    "700000",      "780000",      "700200",    "returns",     "ur error",    "pi error",
    "with error",  "opencl",      "cl error",  "ocl,",        "clBuild",     "clCreate",
    "clEnqueue",   "clGet",       "clFinish",  "clWait",      "clSet",       "0xc0000",
    "322122",      "-107374",     "winerror",  "signal",      "exit code",   "exitcode",
    "exit_code",   "exit stat",   "exit with", "exited with", "return code", "returncode",
    "return_code", "zero error:", NULL,
};

struct code_decoder {
    const struct database *database;
    const cJSON *families;
    struct regex *regexes[ARRAY_LENGTH(contexts)];
};

struct code_decoder *code_decoder_new(const struct database *database)
{
    struct code_decoder *decoder = xmalloc(sizeof *decoder);
    decoder->database = database;
    decoder->families = database_table(database, "error-codes");
    for (size_t index = 0; index < ARRAY_LENGTH(contexts); index++)
        decoder->regexes[index] = regex_builtin(contexts[index].pattern);
    return decoder;
}

void code_decoder_free(struct code_decoder *decoder)
{
    for (size_t index = 0; index < ARRAY_LENGTH(contexts); index++)
        regex_free(decoder->regexes[index]);
    free(decoder);
}

static uint32_t code_value(const char *number)
{
    return (uint32_t)strtoll(number, NULL, strcasestr(number, "0x") ? 16 : 10);
}

static bool code_is(const cJSON *code, const char *written, uint32_t value)
{
    if (!isupper((unsigned char)*written))
        return code->string && code_value(code->string) == value;
    const char *name = cJSON_GetStringValue(code);
    return text_starts(name, "CL_") && text_is(name + strlen("CL_"), written);
}

static const char *code_name(const struct code_decoder *decoder, size_t context, const char *number)
{
    const char *family = contexts[context].family;
    bool bare = text_is(family, "level-zero-bare"); /* hexadecimal with no 0x */
    uint32_t value = bare ? (uint32_t)strtoul(number, NULL, 16) : code_value(number);
    value = value * (uint32_t)contexts[context].sign + (uint32_t)contexts[context].offset;
    json_each(code, json_get(decoder->families, bare ? "level-zero" : family))
        if (code_is(code, number, value))
            return cJSON_GetStringValue(code);
    return NULL;
}

char *code_decoder_describe(struct code_decoder *decoder, const char *text)
{
    enum {
        LONGEST_DESCRIPTION = 400
    };
    autobuffer description = {0};
    size_t length = strlen(text);
    for (size_t index = 0; index < ARRAY_LENGTH(contexts); index++) {
        struct regex *regex = decoder->regexes[index];
        for (size_t at = 0, start; description.length < LONGEST_DESCRIPTION &&
                                   regex_search(regex, text, length, at) &&
                                   regex_span(regex, 1, &start, &at);) {
            autofree char *number = regex_group(regex, 1);
            const char *name = code_name(decoder, index, number);
            if (!name || text_has(text, name) || text_has(description.data, name))
                continue;
            autofree char *phrase = xasprintf("%s is %s", number, name);
            buffer_join(&description, "; ", phrase);
        }
    }
    autofree char *english = translations_undo(decoder->database, text);
    if (english)
        buffer_printf(&description, "%sin English: %s", description.length ? "; " : "", english);
    return description.length ? buffer_steal(&description) : NULL;
}
