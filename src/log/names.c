#include "log/names.h"

#include <ctype.h>
#include <string.h>

#include "util/regex.h"
#include "util/text.h"

/*
 * The words that tell one model from another, in the table's names and in people's. Without "Arc"
 * or "Intel" before it, A770 must be in capitals and stand alone, unlike a piece of a hash, and
 * follow no other brand.
 */
static const char model_pattern[] =
    "(?|(?i:\\b(?:Intel|Arc)(?:\\(\\w+\\))?[ -]?(?:Pro[ -])?([AB]\\d{2,3}[A-Z]?))\\b"
    "|(?<![\\w.:/=-])(?<!Adreno |Adreno \\(TM\\) |Turnip |Cortex |Airbus |Galaxy "
    ")([AB]\\d{3}[A-Z]?)(?![\\w-]|[.:]\\w)"
    "|\\b(Max|Flex) ?(1\\d{2,3}[A-Z]{0,2})\\b(?<!Max 1\\d00)|\\bGPU (Max) (\\d{4}[A-Z]{0,2})\\b"
    "|\\b(U?HD)(?: Graphics)? ?(P?[5-7]\\d\\d)\\b)";

static const char *const model_cues[] = {"arc a", "arc b",       "arc p",   "arc-",    "arc(",
                                         "Max 1", "Flex 1",      "UHD 6",   "UHD 7",   "UHD7",
                                         "UHD6",  "HD Graphics", "intel a", "intel b", NULL};

struct model {
    char *key;
    const char *name;
    struct variants variants;
};

struct alias {
    const cJSON *row;
    struct regex *regex;
    struct variants variants;
};

struct name_table {
    const struct database *database;
    struct regex *model_regex;
    struct model *models;
    struct alias *aliases;
    size_t model_count, alias_count;
};

static char *model_key(const struct regex *regex)
{
    autofree char *first = regex_group(regex, 1), *second = regex_group(regex, 2);
    char *key = xasprintf("%s%s", first, second ? second : "");
    for (char *letter = key; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return key;
}

static struct model *model_find(const struct name_table *table, const char *key)
{
    for (size_t index = 0; index < table->model_count; index++)
        if (text_is(table->models[index].key, key))
            return &table->models[index];
    return NULL;
}

static void model_add(struct name_table *table, const cJSON *device, const char *name)
{
    if (!name || !regex_matches(table->model_regex, name))
        return;
    autofree char *key = model_key(table->model_regex);
    struct model *model = model_find(table, key);
    if (!model) {
        table->models = xreallocarray(table->models, table->model_count + 1, sizeof *model);
        model = &table->models[table->model_count++];
        *model = (struct model){.key = steal(key), .name = name};
    }
    model->variants = variants_either(model->variants,
                                      variants_named(table->database, json_get(device, "variant")));
}

struct name_table *name_table_new(const struct database *database)
{
    struct name_table *table = xcalloc(1, sizeof *table);
    table->database = database;
    table->model_regex = regex_builtin(model_pattern);
    json_each(device, database_table(database, "devices"))
        model_add(table, device, json_text(device, "name"));
    /* lspci may give a model number to a GPU that its driver leaves without one. */
    json_each(device, database_table(database, "devices"))
        model_add(table, device, json_text(device, "lspci_name"));
    json_each(row, database_table(database, "device-names")) {
        struct alias alias = {row, NULL, variants_named(database, json_get(row, "variants"))};
        if (json_text(row, "regex") && !variants_empty(alias.variants))
            alias.regex = regex_compile(json_text(row, "regex"), NULL);
        if (!alias.regex)
            continue;
        table->aliases = xreallocarray(table->aliases, table->alias_count + 1, sizeof alias);
        table->aliases[table->alias_count++] = alias;
    }
    return table;
}

void name_table_free(struct name_table *table)
{
    for (size_t index = 0; index < table->model_count; index++)
        free(table->models[index].key);
    for (size_t index = 0; index < table->alias_count; index++)
        regex_free(table->aliases[index].regex);
    regex_free(table->model_regex);
    free(table->models);
    free(table->aliases);
    free(table);
}

void name_table_each_cue(const struct name_table *table,
                         void (*visit)(const char *cue, void *context), void *context)
{
    for (const char *const *cue = model_cues; *cue; cue++)
        visit(*cue, context);
    for (size_t index = 0; index < table->model_count; index++)
        if (isdigit((unsigned char)table->models[index].key[1]))
            visit(table->models[index].key, context);
    for (size_t index = 0; index < table->alias_count; index++)
        json_each(cue, json_get(table->aliases[index].row, "cues"))
            if (cJSON_IsString(cue))
                visit(cue->valuestring, context);
}

void name_table_each_name(struct name_table *table, const char *text, size_t length,
                          void (*visit)(const char *name, enum name_kind kind,
                                        struct variants variants, void *context),
                          void *context)
{
    for (size_t at = 0, start; regex_search(table->model_regex, text, length, at) &&
                               regex_span(table->model_regex, 0, &start, &at);) {
        autofree char *key = model_key(table->model_regex);
        const struct model *model = model_find(table, key);
        if (model)
            visit(model->name, NAME_MODEL, model->variants, context);
    }
    for (const struct alias *alias = table->aliases; alias < table->aliases + table->alias_count;
         alias++)
        if (regex_search(alias->regex, text, length, 0))
            visit(json_text_or(alias->row, "name", "Intel GPU"),
                  json_is(alias->row, "kind", "model") ? NAME_MODEL : NAME_FAMILY, alias->variants,
                  context);
}

static void variants_narrow_by_name(const char *name, enum name_kind kind, struct variants variants,
                                    void *context)
{
    (void)name, (void)kind;
    struct variants *set = context;
    *set = variants_narrowed(*set, variants);
}

struct variants name_table_variants(struct name_table *table, const char *name)
{
    struct variants set = variants_any();
    name_table_each_name(table, name, strlen(name), variants_narrow_by_name, &set);
    return set;
}
