#include "image/survey.h"

#include <sys/param.h>

#include "image/reader.h"
#include "util/clock.h"
#include "util/text.h"

enum {
    SAMPLE_LIMIT = 50,
    LIST_LIMIT = 100,
    KERNEL_LIMIT = 4 * 1000 * 1000,
};

/* An image has a kernel. Names are hashed, since those of a large library take a gigabyte. */
struct offer {
    uint64_t kernel;
    size_t image;
};

struct offers {
    struct offer *items;
    size_t count;
};

static void offers_release(struct offers *offers)
{
    free(offers->items);
}

static void add_offer(struct offers *offers, uint64_t kernel, size_t image)
{
    if (powerof2(offers->count))
        offers->items = xreallocarray(offers->items, 2 * offers->count + 1, sizeof *offers->items);
    offers->items[offers->count++] = (struct offer){kernel, image};
}

static uint64_t name_hash(const char *name)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (; *name; name++)
        hash = (hash ^ (uint8_t)*name) * 0x100000001b3;
    return hash;
}

static int compare_offers(const void *left, const void *right)
{
    const struct offer *first = left, *second = right;
    if (first->kernel != second->kernel)
        return first->kernel < second->kernel ? -1 : 1;
    return (first->image > second->image) - (first->image < second->image);
}

static void sample_add(struct name_sample *sample, const char *name)
{
    if (!sample->names)
        sample->names = cJSON_CreateArray();
    if (sample->count++ >= SAMPLE_LIMIT)
        return;
    autofree char *shortened = text_shorten(name, LISTED_NAME_BYTES);
    json_append_text(sample->names, shortened);
}

static void sample_add_all(struct name_sample *sample, const cJSON *names)
{
    json_each(name, names)
        sample_add(sample, name->valuestring);
}

static char *member_built_for(const struct member *member, const struct targets *targets)
{
    if (*member->name)
        return xstrdup(member->name + (text_starts(member->name, "64.") ? strlen("64.") : 0));
    if (member->product_config)
        return xstrdup(product_config_text(member->product_config).text);
    autobuffer names = {0};
    json_each(family, json_get(database_table(targets->database, "binaries"), "families"))
        if (family->string &&
            (member->product_family ? json_number(family, "product", 0) == member->product_family
                                    : json_number(family, "core", -1) == member->core_family))
            buffer_join(&names, "/", family->string);
    return names.length ? buffer_steal(&names) : xstrdup("an unknown GPU");
}

/* `counted` is the last image that a row counted, since ocloc may repeat a member. */
static void count_code(struct survey *survey, size_t *counted, size_t image, const char *format,
                       const char *built_for)
{
    size_t index = 0;
    cJSON *row = json_first(survey->code);
    for (; row && !(json_is(row, "format", format) && json_is(row, "built_for", built_for));
         row = row->next)
        index++;
    if (index == LIST_LIMIT || (row && counted[index] == image))
        return;
    if (!row) {
        row = json_append_object(survey->code);
        json_set_text(row, "format", format);
        json_set_text(row, "built_for", built_for);
    }
    counted[index] = image;
    json_set_number(row, "images", json_number(row, "images", 0) + 1);
}

static void note_members(struct survey *survey, size_t *counted, size_t image,
                         const struct program *program)
{
    bool patch_tokens = false;
    const cJSON *poisoned = NULL;
    for (size_t index = 0; index < program->member_count; index++) {
        const struct member *member = &program->members[index];
        if (member->format != NATIVE_NONE) {
            autofree char *built_for = member_built_for(member, survey->targets);
            count_code(survey, counted, image,
                       member->format == NATIVE_ZEBIN ? "zebin" : "patch-tokens", built_for);
        }
        if (member->has_ir)
            count_code(survey, counted, image, program->spirv_seen ? "spirv" : "bitcode", "any");
        patch_tokens |= member->format == NATIVE_PATCH_TOKENS;
        poisoned = poisoned ? poisoned : member->poisoned;
    }
    survey->patch_token_images += patch_tokens;
    sample_add_all(&survey->poisoned, poisoned);
    json_each(extension, program->extensions) {
        autofree char *name = text_shorten(extension->valuestring, LISTED_NAME_BYTES);
        if (cJSON_GetArraySize(survey->extensions) < LIST_LIMIT &&
            !json_holds(survey->extensions, name))
            json_append_text(survey->extensions, name);
    }
}

static void note_fp64_kernel(struct survey *survey, const char *name, struct offers *all)
{
    add_offer(all, name_hash(name), 0);
    if (survey->fp64.count >= SAMPLE_LIMIT)
        return;
    autofree char *shortened = text_shorten(name, LISTED_NAME_BYTES);
    if (!json_holds(survey->fp64.names, shortened))
        sample_add(&survey->fp64, name);
}

/* The compiler's word comes first: it knows which doubles are only converted, which is allowed. */
static void note_fp64(struct survey *survey, const struct image *image,
                      const struct program *program, struct offers *all)
{
    for (size_t index = 0; image->needs_fp64 && index < image->kernel_count; index++)
        note_fp64_kernel(survey, image->kernels[index], all);
    json_each(name, image->states_aspects ? NULL : program->fp64_kernels)
        note_fp64_kernel(survey, name->valuestring, all);
}

static size_t sort_and_count(struct offers *offers)
{
    if (offers->count)
        qsort(offers->items, offers->count, sizeof *offers->items, compare_offers);
    size_t count = 0;
    for (size_t index = 0; index < offers->count; index++)
        count += !index || offers->items[index].kernel != offers->items[index - 1].kernel;
    return count;
}

/* What is needed only while the images are read. */
struct pass {
    struct reader reader;
    struct offers kernels, fp64_kernels;
    size_t counted[LIST_LIMIT];
};

static void pass_release(struct pass *pass)
{
    reader_release(&pass->reader);
    offers_release(&pass->kernels);
    offers_release(&pass->fp64_kernels);
}

static bool survey_image(struct survey *survey, struct pass *pass, size_t index,
                         struct error *error)
{
    const struct image *image = &survey->library->images[index];
    autoprogram program = {0};
    if (image->target == IMAGE_FOREIGN)
        count_code(survey, pass->counted, index, "other", "other devices");
    else if (!reader_take(&pass->reader, index, &program, error))
        return false;
    survey->compressed_images += span_starts(image->bytes, ZSTD_MAGIC_TEXT);
    note_members(survey, pass->counted, index, &program);
    note_fp64(survey, image, &program, &pass->fp64_kernels);
    for (size_t kernel = 0; kernel < image->kernel_count; kernel++)
        add_offer(&pass->kernels, name_hash(image->kernels[kernel]), index);
    json_each(kernel, image->kernel_count ? NULL : program.kernels)
        add_offer(&pass->kernels, name_hash(kernel->valuestring), index);
    for (size_t target = 0; target < survey->targets->count; target++) {
        const struct member *taken = NULL;
        survey_cell(survey, index, target)->choice =
            choice_make(image, &program, &survey->targets->items[target], &taken);
        sample_add_all(&survey->tallies[target].poisoned, taken ? taken->poisoned : NULL);
    }
    library_evict(survey->library, image);
    return pass->kernels.count <= KERNEL_LIMIT ||
           error_set(error, "the file has more than the limit of %d kernels", KERNEL_LIMIT);
}

/* The runtime takes a spir64_gen image over spir64 without asking what it was built for. */
static int preference(const struct image *image, struct choice choice)
{
    if (choice.cause == CAUSE_NOT_OFFERED)
        return 0;
    return image->target == IMAGE_JIT || choice.cause == CAUSE_ONLY_IR ? 1 : 2;
}

static int offer_rank(const struct survey *survey, const struct offer *offer, size_t target)
{
    return preference(&survey->library->images[offer->image],
                      survey_cell(survey, offer->image, target)->choice);
}

/* `offers` are all of one kernel's. */
static void pick_image(struct survey *survey, const struct offer *offers, size_t count,
                       size_t target)
{
    const struct offer *picked = offers, *end = offers + count;
    for (const struct offer *offer = offers + 1; offer < end; offer++)
        if (offer_rank(survey, offer, target) > offer_rank(survey, picked, target))
            picked = offer;
    struct choice choice = survey_cell(survey, picked->image, target)->choice;
    for (const struct offer *offer = picked; offer < end; offer++) {
        if (offer_rank(survey, offer, target) < offer_rank(survey, picked, target))
            continue;
        struct cell *cell = survey_cell(survey, offer->image, target);
        cell->used = true;
        if (choice_outcome(cell->choice) != choice_outcome(choice))
            choice.cause = CAUSE_UNKNOWN_ORDER;
    }
    struct tally *tally = &survey->tallies[target];
    enum outcome outcome = choice_outcome(choice);
    if (!tally->kernels[outcome]++ || picked->image < tally->example_image[outcome]) {
        tally->example[outcome] = choice;
        tally->example_image[outcome] = picked->image;
    }
}

bool survey_run(struct survey *survey, struct error *error)
{
    const struct library *library = survey->library;
    size_t target_count = survey->targets->count;
    cleanup(pass_release) struct pass pass = {
        .reader = {.library = library, .stream = stream_for_file(library->file.size)}};
    survey->cells = xcalloc(library->image_count * target_count + 1, sizeof *survey->cells);
    survey->tallies = xcalloc(target_count + 1, sizeof *survey->tallies);
    survey->code = cJSON_CreateArray();
    survey->extensions = cJSON_CreateArray();
    for (size_t index = 0; index < library->image_count; index++) {
        survey->timed_out = clock_now() >= survey->deadline;
        if (survey->timed_out)
            return error_set(error, "the run's deadline came first");
        if (!survey_image(survey, &pass, index, error))
            return error_set(error, "image %zu: %s", index, error->text);
    }

    survey->fp64.count = sort_and_count(&pass.fp64_kernels);
    survey->kernel_count = sort_and_count(&pass.kernels);
    /* With no kernel to go by, each image stands for itself. */
    for (size_t index = 0; !survey->kernel_count && index < library->image_count; index++)
        add_offer(&pass.kernels, index, index);
    const struct offer *offers = pass.kernels.items;
    for (size_t first = 0, end = 0; first < pass.kernels.count; first = end) {
        while (end < pass.kernels.count && offers[end].kernel == offers[first].kernel)
            end++;
        for (size_t target = 0; target < target_count; target++)
            pick_image(survey, offers + first, end - first, target);
    }
    return true;
}

void survey_release(struct survey *survey)
{
    for (size_t target = 0; survey->tallies && target < survey->targets->count; target++)
        cJSON_Delete(survey->tallies[target].poisoned.names);
    free(survey->tallies);
    free(survey->cells);
    cJSON_Delete(survey->code);
    cJSON_Delete(survey->extensions);
    cJSON_Delete(survey->fp64.names);
    cJSON_Delete(survey->poisoned.names);
}
