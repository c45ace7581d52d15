#include "collect/selector.h"

#include <ctype.h>
#include <string.h>

#include "collect/sources.h"
#include "util/regex.h"

#define SELECTOR "ONEAPI_DEVICE_SELECTOR"

/* The runtime ignores what follows a number. Releases differ over "acc", so it passes. */
#define NUMBER "\\s*[-+]?\\d[^.]*"
#define DEVICE_PATTERN                                                                \
    "^(?:cpu|gpu|fpga|acc|\\*(?:\\.\\*){0,2}|" NUMBER "(?:(?:\\.\\*){0,2}|\\." NUMBER \
    "(?:\\.\\*|\\." NUMBER ")?))$"

static cJSON *split_terms(const char *selector)
{
    autofree char *lower = xstrdup(selector);
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return list_split(lower, ";");
}

static bool check_term(const char *term, struct error *error)
{
    const char *colon = strchr(term, ':');
    if (!colon || !colon[1])
        return error_set(error, "\"%s\" is not of the form backend:devices", term);
    if (strchr(colon + 1, ':'))
        return error_set(error, "\"%s\" has more than one colon", term);
    const char *start = term + (*term == '!');
    autofree char *backend = xstrndup(start, (size_t)(colon - start));
    if (!text_among(backend, "*", "level_zero", "opencl", "cuda", "hip", "native_cpu", "offload",
                    "host"))
        return error_set(error, "\"%s\" is not a back end", backend);
    autoregex *pattern = regex_builtin(DEVICE_PATTERN);
    autojson *devices = list_split(colon + 1, ",");
    json_each(device, devices)
        if (!regex_matches(pattern, device->valuestring))
            return error_set(error, "\"%s\" is not a device", device->valuestring);
    return true;
}

bool selector_check(const char *selector, struct error *error)
{
    autojson *terms = split_terms(selector);
    bool discarding = false;
    json_each(term, terms) {
        if (!check_term(term->valuestring, error))
            return false;
        if (discarding && *term->valuestring != '!')
            return error_set(error, "\"%s\" comes after a term that discards", term->valuestring);
        discarding = *term->valuestring == '!';
    }
    return true;
}

static bool term_covers(const char *term, const char *backend, long index)
{
    const char *colon = strchrnul(term, ':');
    autofree char *named = xstrndup(term, (size_t)(colon - term));
    autojson *devices = list_split(*colon ? colon + 1 : "", ",");
    json_each(device, text_among(named, "*", backend) ? devices : NULL) {
        const char *text = device->valuestring;
        char *end;
        bool numbered = strtol(text, &end, 10) == index && end != text;
        if (numbered || *text == '*' || text_is(text, "gpu"))
            return true;
    }
    return false;
}

bool selector_shows_gpu(const char *selector, const char *backend, long index)
{
    autojson *terms = split_terms(selector);
    /* With no term that accepts, everything is. But an empty value leaves a program no device. */
    bool shown = *selector && (!terms->child || *terms->child->valuestring == '!');
    json_each(term, terms)
        if (*term->valuestring == '!')
            shown = shown && !term_covers(term->valuestring + 1, backend, index);
        else
            shown = shown || term_covers(term->valuestring, backend, index);
    return shown;
}

static bool shows_any(const char *selector, const char *backend, double count)
{
    for (long index = 0; (double)index < count; index++)
        if (selector_shows_gpu(selector, backend, index))
            return true;
    return false;
}

static void collect_effect(cJSON *report, const char *selector)
{
    double opencl_gpus = fact_number(report, "opencl.gpus", 0);
    /* With only OpenCL asked, Level Zero is taken to have the same GPUs, and the other way round.
     */
    double level_zero_gpus = fact_number(report, "level_zero.gpus", opencl_gpus);
    opencl_gpus = fact_number(report, "opencl.gpus", level_zero_gpus);
    /* OpenCL's indexes count its other devices too, in an order of the loader's choosing. */
    double others = 0;
    json_each(device, json_get(report, "devices"))
        others += fact_true(device, "device.opencl") && !fact_true(device, "device.intel");
    bool level_zero = shows_any(selector, "level_zero", level_zero_gpus);
    bool opencl = opencl_gpus > 0 && shows_any(selector, "opencl", opencl_gpus + others);
    fact_set_bool(report, "selector.hides_level_zero", level_zero_gpus > 0 && !level_zero,
                  SELECTOR);
    fact_set_bool(report, "selector.hides_gpus",
                  level_zero_gpus + opencl_gpus > 0 && !level_zero && !opencl, SELECTOR);
}

void selector_collect(cJSON *report)
{
    const char *selector = getenv(SELECTOR);
    struct error error;
    bool valid = !selector || selector_check(selector, &error);
    fact_set_bool(report, "selector.valid", valid, SELECTOR);
    fact_set_text(report, "selector.problem", valid ? NULL : error.text, SELECTOR);
    if (valid)
        collect_effect(report, selector ? selector : "*:*");
    else
        facts_set_missing(report, TEXT_LIST("selector.hides_gpus", "selector.hides_level_zero"),
                          "the selector is malformed");
}
