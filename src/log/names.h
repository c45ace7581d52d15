/* What a GPU's or processor's name tells: tables/devices.json and tables/device-names.json. */
#pragma once

#include "log/variants.h"

struct name_table;

enum name_kind {
    NAME_MODEL,  /* a GPU: "Arc A770", "B580", "Iris Xe" */
    NAME_FAMILY, /* a codename or a processor, whose GPU may be absent or unused */
};

struct name_table *name_table_new(const struct database *database);
void name_table_free(struct name_table *table);

/* Visits literals of which a text must hold one to have a name in it. */
void name_table_each_cue(const struct name_table *table,
                         void (*visit)(const char *cue, void *context), void *context);
/* Visits the names in a text. */
void name_table_each_name(struct name_table *table, const char *text, size_t length,
                          void (*visit)(const char *name, enum name_kind kind,
                                        struct variants variants, void *context),
                          void *context);
/* What one device with this name or description can be. */
struct variants name_table_variants(struct name_table *table, const char *name);
