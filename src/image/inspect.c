#include "image/inspect.h"

#include <errno.h>
#include <fts.h>
#include <search.h>
#include <sys/stat.h>

#include "image/load.h"
#include "report/report.h"
#include "util/text.h"

static cJSON *add_binary(const struct inspection *inspection, const char *path, const char *error)
{
    cJSON *binary = json_append_object(json_array(inspection->report, "binaries"));
    json_set_text(binary, "path", path);
    json_set_number(binary, "images", 0);
    json_array(binary, "targets");
    json_set_text(binary, "error", error);
    return binary;
}

static void load_on_devices(const struct inspection *inspection, const char *path,
                            const struct survey *survey, const cJSON *binary)
{
    for (size_t index = 0; index < inspection->targets->count; index++) {
        const char *id = json_text(inspection->targets->items[index].device, "id");
        cJSON *entry = id ? json_find(json_get(binary, "targets"), "device", id) : NULL;
        if (entry)
            json_set(entry, "load",
                     load_images(inspection->session, path, survey, index, inspection->all_images));
    }
}

/* In a folder, a file with no device code is passed over. Returns whether it got an entry. */
static bool inspect_file(const struct inspection *inspection, const char *path, bool named)
{
    struct error error;
    autolibrary library = {0};
    const struct session_config *config = inspection->config;
    autosurvey survey = {&library, inspection->targets, .deadline = config->deadline};
    if (config->progress) {
        autofree char *activity = xasprintf("Reading %s", basename(path));
        config->progress(activity, config->context);
    }
    if (!library_open(path, &library, &error) || !survey_run(&survey, &error)) {
        json_set_text(add_binary(inspection, path, NULL), survey.timed_out ? "stopped" : "error",
                      error.text);
        return true;
    }
    if (!library.image_count && !named)
        return false;
    if (!library.recognised)
        return add_binary(inspection, path,
                          "not an ELF file, an ocloc fat binary, a patch-token binary or SPIR-V");
    cJSON *binary = add_binary(inspection, path, NULL);
    survey_describe(&survey, binary);
    if (inspection->session)
        load_on_devices(inspection, path, &survey, binary);
    return true;
}

static int compare_names(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static int compare_identities(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* A library and the links to it count once. `seen` is a tsearch tree. */
static bool is_new_file(const char *path, void **seen)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    autofree char *identity =
        xasprintf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    if (tfind(identity, seen, compare_identities))
        return false;
    if (!tsearch(steal(identity), seen, compare_identities))
        out_of_memory();
    return true;
}

DEFINE_CLEANUP(FTS, fts_close);

static void inspect_folder(const struct inspection *inspection, const char *path)
{
    cleanup(fts_closep) FTS *walk = fts_open(
        (char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    void *seen = NULL;
    bool found = false;
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
            autofree char *cause = xasprintf("cannot be read: %s", strerror(entry->fts_errno));
            found = add_binary(inspection, entry->fts_path, cause);
        } else if (is_new_file(entry->fts_path, &seen)) {
            found |= inspect_file(inspection, entry->fts_path, false);
        }
    }
    tdestroy(seen, free);
    if (!found)
        add_binary(inspection, path, walk ? NULL : strerror(errno));
}

void inspect_path(const struct inspection *inspection, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        inspect_folder(inspection, path);
    else
        inspect_file(inspection, path, true);
}

/* By most kernels: a wheel has a few that are built for some GPUs only, and are not missed. */
static void set_torch_facts(const cJSON *report, cJSON *device, const char *source)
{
    double kernels[OUTCOME_COUNT] = {0};
    const char *reasons[OUTCOME_COUNT] = {0};
    bool unreadable = false;
    json_each(binary, json_get(report, "binaries")) {
        const cJSON *entry =
            json_find(json_get(binary, "targets"), "device", json_text(device, "id"));
        unreadable |= json_get(binary, "error") || json_get(binary, "stopped");
        for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
            kernels[outcome] += json_number(json_get(entry, "kernels"), outcome_name(outcome), 0);
            if (json_is(entry, "outcome", outcome_name(outcome)))
                reasons[outcome] = json_text(entry, "reason");
        }
    }
    enum outcome most = OUTCOME_NATIVE;
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (kernels[outcome] > kernels[most])
            most = outcome;
    if (unreadable || kernels[most] <= 0 || most == OUTCOME_UNKNOWN) {
        fact_set_missing(device, "device.torch_code", "%s",
                         unreadable          ? "not all of torch's libraries were read"
                         : kernels[most] > 0 ? "the tables do not settle it"
                                             : "torch's libraries hold no SYCL kernels");
        return;
    }
    fact_set_text(device, "device.torch_code", outcome_name(most), source);
    fact_set_text(device, "device.torch_code_reason", reasons[most], source);
}

void inspect_torch_libraries(cJSON *report, const struct database *database,
                             const struct session_config *config)
{
    const char *folder = fact_text(report, "torch.lib_dir");
    autotargets targets = {.database = database, .report = report};
    targets_add_devices(&targets);
    if (!folder || !targets.count)
        return;
    inspect_path(&(struct inspection){report, &targets, .config = config}, folder);
    json_each(device, json_get(report, "devices"))
        if (fact_true(device, "device.intel"))
            set_torch_facts(report, device, folder);
}
