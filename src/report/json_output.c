#include "report/render.h"
#include "util/regex.h"

#include <string.h>

void render_json(const cJSON *value, struct buffer *out)
{
    /* What cJSON leaves raw: DEL, C1 controls, direction overrides, and a runner's "##[". */
    autoregex *risky = regex_builtin(
        "\\x7f|\\xc2[\\x80-\\x9f]|\\xe2\\x80[\\xa8-\\xae]|\\xe2\\x81[\\xa6-\\xa9]|#(?=#\\[)");
    autofree char *text = cJSON_Print(value);
    size_t length = strlen(text), copied = 0, start, end;
    while (regex_search(risky, text, length, copied) && regex_span(risky, 0, &start, &end)) {
        const unsigned char *bytes = (const unsigned char *)text + start;
        unsigned character = end - start < 3
                                 ? bytes[end - start - 1]
                                 : 0x2000U | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU);
        buffer_append(out, text + copied, start - copied);
        buffer_printf(out, "\\u%04x", character);
        copied = end;
    }
    buffer_add(out, text + copied);
    buffer_add(out, "\n");
}
