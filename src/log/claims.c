#include "log/claims.h"

#include <string.h>

#include "issues/version.h"
#include "report/report.h"
#include "util/text.h"

static bool fact_scheme(const char *name, enum version_scheme *scheme)
{
    *scheme = text_is(name, "runtime.version")  ? VERSION_RUNTIME
              : text_is(name, "kernel.version") ? VERSION_KERNEL
              : text_is(name, "windows.driver") ? VERSION_WINDOWS
                                                : VERSION_DOTTED;
    return text_ends(name, "version") || text_has(name, "package.") || *scheme == VERSION_WINDOWS;
}

/* Whether `value` says all that `other` says, as 6.8.0-41 does of 6.8, and wsl2 of linux. */
static bool value_covers(const char *name, const cJSON *value, const cJSON *other)
{
    const char *text = cJSON_GetStringValue(value), *other_text = cJSON_GetStringValue(other);
    enum version_scheme scheme;
    if (cJSON_Compare(value, other, true))
        return true;
    if (text && other_text && fact_scheme(name, &scheme))
        return version_compare(scheme, text, other_text) == VERSION_WITHIN;
    return text_is(text, "wsl2") && text_is(other_text, "linux");
}

enum outcome {
    CLAIM_IGNORED,
    CLAIM_REPLACES,
    CLAIM_CONFLICTS,
};

static enum outcome claim_weigh(const cJSON *held, const char *name, const cJSON *value,
                                double weight)
{
    if (!held)
        return CLAIM_REPLACES;
    double held_weight = json_number(held, "weight", 0);
    if (json_get(held, "conflict"))
        return weight > held_weight ? CLAIM_REPLACES : CLAIM_IGNORED;
    const cJSON *held_value = json_get(held, "value");
    if (value_covers(name, held_value, value))
        return CLAIM_IGNORED;
    if (weight > held_weight || value_covers(name, value, held_value))
        return CLAIM_REPLACES;
    return weight == held_weight ? CLAIM_CONFLICTS : CLAIM_IGNORED;
}

static void claim_record(cJSON *claims, const char *name, const cJSON *value, double weight,
                         const char *source)
{
    cJSON *held = json_get(claims, name);
    enum outcome outcome = claim_weigh(held, name, value, weight);
    if (outcome == CLAIM_CONFLICTS) {
        autofree char *first = json_display(json_get(held, "value"));
        autofree char *second = json_display(value);
        json_set_format(held, "conflict", "the text gives both %s (%s) and %s (%s)", first,
                        json_text(held, "source"), second, source);
    } else if (outcome == CLAIM_REPLACES) {
        held = json_object(claims, name);
        cJSON_DeleteItemFromObjectCaseSensitive(held, "conflict");
        json_set(held, "value", cJSON_Duplicate(value, true));
        json_set_text(held, "source", source);
    }
    if (weight > json_number(held, "weight", -1))
        json_set_number(held, "weight", weight);
}

void claim_value(cJSON *claims, const char *name, cJSON *value, enum weight weight,
                 const struct passage *where)
{
    autojson *owned = value;
    const cJSON *held = json_get(claims, name);
    /* Logs repeat themselves, so the usual case costs no formatting. */
    if (json_number(held, "weight", -1) >= (double)weight &&
        claim_weigh(held, name, owned, weight) == CLAIM_IGNORED)
        return;
    autofree char *source = xasprintf("%s:%zu", where->file, where->line);
    claim_record(claims, name, owned, weight, source);
}

void claim_text(cJSON *claims, const char *name, const char *text, enum weight weight,
                const struct passage *where)
{
    enum version_scheme scheme;
    if (!text || !fact_scheme(name, &scheme) || version_readable(scheme, text))
        claim_value(claims, name, text ? json_new_text(text) : cJSON_CreateNull(), weight, where);
}

void claims_merge(cJSON *claims, const cJSON *others)
{
    json_each(other, others) {
        double weight = json_number(other, "weight", 0);
        if (!json_get(other, "conflict"))
            claim_record(claims, other->string, json_get(other, "value"), weight,
                         json_text(other, "source"));
        else if (weight >= json_number(json_get(claims, other->string), "weight", -1))
            json_set(claims, other->string, cJSON_Duplicate(other, true));
    }
}

const cJSON *claimed_value(const cJSON *claims, const char *name)
{
    const cJSON *claim = json_get(claims, name);
    return json_get(claim, "conflict") ? NULL : json_get(claim, "value");
}

const char *claimed_text(const cJSON *claims, const char *name)
{
    return cJSON_GetStringValue(claimed_value(claims, name));
}

const char *claim_source(const cJSON *claims, const char *name)
{
    return json_text(json_get(claims, name), "source");
}

void claims_report(const cJSON *claims, cJSON *owner)
{
    json_each(claim, claims) {
        if (text_starts(claim->string, "sign.") || fact_value(owner, claim->string))
            continue;
        if (json_get(claim, "conflict"))
            fact_set_missing(owner, claim->string, "%s", json_text(claim, "conflict"));
        else
            fact_set(owner, claim->string, cJSON_Duplicate(json_get(claim, "value"), true),
                     json_text(claim, "source"));
    }
}
