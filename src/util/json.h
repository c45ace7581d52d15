/* cJSON for trees that strangers wrote: a missing or mistyped member reads as absent. */
#pragma once

#include <cJSON.h>

#include "util/buffer.h"
#include "util/error.h"

DEFINE_CLEANUP(cJSON, cJSON_Delete);
#define autojson cleanup(cJSON_Deletep) cJSON

/* Visits the elements of an array or the members of an object; NULL has none. */
#define json_each(item, container) \
    for (__typeof__(cJSON) *(item) = json_first(container); (item); (item) = (item)->next)

static inline cJSON *json_first(const cJSON *container)
{
    return container ? container->child : NULL;
}

/* Visits the elements of an array, or any other value itself: for "X or an array of X". */
#define json_each_value(item, value)                                                       \
    for (const cJSON *item##_all = (value),                                                \
                     *(item) = cJSON_IsArray(item##_all) ? item##_all->child : item##_all; \
         (item); (item) = (item) == item##_all ? NULL : (item)->next)

/* Makes cJSON's allocations end in out_of_memory() instead of returning NULL. */
void json_init(void);

cJSON *json_get(const cJSON *object, const char *key);
const char *json_text(const cJSON *object, const char *key);
const char *json_text_or(const cJSON *object, const char *key, const char *fallback);
double json_number(const cJSON *object, const char *key, double fallback);
bool json_true(const cJSON *object, const char *key);
bool json_is(const cJSON *object, const char *key, const char *text);
/* Whether `value` is the string `text`, or an array that holds it. */
bool json_holds(const cJSON *value, const char *text);
/* The first element of `array` whose member `key` is `text`. */
cJSON *json_find(const cJSON *array, const char *key, const char *text);

/* A string node of valid UTF-8, whatever bytes `text` holds. */
cJSON *json_new_text(const char *text);
/* Adds or replaces a member, takes ownership of `value` and returns it. */
cJSON *json_set(cJSON *object, const char *key, cJSON *value);
/* NULL text sets nothing. */
void json_set_text(cJSON *object, const char *key, const char *text);
void json_set_format(cJSON *object, const char *key, const char *format, ...) PRINTF_LIKE(3);
void json_set_number(cJSON *object, const char *key, double number);
void json_set_bool(cJSON *object, const char *key, bool truth);
/* Copies the member, if `from` has it. */
void json_copy(cJSON *object, const cJSON *from, const char *key);
/* The member of that type, created if need be. */
cJSON *json_array(cJSON *object, const char *key);
cJSON *json_object(cJSON *object, const char *key);
cJSON *json_append_object(cJSON *array);
void json_append_text(cJSON *array, const char *text);

/* A value as a person would write it: strings bare, arrays joined by commas, null as "none". */
NEVER_NULL char *json_display(const cJSON *value);

/* Appends a file's bytes as UTF-8; a byte-order mark may name UTF-16. */
bool json_decode_file(const char *bytes, size_t length, const char *name, struct buffer *text,
                      struct error *error);
/* Parses a whole document, after a byte-order mark if any. Errors read "NAME:LINE:COLUMN: ...". */
cJSON *json_parse(const char *bytes, size_t length, const char *name, struct error *error);
