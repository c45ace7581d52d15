/* How facts are read from lines. A new format is a row in one of the tables. */
#pragma once

#include "log/hearsay.h"
#include "log/sightings.h"
#include "util/regex.h"

/* Pieces of patterns. A field is "Name: value", perhaps as a list item, table row or in bold. */
#define FIELD(name) "^[-*_|+ \\d.]*(?i:" name ")[*_\\t ]*[:|][*_`'\\t ]*"
#define VERSION "(\\d+\\.\\d[\\w.+~-]{0,60}(?<![.+~-]))"
/* A row of xpu-doctor's own summary, in text or Markdown. Out of a report it means nothing. */
#define IN_SUMMARY NULL
#define LAYER_STATE "(?:ok|untested|warning|BROKEN)"
#define CELL_BREAK "[ \\t|]++"
#define ROW_START(label) "^(?:\\| )?" label CELL_BREAK
#define LAYER_ROW(label) ROW_START(label) LAYER_STATE CELL_BREAK

struct rule;

/* What a run of sycl-ls has shown so far. */
enum listing {
    LISTING_EMPTY,
    LISTING_WITHOUT_GPU,
    LISTING_WITH_GPU,
};

enum inventory {
    INVENTORY_NONE,
    INVENTORY_HWINFO,
    INVENTORY_LSHW,
    INVENTORY_INXI,
};

/* The device that an inventory tool began to describe on `line`. */
struct inventory_entry {
    enum inventory tool;
    size_t line;
    bool intel, unclaimed;
    struct sighting draft;
};

/* What earlier lines leave for later ones. */
struct rule_memory {
    struct sighting *device; /* the one whose details may follow, or NULL */
    size_t device_line;
    unsigned long device_index; /* in the listing that showed it */
    uint64_t device_listing;
    size_t requirements_line; /* 0, or where a list of wanted packages may have begun */
    size_t installed_line;    /* 0, or where dnf began to list installed packages */
    bool in_virtual_bars;
    size_t policy_line; /* where "apt policy" named `policy_package` */
    char policy_package[48];
    enum listing listing;
    struct inventory_entry entry;
};

struct rule_context {
    const struct database *database;
    cJSON *claims;
    struct regex *hearsay;
    struct name_table *names;
    struct sightings *sightings;
    struct rule_memory memory;
    size_t listings_without_gpu;
    /* The match at hand. */
    const struct rule *rule;
    const struct regex *match;
    const struct passage *where;
};

struct rule {
    /* Literals, joined by '|': the pattern is tried on lines that hold one. Or IN_SUMMARY. */
    const char *cues;
    const char *pattern;
    /* Below WEIGHT_LISTED, sentences of advice, requirements and history are passed over. */
    enum weight weight;
    const char *fact;
    const char *value; /* group 1 if NULL; "true" and "false" are truths */
    void (*apply)(struct rule_context *context); /* instead of setting `fact` */
};

/* Each ends with a row without a pattern. */
extern const struct rule system_rules[], software_rules[], device_rules[], pci_rules[],
    inventory_rules[], listing_rules[], stack_rules[], summary_rules[];
/* All of those, and then NULL. */
extern const struct rule *const rule_tables[];

void rule_claim(struct rule_context *context, const char *fact, const char *text);
/* Whether the line at hand comes at most `lines` after `position`, which is 0 for none. */
bool rule_follows(const struct rule_context *context, size_t position, size_t lines);
/* Records the GPUs and processors that the line names in passing. */
void rule_read_mentions(struct rule_context *context);
