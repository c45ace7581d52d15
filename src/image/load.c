#include "image/load.h"

#include "report/report.h"
#include "util/text.h"

enum {
    SAMPLE_SIZE = 16,
    PROBLEMS_LISTED = 50, /* of failures, and again of rebuilds */
    KIND_COUNT = 4 * OUTCOME_COUNT,
};

struct loading {
    struct session *session;
    const char *path;
    const struct survey *survey;
    size_t target;
    size_t planned, tried, loaded, rebuilt, failed;
    cJSON *load;
    char *kernel; /* the one that the child is creating */
};

static size_t image_kind(const struct survey *survey, size_t index, size_t target)
{
    const struct image *image = &survey->library->images[index];
    size_t outcome = choice_outcome(survey_cell(survey, index, target)->choice);
    return (outcome * 2 + image->needs_fp64) * 2 + image->esimd;
}

static bool is_offered(const struct survey *survey, size_t index, size_t target)
{
    const struct cell *cell = survey_cell(survey, index, target);
    return cell->used && cell->choice.cause != CAUSE_NOT_OFFERED;
}

/* An even spread, and the first of each kind, so that a rare kind is not missed. */
static bool *plan_images(struct loading *loading, bool all)
{
    const struct survey *survey = loading->survey;
    size_t count = survey->library->image_count, offered = 0;
    for (size_t index = 0; index < count; index++)
        offered += is_offered(survey, index, loading->target);
    json_set_number(loading->load, "images", (double)offered);

    bool *planned = xcalloc(count + 1, sizeof *planned), seen[KIND_COUNT] = {0};
    for (size_t index = 0, rank = 0; offered && index < count; index++) {
        if (!is_offered(survey, index, loading->target))
            continue;
        size_t kind = image_kind(survey, index, loading->target);
        planned[index] = all || !seen[kind] || rank * SAMPLE_SIZE % offered < SAMPLE_SIZE;
        loading->planned += planned[index];
        seen[kind] = true;
        rank++;
    }
    return planned;
}

/* As the SYCL runtime passes them on, less the -ftarget tuning words that it consumes itself. */
static char *build_options(const struct image *image)
{
    autobuffer options = {0};
    autofree char *words =
        image->described ? xasprintf("%s %s", image->compile_options, image->link_options) : NULL;
    for (char *rest = words, *word; (word = strsep(&rest, " "));)
        if (*word && !text_starts(word, "-ftarget-"))
            buffer_join(&options, " ", word);
    if (image->esimd)
        buffer_join(&options, " ", "-vc-codegen");
    return buffer_steal(&options);
}

static void note_kernel(const cJSON *message, void *context)
{
    struct loading *loading = context;
    free(loading->kernel);
    loading->kernel = text_shorten(json_text_or(message, "kernel", ""), LISTED_NAME_BYTES);
}

static cJSON *run_job(struct loading *loading, size_t index)
{
    const struct library *library = loading->survey->library;
    const struct image *image = &library->images[index];
    autofree char *path = path_absolute(loading->path), *options = build_options(image);
    autojson *request = cJSON_CreateObject();
    /* Not json_set_text, which would mend a name that is not UTF-8. */
    json_set(request, "path", cJSON_CreateString(path));
    json_set_number(request, "offset", (double)(image->bytes.data - library->file.data));
    json_set_number(request, "size", (double)image->bytes.size);
    json_set_text(request, "options", options);
    autofree char *activity = xasprintf("Loading image %zu of %zu from %s", loading->tried + 1,
                                        loading->planned, basename(loading->path));
    free(steal(loading->kernel));
    const struct job job = {
        .name = "load-image",
        .request = request,
        .device = loading->survey->targets->items[loading->target].device,
        .activity = activity,
        .on_result = note_kernel,
        .context = loading,
    };
    return session_run_job(loading->session, &job);
}

static void list_problem(struct loading *loading, size_t index, const char *status,
                         const cJSON *ending)
{
    static const char *const kept[] = {"detail", "last_call", "signal", "stderr"};
    cJSON *problem = json_append_object(json_array(loading->load, "problems"));
    survey_name_kernels(loading->survey->library, index, problem);
    json_set_text(problem, "status", status);
    for (size_t key = 0; key < ARRAY_LENGTH(kept); key++) {
        const char *text = json_text(ending, kept[key]);
        autofree char *shortened = text ? text_shorten(text, 2 * KIB) : NULL;
        json_set_text(problem, kept[key], shortened);
    }
    if (probe_failed(ending))
        json_set_text(problem, "kernel", json_text_or(ending, "kernel", loading->kernel));
}

/* False when going on is pointless: the fault is not this image's. */
static bool try_image(struct loading *loading, size_t index)
{
    autojson *ending = run_job(loading, index);
    bool failed = probe_failed(ending);
    if (json_is(ending, "status", "skipped") || (failed && json_is(ending, "stage", "init"))) {
        json_set_text(loading->load, "stopped", json_text_or(ending, "detail", "no reason given"));
        return false;
    }
    bool rebuilt = !failed && json_is(ending, "outcome", "rebuilt");
    size_t *count = failed ? &loading->failed : rebuilt ? &loading->rebuilt : &loading->loaded;
    loading->tried++;
    if (++*count <= PROBLEMS_LISTED && (failed || rebuilt))
        list_problem(loading, index, rebuilt ? "rebuilt" : json_text(ending, "status"), ending);
    return true;
}

cJSON *load_images(struct session *session, const char *path, const struct survey *survey,
                   size_t target, bool all)
{
    cJSON *load = cJSON_CreateObject();
    struct loading loading = {session, path, survey, target, .load = load};
    autofree bool *planned = plan_images(&loading, all);
    json_array(load, "problems");
    for (size_t index = 0; index < survey->library->image_count; index++)
        if (planned[index] && !try_image(&loading, index))
            break;
    json_set_number(load, "tried", (double)loading.tried);
    json_set_number(load, "loaded", (double)loading.loaded);
    json_set_number(load, "rebuilt", (double)loading.rebuilt);
    json_set_number(load, "failed", (double)loading.failed);
    free(loading.kernel);
    return load;
}
