#include "collect/icd.h"

#include <string.h>

#include "collect/sources.h"

#define VENDORS "/etc/OpenCL/vendors"

struct search {
    cJSON *report;
    const struct linker *linker;
    const struct library *loader;
    cJSON *libraries;
};

static void add_library(const struct search *search, const char *name, const char *origin)
{
    json_append_text(search->libraries, name);
    if (text_starts(path_name(name), "libigdrcl"))
        fact_set_bool(search->report, "opencl.intel_icd", true, origin);
    autojson *files = linker_candidates(search->linker, name, search->loader);
    autofree char *problem = xasprintf("%s names %s, which is not there", origin, name);
    if (!files->child)
        fact_append(search->report, "opencl.icd_problems", problem, "the ICD files");
}

static void add_file(const struct search *search, const char *path, const char *source)
{
    autofree char *directory = path_parent(path);
    autofree char *content = path_read(directory, path_name(path));
    if (!content)
        return;
    fact_append(search->report, "opencl.icd_files", path, source);
    content[strcspn(content, "\r\n")] = '\0';
    if (*content)
        add_library(search, content, path);
}

/* Loaders from conda and Nix are built with a directory of their own. */
static const char *default_directory(const struct library *loader)
{
    const char *chosen = getenv("OPENCL_VENDOR_PATH");
    const char *built_in =
        loader->object ? shared_object_string_with(loader->object, VENDORS) : NULL;
    return chosen && *chosen ? chosen : text_starts(built_in, "/") ? built_in : VENDORS;
}

static void add_vendors(const struct search *search)
{
    const char *vendors = getenv("OCL_ICD_VENDORS");
    bool redirected = vendors && *vendors;
    const char *directory = default_directory(search->loader);
    const char *place = redirected ? vendors : directory;
    const char *source = redirected ? "OCL_ICD_VENDORS" : directory;
    fact_set_none(search->report, "opencl.icd_files", source);
    fact_set_bool(search->report, "opencl.intel_icd", false, source);
    if (path_exists_in(place, ".")) {
        autojson *files = path_list(place, "*.icd");
        json_each(file, files)
            add_file(search, file->valuestring, source);
    } else if (text_ends(place, ".icd")) {
        autofree char *inside = path_join(directory, place);
        add_file(search, !strchr(place, '/') && path_exists(inside) ? inside : place, source);
    } else if (redirected) {
        add_library(search, place, source);
    }
}

cJSON *icd_collect(cJSON *report, const struct linker *linker, const struct library *loader)
{
    const struct search search = {report, linker, loader, cJSON_CreateArray()};
    fact_set_none(report, "opencl.icd_problems", "the ICD files");
    add_vendors(&search);
    /* Khronos's loader reads this variable, and not every other one does. */
    autojson *names = list_split(getenv("OCL_ICD_FILENAMES"), ":");
    if (!loader->object || shared_object_string_with(loader->object, "OCL_ICD_FILENAMES"))
        json_each(name, names)
            add_library(&search, name->valuestring, "OCL_ICD_FILENAMES");
    return search.libraries;
}
