#include "report/load.h"

#include <string.h>

#include "report/report.h"
#include "util/file.h"
#include "util/regex.h"
#include "util/text.h"

enum {
    ITEM_LIMIT = 4096,
    DEVICE_LIMIT = 256
};

static const struct list {
    const char *name;
    const char *key; /* the text that each item must have */
    bool required;
    int limit;
} lists[] = {
    {"devices", "id", true, DEVICE_LIMIT},        {"other_devices", "id", false, DEVICE_LIMIT},
    {"probes", "id", true, ITEM_LIMIT},           {"findings", "id", false, ITEM_LIMIT},
    {"messages", "text", false, ITEM_LIMIT},      {"benchmarks", "device", false, DEVICE_LIMIT},
    {"quoted_findings", "id", false, ITEM_LIMIT}, {"binaries", "path", false, 16 * ITEM_LIMIT},
};

static bool facts_sound(const cJSON *owner, const char *name, struct error *error)
{
    const cJSON *facts = json_get(owner, "facts");
    if (facts && (!cJSON_IsObject(facts) || cJSON_GetArraySize(facts) > ITEM_LIMIT))
        return error_set(error, "%s: \"facts\" must be an object of at most %d members", name,
                         ITEM_LIMIT);
    return true;
}

static bool list_sound(const cJSON *report, const struct list *list, const char *name,
                       struct error *error)
{
    const cJSON *items = json_get(report, list->name);
    if (!items && !list->required)
        return true;
    if (!cJSON_IsArray(items) || cJSON_GetArraySize(items) > list->limit)
        return error_set(error, "%s: \"%s\" must be an array of at most %d items", name, list->name,
                         list->limit);
    json_each(item, items) {
        if (!json_text(item, list->key))
            return error_set(error, "%s: an item of \"%s\" has no \"%s\"", name, list->name,
                             list->key);
        if (!facts_sound(item, name, error))
            return false;
    }
    return true;
}

static bool report_sound(const cJSON *report, const char *name, struct error *error)
{
    double version = json_number(report, "schema_version", 0);
    if (version > REPORT_SCHEMA_VERSION)
        return error_set(
            error, "%s has schema version %g, and this xpu-doctor reads up to %d: get a newer one",
            name, version, REPORT_SCHEMA_VERSION);
    if (version != REPORT_SCHEMA_VERSION)
        return error_set(error, "%s is not an xpu-doctor report: it has no valid schema_version",
                         name);
    for (const struct list *list = lists; list < lists + ARRAY_LENGTH(lists); list++)
        if (!list_sound(report, list, name, error))
            return false;
    return facts_sound(report, name, error);
}

static void replace_with_valid(char **text)
{
    autofree char *given = *text;
    *text = given ? text_valid_utf8(given, strlen(given)) : NULL;
}

static void make_utf8_valid(cJSON *node)
{
    replace_with_valid(&node->string);
    replace_with_valid(&node->valuestring);
    json_each(child, node)
        make_utf8_valid(child);
}

/* A device's own fields are enough to match it, even in a report stripped of its facts. */
static void restore_device_facts(cJSON *device)
{
    for (const char *const *field = TEXT_LIST("pci_id", "platform"); *field; field++) {
        autofree char *name = xasprintf("device.%s", *field);
        if (json_text(device, *field) && !fact_value(device, name))
            fact_set_text(device, name, json_text(device, *field), "report");
    }
}

/* Copied from a bug thread, a report is often still in its code fence. Positions are kept. */
static void blank_code_fence(struct buffer *text)
{
    autoregex *fence = regex_builtin("\\A(?:\\xef\\xbb\\xbf)?\\s*+\\K```\\w*+|```(?=\\s*+\\z)");
    for (size_t start, end = 0;
         regex_search(fence, text->data, text->length, end) && regex_span(fence, 0, &start, &end);)
        memset(text->data + start, ' ', end - start);
}

static bool text_is_rendered_report(const char *text)
{
    autoregex *heading = regex_builtin("\\A\\W*+xpu-doctor(?:: | \\S+, known issues )");
    return regex_matches(heading, text);
}

cJSON *report_parse(const char *bytes, size_t length, const char *name, struct error *error)
{
    autobuffer text = {0};
    if (!json_decode_file(bytes, length, name, &text, error))
        return NULL;
    blank_code_fence(&text);
    if (text_is_rendered_report(buffer_text(&text))) {
        error_format(error,
                     "%s is a report as text or Markdown, not JSON; "
                     "\"xpu-doctor explain\" reads those",
                     name);
        return NULL;
    }
    autojson *report = json_parse(text.data, text.length, name, error);
    if (!report || !report_sound(report, name, error))
        return NULL;
    make_utf8_valid(report);
    json_each(device, json_get(report, "devices"))
        restore_device_facts(device);
    return steal(report);
}

cJSON *report_load(const char *path, struct error *error)
{
    autobuffer text = {0};
    const char *name = text_is(path, "-") ? "standard input" : path;
    bool read = name == path ? file_read(path, REPORT_SIZE_LIMIT, &text, error)
                             : file_read_fd(STDIN_FILENO, name, REPORT_SIZE_LIMIT, &text, error);
    return read ? report_parse(text.data, text.length, name, error) : NULL;
}
