#include "issues/database.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "issues/validate.h"
#include "issues/version.h"
#include "util/embedded.h"
#include "util/file.h"
#include "util/json_position.h"
#include "util/text.h"

#define BUNDLE_NAME "known-issues.json"

/* The text is kept so that an error found later can be given a position. */
struct source {
    char *path;
    struct buffer text;
    const cJSON *root;
};

struct compiled {
    char *pattern;
    struct regex *regex;
};

struct database {
    cJSON *bundle;
    cJSON *skipped;
    const char *origin;
    char *note;
    struct source *sources;
    size_t source_count;
    void **regexes; /* a tsearch tree of struct compiled */
};

static struct database *database_new(const char *origin)
{
    struct database *database = xcalloc(1, sizeof *database);
    database->origin = origin;
    database->skipped = cJSON_CreateArray();
    database->regexes = xcalloc(1, sizeof *database->regexes);
    return database;
}

static void compiled_free(void *pointer)
{
    struct compiled *compiled = pointer;
    regex_free(compiled->regex);
    free(compiled->pattern);
    free(compiled);
}

void database_free(struct database *database)
{
    if (!database)
        return;
    for (size_t index = 0; index < database->source_count; index++) {
        free(database->sources[index].path);
        buffer_release(&database->sources[index].text);
    }
    tdestroy(*database->regexes, compiled_free);
    cJSON_Delete(database->bundle);
    cJSON_Delete(database->skipped);
    free(database->regexes);
    free(database->sources);
    free(database->note);
    free(database);
}

static cJSON *source_parse(struct database *database, const char *bytes, size_t length,
                           const char *path, struct error *error)
{
    database->sources =
        xreallocarray(database->sources, database->source_count + 1, sizeof *database->sources);
    struct source *source = &database->sources[database->source_count++];
    *source = (struct source){.path = xstrdup(path)};
    if (!json_decode_file(bytes, length, path, &source->text, error))
        return NULL;
    cJSON *root = json_parse(source->text.data, source->text.length, path, error);
    source->root = root;
    return root;
}

static void set_aside_newer_issues(struct database *database)
{
    cJSON *issues = json_get(database->bundle, "issues");
    for (cJSON *issue = json_first(issues), *next; issue; issue = next) {
        next = issue->next;
        if (json_number(issue, "format", 1) > DATABASE_FORMAT)
            cJSON_AddItemToArray(database->skipped, cJSON_DetachItemViaPointer(issues, issue));
    }
}

struct database *database_parse(const char *bytes, size_t length, const char *name,
                                struct error *error)
{
    autodatabase *database = database_new("given");
    const cJSON *bundle = database->bundle = source_parse(database, bytes, length, name, error);
    if (!bundle)
        return NULL;
    if (json_number(bundle, "format", 0) > DATABASE_FORMAT) {
        error_format(error, "%s has format %g, which needs a newer xpu-doctor", name,
                     json_number(bundle, "format", 0));
        return NULL;
    }
    if (!cJSON_IsArray(json_get(bundle, "issues")) || !cJSON_IsObject(json_get(bundle, "tables")) ||
        !cJSON_IsObject(json_get(bundle, "facts")) ||
        !version_readable(VERSION_DOTTED, json_text(bundle, "version"))) {
        error_format(error,
                     "%s is not a database bundle: one has a version, tables, facts and issues",
                     name);
        return NULL;
    }
    set_aside_newer_issues(database);
    return steal(database);
}

static struct database *builtin_read(struct error *error)
{
    const struct embedded *file = embedded_find(BUNDLE_NAME);
    struct database *database =
        database_parse((const char *)file->data, file->size, BUNDLE_NAME, error);
    if (database)
        database->origin = "built-in";
    return database;
}

static int is_json_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && text_ends(entry->d_name, ".json");
}

static bool file_read_into(struct database *database, const char *directory, const char *name,
                           cJSON *container, struct error *error)
{
    autofree char *path = xasprintf("%s/%s", directory, name);
    autobuffer text = {0};
    if (!file_read(path, DATABASE_SIZE_LIMIT, &text, error))
        return false;
    cJSON *root = source_parse(database, text.data, text.length, path, error);
    autofree char *stem = xstrndup(name, strlen(name) - strlen(".json"));
    if (root && cJSON_IsArray(container))
        cJSON_AddItemToArray(container, root);
    else if (root)
        json_set(container, stem, root);
    return root;
}

/* A directory that does not exist has no files. */
static bool directory_read_into(struct database *database, const char *directory, cJSON *container,
                                struct error *error)
{
    autofree struct dirent **entries = NULL;
    int count = scandir(directory, &entries, is_json_file, alphasort);
    if (count < 0 && errno != ENOENT)
        return error_set(error, "cannot read %s: %s", directory, strerror(errno));
    bool read = true;
    for (int index = 0; index < count; index++) {
        read =
            read && file_read_into(database, directory, entries[index]->d_name, container, error);
        free(entries[index]);
    }
    return read;
}

/* Starts from the built-in tables, so that a directory need hold nothing but issues. */
static struct database *directory_read(const char *path, struct error *error)
{
    autodatabase *database = builtin_read(error);
    if (!database)
        return NULL;
    database->origin = "given";
    cJSON *bundle = database->bundle;
    cJSON_Delete(database->skipped);
    database->skipped = cJSON_CreateArray();

    autofree char *version_path = xasprintf("%s/VERSION", path);
    autofree char *version = file_read_value(version_path);
    json_set_text(bundle, "version",
                  version ? version + strcspn(version, "0123456789") : "unversioned");

    autofree char *tables = xasprintf("%s/tables", path);
    autofree char *facts = xasprintf("%s/facts", path);
    autofree char *nested = xasprintf("%s/issues", path);
    cJSON *issues = json_set(bundle, "issues", cJSON_CreateArray());
    if (!directory_read_into(database, tables, json_get(bundle, "tables"), error) ||
        !directory_read_into(database, facts, json_get(bundle, "facts"), error) ||
        !directory_read_into(database, access(nested, F_OK) == 0 ? nested : path, issues, error))
        return NULL;
    if (!json_first(issues)) {
        error_format(error, "%s holds no issue files", path);
        return NULL;
    }
    set_aside_newer_issues(database);
    return steal(database);
}

struct database *database_read(const char *path, struct error *error)
{
    if (!path)
        return builtin_read(error);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return directory_read(path, error);
    autobuffer text = {0};
    if (!file_read(path, DATABASE_SIZE_LIMIT, &text, error))
        return NULL;
    return database_parse(text.data, text.length, path, error);
}

char *database_download_path(void)
{
    autofree char *cache = cache_directory();
    return cache ? xasprintf("%s/" BUNDLE_NAME, cache) : NULL;
}

struct database *database_open(const char *path, struct error *error)
{
    autodatabase *database = database_read(path, error);
    if (!database || (path && !database_usable(database, error)))
        return NULL;
    autofree char *download = path ? NULL : database_download_path();
    if (!download || access(download, F_OK) != 0)
        return steal(database);

    /* A damaged download must not stop a diagnosis. */
    struct error damage;
    autodatabase *downloaded = database_open(download, &damage);
    if (!downloaded) {
        database->note = xasprintf("the downloaded database was ignored: %s", damage.text);
        return steal(database);
    }
    downloaded->origin = "downloaded";
    return database_newer(downloaded, database) ? steal(downloaded) : steal(database);
}

const char *database_version(const struct database *database)
{
    return json_text(database->bundle, "version");
}

bool database_newer(const struct database *database, const struct database *other)
{
    /* 2026.12.25 cannot be placed against the longer 2026.12.25.1, which is the newer. */
    enum version_order order =
        version_compare(VERSION_DOTTED, database_version(other), database_version(database));
    return order == VERSION_OLDER || order == VERSION_UNKNOWN;
}

const cJSON *database_issues(const struct database *database)
{
    return json_get(database->bundle, "issues");
}

const cJSON *database_table(const struct database *database, const char *name)
{
    return json_get(json_get(database->bundle, "tables"), name);
}

const cJSON *database_condition(const struct database *database, const char *name)
{
    json_each(table, json_get(database->bundle, "tables"))
        if (name && text_starts(table->string, "conditions") && json_get(table, name))
            return json_get(table, name);
    return NULL;
}

const char *database_fact_type(const struct database *database, const char *name)
{
    const char *family_type = NULL;
    json_each(group, json_get(database->bundle, "facts"))
        json_each(fact, group) {
            if (!fact->string || fact->string[0] != name[0])
                continue;
            if (text_is(fact->string, name))
                return json_text(fact, "type");
            if (strchr(fact->string, '*') && fnmatch(fact->string, name, 0) == 0)
                family_type = json_text(fact, "type");
        }
    return family_type;
}

static int compiled_compare(const void *left, const void *right)
{
    return strcmp(((const struct compiled *)left)->pattern,
                  ((const struct compiled *)right)->pattern);
}

struct regex *database_regex(const struct database *database, const char *pattern,
                             struct error *error)
{
    struct compiled **found =
        tfind(&(struct compiled){.pattern = (char *)pattern}, database->regexes, compiled_compare);
    if (found)
        return (*found)->regex;
    struct regex *regex = regex_compile(pattern, error);
    if (!regex)
        return NULL;
    struct compiled *compiled = xmalloc(sizeof *compiled);
    *compiled = (struct compiled){xstrdup(pattern), regex};
    if (!tsearch(compiled, database->regexes, compiled_compare))
        out_of_memory();
    return regex;
}

void database_describe(const struct database *database, cJSON *description)
{
    json_set_text(description, "version", database_version(database));
    json_set_number(description, "entries", cJSON_GetArraySize(database_issues(database)));
    json_set_text(description, "origin", database->origin);
    struct tm date = {0};
    if (strptime(database_version(database), "%Y.%m.%d", &date)) {
        time_t days = (time(NULL) - timegm(&date)) / (24 * 60 * 60);
        json_set_number(description, "age_days", days > 0 ? (double)days : 0);
    }
    if (database->note)
        json_append_text(json_array(description, "notes"), database->note);
    json_each(issue, database->skipped) {
        autofree char *note = xasprintf("issue %s was skipped: it needs a newer xpu-doctor",
                                        json_text_or(issue, "id", "without an id"));
        json_append_text(json_array(description, "notes"), note);
    }
}

char *database_locate(const struct database *database, const cJSON *node)
{
    /* Last first: the files of a directory are grafted onto the built-in bundle's tree. */
    for (size_t index = database->source_count; index-- > 0;) {
        const struct source *source = &database->sources[index];
        struct json_position position;
        if (json_position_find(source->text.data, source->root, node, &position))
            return xasprintf("%s:%zu:%zu", source->path, position.line, position.column);
    }
    return xstrdup(database->sources[0].path);
}

const char *database_issue_file(const struct database *database, const cJSON *issue)
{
    for (size_t index = 0; index < database->source_count; index++)
        if (database->sources[index].root == issue)
            return database->sources[index].path;
    return NULL;
}

struct message_visitor {
    void (*visit)(const char *literal, const char *regex, void *context);
    void *context;
};

static void visit_messages(const cJSON *node, const struct message_visitor *visitor)
{
    const cJSON *literals = json_get(node, "message");
    json_each_value(literal, literals) if (cJSON_IsString(literal))
        visitor->visit(literal->valuestring, json_text(node, "regex"), visitor->context);
    json_each(child, node)
        visit_messages(child, visitor);
}

void database_each_message(const struct database *database,
                           void (*visit)(const char *literal, const char *regex, void *context),
                           void *context)
{
    const struct message_visitor visitor = {visit, context};
    json_each(table, json_get(database->bundle, "tables"))
        if (text_starts(table->string, "conditions"))
            json_each(condition, table)
                visit_messages(condition, &visitor);
    json_each(issue, database_issues(database)) {
        visit_messages(json_get(issue, "rules"), &visitor);
        visit_messages(json_get(issue, "unless"), &visitor);
    }
}
