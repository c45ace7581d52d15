#include "report/binaries.h"

#include <stdint.h>
#include <string.h>

#include "report/page.h"
#include "util/text.h"

enum {
    INDENT = 2,
    COLUMN = 13,
    NAMES_SHOWN = 3,
    PROBLEMS_SHOWN = 5,
    NAME_BYTES = 160,
    DETAIL_BYTES = 400,
};

static const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

static void add_line(struct page *page, const char *label, const struct buffer *text)
{
    page_field(page, INDENT, label, COLUMN, text->length ? buffer_text(text) : NULL);
}

static void add_names(struct page *page, const cJSON *names, double count)
{
    bool verbose = page->style->verbose;
    double shown = 0;
    json_each(name, names) {
        if (!cJSON_IsString(name) || (!verbose && shown == NAMES_SHOWN))
            break;
        autofree char *text = text_shorten(name->valuestring, verbose ? SIZE_MAX : NAME_BYTES);
        page_tab(page, COLUMN + INDENT);
        page_put(page, PAINT_PLAIN, "%s", text);
        page_end_line(page);
        shown++;
    }
    if (count > shown) {
        page_tab(page, COLUMN + INDENT);
        page_put(page, PAINT_DIM, "and %.0f more", count - shown);
        page_end_line(page);
    }
}

static void add_code(struct page *page, const cJSON *binary)
{
    static const char *const formats[][2] = {
        {"zebin", "zebin"},  {"patch-tokens", "patch tokens"},
        {"spirv", "SPIR-V"}, {"bitcode", "LLVM bitcode"},
        {"other", "images"},
    };
    autobuffer text = {0};
    for (size_t index = 0; index < ARRAY_LENGTH(formats); index++) {
        autobuffer gpus = {0};
        json_each(row, json_get(binary, "code"))
            if (json_is(row, "format", formats[index][0]))
                buffer_join(&gpus, ", ", json_text_or(row, "built_for", "?"));
        if (gpus.length)
            buffer_join(&text, "; ", formats[index][1]);
        if (gpus.length && !text_is(gpus.data, "any"))
            buffer_printf(&text, " for %s", gpus.data);
    }
    add_line(page, "code", &text);
    if (json_number(binary, "patch_token_images", 0) > 0)
        page_field(page, INDENT, "", COLUMN,
                   "Drivers from 26.18 refuse patch tokens: rebuild with a newer ocloc.");
    autobuffer extensions = {0};
    json_each(name, json_get(binary, "spirv_extensions"))
        buffer_join(&extensions, ", ", cJSON_IsString(name) ? name->valuestring : "?");
    add_line(page, "extensions", &extensions);
}

static void add_target_name(const cJSON *target, bool alone, struct buffer *text)
{
    const char *name = json_text_or(target, "target", "?");
    const char *variant = json_text_or(target, "variant", name);
    buffer_join(text, ", ", name);
    if (json_text(target, "device") && !json_is(target, "device", name))
        buffer_printf(text, " at %s", json_text(target, "device"));
    else if (!text_is(variant, name) && (alone || strchr(variant, '-')))
        buffer_printf(text, " (%s)", variant);
}

static void add_kernels_that_fail(struct page *page, const cJSON *binary)
{
    autobuffer without = {0};
    autobuffer emptied = {0};
    json_each(target, json_get(binary, "targets")) {
        if (json_true(target, "lacks_fp64"))
            buffer_join(&without, ", ", json_text_or(target, "target", "?"));
        if (json_number(target, "poisoned_count", 0) > 0)
            buffer_join(&emptied, ", ", json_text_or(target, "target", "?"));
    }
    double fp64 = json_number(binary, "fp64_count", 0);
    double poisoned = json_number(binary, "poisoned_count", 0);
    autofree char *needing = xasprintf(
        "needed by %.0f kernel%s%s%s:", fp64, plural(fp64),
        without.length ? ", which cannot run without emulation on " : "", buffer_text(&without));
    page_field(page, INDENT, "FP64", COLUMN, fp64 > 0 ? needing : NULL);
    add_names(page, json_get(binary, "fp64_kernels"), fp64);
    autofree char *removed = xasprintf(
        "the compiler emptied %.0f kernel%s for using FP64; a launch fails%s%s:", poisoned,
        plural(poisoned), emptied.length ? " on " : " on the GPUs without it",
        buffer_text(&emptied));
    page_field(page, INDENT, "poisoned", COLUMN, poisoned > 0 ? removed : NULL);
    add_names(page, json_get(binary, "poisoned_kernels"), poisoned);
}

static void add_labelled(struct page *page, const char *label, const char *text)
{
    enum paint paint = text_among(label, "native", "loads")          ? PAINT_GOOD
                       : text_among(label, "jit", "rebuilt")         ? PAINT_WARNING
                       : text_among(label, "unusable", "load fails") ? PAINT_BAD
                                                                     : paint_for(label);
    page_put(page, paint, "%*s%s", INDENT, "", label);
    page_tab(page, COLUMN);
    page_wrap(page, PAINT_PLAIN, COLUMN, text);
    page_end_line(page);
}

static char *outcome_sentence(const cJSON *target, double all_kernels)
{
    autobuffer text = {0};
    const char *outcome = json_text_or(target, "outcome", "unknown");
    double kernels = json_number(json_get(target, "kernels"), outcome, 0);
    if (kernels < all_kernels)
        buffer_printf(&text, "for %.0f of %.0f kernels, ", kernels, all_kernels);
    buffer_add(&text, json_text_or(target, "reason", outcome));
    json_each(other, json_get(target, "other_variants"))
        buffer_printf(&text, "; on %s it is %s", other->string ? other->string : "?",
                      cJSON_IsString(other) ? other->valuestring : "?");
    return buffer_steal(&text);
}

/* Targets that fare alike share a paragraph. */
static void add_outcome(struct page *page, const cJSON *binary, const char *outcome)
{
    enum {
        GROUP_LIMIT = 64
    };
    const cJSON *targets = json_get(binary, "targets");
    autojson *groups = cJSON_CreateObject();
    json_each(target, targets) {
        if (!json_is(target, "outcome", outcome) || cJSON_GetArraySize(groups) == GROUP_LIMIT)
            continue;
        autofree char *sentence = outcome_sentence(target, json_number(binary, "kernels", 0));
        cJSON_AddItemReferenceToArray(json_array(groups, sentence), target);
    }
    json_each(group, groups) {
        autobuffer text = {0};
        json_each(target, group)
            add_target_name(target, !json_first(targets)->next, &text);
        buffer_printf(&text, ": %s", group->string);
        add_labelled(page, outcome, text.data);
        const cJSON *example = json_get(json_first(group), "first_unusable");
        add_names(page, json_get(example, "kernels"), 0);
    }
}

static void add_problem(struct page *page, const cJSON *problem)
{
    autofree char *detail =
        text_shorten(json_text_or(problem, "detail", "the driver compiled it again from its IR"),
                     page->style->verbose ? SIZE_MAX : DETAIL_BYTES);
    for (char *at = detail; (at = strchr(at, '\n'));)
        *at = ' ';
    autofree char *text = xasprintf("image %.0f: %s", json_number(problem, "image", 0), detail);
    add_labelled(page, json_text_or(problem, "status", "fail"), text);
    autojson *culprit = cJSON_CreateArray();
    if (json_text(problem, "kernel")) {
        json_append_text(culprit, json_text(problem, "kernel"));
        add_names(page, culprit, 1);
    } else {
        add_names(page, json_get(problem, "kernels"), json_number(problem, "kernel_count", 0));
    }
    if (page->style->verbose)
        page_verbatim(page, PAINT_DIM, COLUMN, json_text_or(problem, "stderr", ""));
}

static void add_load(struct page *page, const cJSON *target, const cJSON *load)
{
    double images = json_number(load, "images", 0), tried = json_number(load, "tried", 0);
    double failed = json_number(load, "failed", 0), rebuilt = json_number(load, "rebuilt", 0);
    const char *stopped = json_text(load, "stopped");
    autobuffer text = {0};
    add_target_name(target, true, &text);
    buffer_printf(&text, ": of %.0f image%s, %.0f loaded, %.0f rebuilt, %.0f failed", tried,
                  plural(tried), json_number(load, "loaded", 0), rebuilt, failed);
    if (stopped)
        buffer_printf(&text, "; stopped: %s", stopped);
    else if (tried < images)
        buffer_printf(&text, "; a sample, and --all tries all %.0f", images);
    add_labelled(page,
                 failed > 0              ? "load fails"
                 : stopped || tried <= 0 ? "not loaded"
                                         : "loads",
                 text.data);
    /* Failures first, since there may be room for few. */
    size_t room = page->style->verbose ? SIZE_MAX : PROBLEMS_SHOWN;
    for (int rebuilds = 0; rebuilds <= 1; rebuilds++)
        json_each(problem, json_get(load, "problems"))
            if (room && json_is(problem, "status", "rebuilt") == rebuilds) {
                add_problem(page, problem);
                room--;
            }
}

static void add_binary(struct page *page, const cJSON *binary, bool in_full)
{
    static const char *const outcomes[] = {"native", "jit", "unknown", "unusable"};
    double images = json_number(binary, "images", 0), kernels = json_number(binary, "kernels", 0);
    page_end_line(page);
    page_put(page, PAINT_BOLD, "%s", json_text_or(binary, "path", "?"));
    if (images > 0)
        page_put(page, PAINT_PLAIN, ": %.0f image%s, %.0f kernel%s", images, plural(images),
                 kernels, plural(kernels));
    else if (json_text(binary, "stopped"))
        page_put(page, PAINT_PLAIN, ": not read: %s", json_text(binary, "stopped"));
    else if (!json_text(binary, "error"))
        page_put(page, PAINT_PLAIN, ": no SYCL device code");
    page_end_line(page);
    if (json_text(binary, "error"))
        add_labelled(page, "error", json_text(binary, "error"));
    for (size_t index = 0; index < ARRAY_LENGTH(outcomes); index++)
        add_outcome(page, binary, outcomes[index]);
    if (in_full) {
        add_code(page, binary);
        add_kernels_that_fail(page, binary);
    }
    json_each(target, json_get(binary, "targets"))
        if (json_get(target, "load"))
            add_load(page, target, json_get(target, "load"));
}

static void add_drivers(struct page *page, const cJSON *binary)
{
    autojson *drivers = cJSON_CreateObject();
    json_each(target, json_get(binary, "targets")) {
        const char *assumed = json_text(target, "driver_assumed");
        autofree char *key = xasprintf("%s%s%s", json_text_or(target, "driver", "?"),
                                       assumed ? ", assumed because " : "", assumed ? assumed : "");
        json_append_text(json_array(drivers, key), json_text_or(target, "target", "?"));
    }
    page_end_line(page);
    json_each(driver, drivers) {
        autofree char *names = json_display(driver);
        bool only = !json_first(drivers)->next;
        autofree char *text = xasprintf("Judged by the rules of driver %s%s%s.", driver->string,
                                        only ? "" : ": ", only ? "" : names);
        page_wrap(page, PAINT_DIM, INDENT, text);
        page_end_line(page);
    }
}

/* Beside a diagnosis, only libraries that are not simply native take up room. */
static bool is_remarkable(const cJSON *binary)
{
    json_each(target, json_get(binary, "targets"))
        if (!json_is(target, "outcome", "native"))
            return true;
    return json_get(binary, "error");
}

void render_binaries(const cJSON *report, const struct text_style *style, struct buffer *out)
{
    struct page page = {.out = out, .style = style};
    bool in_full = style->verbose || json_is(json_get(report, "run"), "command", "inspect");
    const cJSON *judged = NULL;
    json_each(binary, json_get(report, "binaries")) {
        if (!in_full && !is_remarkable(binary))
            continue;
        add_binary(&page, binary, in_full);
        if (json_first(json_get(binary, "targets")))
            judged = binary;
    }
    if (judged)
        add_drivers(&page, judged);
}
