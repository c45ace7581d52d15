/* Writes a survey into the report. Lists are samples with a count, so the size is bounded. */
#include "image/survey.h"
#include "util/text.h"

enum {
    FEW_NAMES = 5
};

static cJSON *first_names(const cJSON *names)
{
    cJSON *few = cJSON_CreateArray();
    size_t count = 0;
    for (const cJSON *name = json_first(names); name && count++ < FEW_NAMES; name = name->next) {
        autofree char *shortened = text_shorten(name->valuestring, LISTED_NAME_BYTES);
        json_append_text(few, shortened);
    }
    return few;
}

void survey_name_kernels(const struct library *library, size_t image, cJSON *object)
{
    autojson *names = library_kernels(library, &library->images[image]);
    json_set_number(object, "image", (double)image);
    json_set(object, "kernels", first_names(names));
    json_set_number(object, "kernel_count", cJSON_GetArraySize(names));
}

/* That of its worst kernel: a program stops at the first one that it cannot load. */
static enum outcome tally_outcome(const struct tally *tally)
{
    enum outcome worst = OUTCOME_NATIVE;
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (tally->kernels[outcome])
            worst = outcome;
    return worst;
}

static void describe_reason(struct choice choice, cJSON *entry)
{
    const char *consequence = "";
    if (choice_outcome(choice) == OUTCOME_JIT)
        consequence = choice.cause == CAUSE_ONLY_IR ? ", so the first run is slow"
                                                    : ", so the driver rebuilds it from IR and the "
                                                      "first run is slow";
    else if (choice_outcome(choice) == OUTCOME_UNUSABLE && choice.cause != CAUSE_NOT_OFFERED)
        consequence = ", and the image has no IR to rebuild from";
    json_set_format(entry, "reason", "%s%s", choice_reason(choice), consequence);
}

/* `examples` keeps the names already read, since most targets fail on the same image. */
static void describe_example(const struct survey *survey, size_t image, cJSON *examples,
                             cJSON *entry)
{
    autofree char *key = xasprintf("%zu", image);
    if (!json_get(examples, key))
        survey_name_kernels(survey->library, image, json_object(examples, key));
    json_set(entry, "first_unusable", cJSON_Duplicate(json_get(examples, key), true));
}

static void describe_target(const struct survey *survey, size_t index, cJSON *entry)
{
    const struct target *target = &survey->targets->items[index];
    const struct tally *tally = &survey->tallies[index];
    enum outcome outcome = tally_outcome(tally);
    json_set_text(entry, "target", target->name);
    json_set_text(entry, "outcome", outcome_name(outcome));
    describe_reason(tally->example[outcome], entry);
    json_set_text(entry, "variant", target->variant);
    json_set_text(entry, "device", json_text(target->device, "id"));
    json_set_text(entry, "driver", target->driver);
    json_set_text(entry, "driver_assumed", target->assumption);
    for (enum outcome each = 0; each < OUTCOME_COUNT; each++)
        json_set_number(json_object(entry, "kernels"), outcome_name(each),
                        survey->kernel_count ? (double)tally->kernels[each] : 0);
    if (target->lacks_fp64 && survey->fp64.count)
        json_set_bool(entry, "lacks_fp64", true);
    if (tally->poisoned.count) {
        json_set_number(entry, "poisoned_count", (double)tally->poisoned.count);
        json_set(entry, "poisoned_kernels", first_names(tally->poisoned.names));
    }
}

static void describe_targets(const struct survey *survey, cJSON *entries)
{
    autojson *examples = cJSON_CreateObject();
    cJSON *entry = NULL;
    for (size_t index = 0; index < survey->targets->count; index++) {
        const struct target *target = &survey->targets->items[index];
        const struct tally *tally = &survey->tallies[index];
        const char *outcome = outcome_name(tally_outcome(tally));
        if (target->sibling) {
            if (!json_is(entry, "outcome", outcome))
                json_set_text(json_object(entry, "other_variants"), target->name, outcome);
            continue;
        }
        entry = json_append_object(entries);
        describe_target(survey, index, entry);
        if (tally->kernels[OUTCOME_UNUSABLE])
            describe_example(survey, tally->example_image[OUTCOME_UNUSABLE], examples, entry);
    }
}

static void describe_sample(const struct name_sample *sample, const char *count_key,
                            const char *names_key, cJSON *binary)
{
    json_set_number(binary, count_key, (double)sample->count);
    json_set(binary, names_key,
             sample->names ? cJSON_Duplicate(sample->names, true) : cJSON_CreateArray());
}

void survey_describe(const struct survey *survey, cJSON *binary)
{
    json_set_number(binary, "images", (double)survey->library->image_count);
    json_set_number(binary, "kernels", (double)survey->kernel_count);
    json_set_number(binary, "compressed_images", (double)survey->compressed_images);
    json_set_number(binary, "patch_token_images", (double)survey->patch_token_images);
    json_set(binary, "code", cJSON_Duplicate(survey->code, true));
    json_set(binary, "spirv_extensions", cJSON_Duplicate(survey->extensions, true));
    describe_sample(&survey->fp64, "fp64_count", "fp64_kernels", binary);
    describe_sample(&survey->poisoned, "poisoned_count", "poisoned_kernels", binary);
    if (survey->library->image_count)
        describe_targets(survey, json_array(binary, "targets"));
}
