#include "issues/version.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "util/text.h"

enum {
    MAX_PARTS = 8,
    MAX_DIGITS = 15,
    /* Every compute runtime build is above this, and the third part of a Windows number below. */
    SMALLEST_BUILD = 1000,
    /* ze_driver_properties_t.driverVersion is this plus the build. */
    DRIVER_VERSION_BASE = 0x01030000,
};

struct parts {
    uint64_t number[MAX_PARTS];
    size_t count;
};

/* Reads numbers joined by dots and returns the text after them. */
static const char *parts_read(struct parts *parts, const char *text)
{
    while (parts->count < MAX_PARTS && isdigit((unsigned char)*text) &&
           strspn(text, "0123456789") <= MAX_DIGITS) {
        char *end;
        parts->number[parts->count++] = strtoull(text, &end, 10);
        if (*end != '.')
            return end;
        text = end + 1;
    }
    return text;
}

static const char *without_epoch(const char *text)
{
    text += strspn(text, " \t");
    size_t digits = strspn(text, "0123456789");
    if (digits && text[digits] == ':')
        return text + digits + 1;
    return text + (*text == 'v');
}

static struct parts parts_slice(const struct parts *parts, size_t first, size_t count)
{
    struct parts slice = {0};
    for (size_t index = first; index < parts->count && slice.count < count; index++)
        slice.number[slice.count++] = parts->number[index];
    return slice;
}

/* The parts that decide the order, and for the compute runtime its release branch too. */
struct version {
    struct parts order;
    struct parts release;
};

static struct version runtime_read(const char *text)
{
    struct version version = {0};
    struct parts parts = {0};
    const char *rest = parts_read(&parts, text);
    if (text_starts(text, "0x"))
        parts.number[0] = strtoull(text, NULL, 16);
    if (parts.count == 1) {
        if (parts.number[0] >> 16 == DRIVER_VERSION_BASE >> 16)
            parts.number[0] -= DRIVER_VERSION_BASE;
        version.order = parts;
    } else {
        if (parts.count == 3 && *rest == '+')
            parts_read(&parts, rest + 1);
        version.order = parts_slice(&parts, 2, 2);
        /* Year and week; 1.x is the API's version and NN.0 is Windows. */
        if (parts.number[0] >= 18 && parts.number[0] < 100 && parts.number[1] > 0)
            version.release = parts_slice(&parts, 0, 2);
    }
    if (version.order.number[0] < SMALLEST_BUILD)
        version.order.count = 0;
    return version;
}

static struct version version_read(enum version_scheme scheme, const char *text)
{
    struct version version = {0};
    text = without_epoch(text ? text : "");
    if (scheme == VERSION_RUNTIME)
        return runtime_read(text);
    const char *rest = parts_read(&version.order, text);
    if (scheme == VERSION_KERNEL && version.order.count == 3 && *rest == '-')
        parts_read(&version.order, rest + 1);
    if (scheme == VERSION_WINDOWS && version.order.count)
        version.order = parts_slice(&version.order, version.order.count - 1, 1);
    return version;
}

static enum version_order parts_compare(const struct parts *version, const struct parts *bound)
{
    if (!version->count || !bound->count)
        return VERSION_UNKNOWN;
    for (size_t index = 0; index < bound->count; index++) {
        if (index >= version->count && bound->number[index])
            return VERSION_UNKNOWN;
        if (index < version->count && version->number[index] != bound->number[index])
            return version->number[index] < bound->number[index] ? VERSION_OLDER : VERSION_NEWER;
    }
    return VERSION_WITHIN;
}

enum version_order version_compare(enum version_scheme scheme, const char *version,
                                   const char *bound)
{
    struct version left = version_read(scheme, version), right = version_read(scheme, bound);
    if (left.order.count && right.order.count)
        return parts_compare(&left.order, &right.order);
    enum version_order order = parts_compare(&left.release, &right.release);
    /* The branch alone cannot place a version against one of that branch's own builds. */
    return order == VERSION_WITHIN && right.order.count ? VERSION_UNKNOWN : order;
}

bool version_readable(enum version_scheme scheme, const char *version)
{
    struct version read = version_read(scheme, version);
    return read.order.count || read.release.count;
}

unsigned long version_runtime_build(const char *version)
{
    struct version read = version_read(VERSION_RUNTIME, version);
    return read.order.count ? read.order.number[0] : 0;
}

bool version_scheme_of_type(const char *type, enum version_scheme *scheme)
{
    int index = text_index(
        type,
        TEXT_LIST([VERSION_DOTTED] = "version", [VERSION_KERNEL] = "kernel-version",
                  [VERSION_RUNTIME] = "runtime-version", [VERSION_WINDOWS] = "windows-driver"));
    *scheme = index < 0 ? VERSION_DOTTED : (enum version_scheme)index;
    return index >= 0;
}
