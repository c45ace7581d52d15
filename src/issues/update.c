#include "issues/update.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#include "issues/download.h"
#include "issues/examples.h"
#include "issues/validate.h"
#include "util/file.h"

static bool bundle_sound(const struct database *database, struct error *error)
{
    if (!database_usable(database, error))
        return false;
    if (!json_first(database_issues(database)))
        return error_set(error, "the bundle has no issue that this program can use");
    autojson *problems = cJSON_CreateArray();
    examples_run(database, problems);
    return !problems->child || error_set(error, "%s", problems->child->valuestring);
}

bool database_update(const char *url, double seconds, cJSON *outcome, struct error *error)
{
    autofree char *directory = cache_directory();
    autofree char *path = database_download_path();
    if (!directory)
        return error_set(error, "there is nowhere to keep it: set HOME or XDG_CACHE_HOME");

    autobuffer bundle = {0};
    if (!download(url, seconds, DATABASE_SIZE_LIMIT, &bundle, error))
        return false;
    autodatabase *offered = database_parse(buffer_text(&bundle), bundle.length, "download", error);
    if (!offered || !bundle_sound(offered, error) || !directory_create(directory, error))
        return false;

    /* Of two updates at once, the older must not land last. */
    autoclose int lock = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    autodatabase *current = database_open(NULL, error);
    if (!current)
        return false;
    const char *have = database_version(current), *offer = database_version(offered);
    bool newer = database_newer(offered, current);
    if (database_newer(current, offered))
        return error_set(error, "the download has version %s, older than the %s in use", offer,
                         have);

    json_set_text(outcome, "previous", have);
    json_set_text(outcome, "version", offer);
    json_set_bool(outcome, "updated", newer);
    json_set_text(outcome, "path", newer ? path : NULL);
    return !newer || file_replace(path, bundle.data, bundle.length, error);
}
