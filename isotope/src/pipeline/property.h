/* Typed access to the JSON objects of a plan. Each call raises, naming the key, if it finds something else.
 */
#pragma once

#include "base/heap.h"

typedef struct json_object Json;

typedef ISO_LIST(const char *) NameList;

/* Raises unless this is an object with no keys but these. `keys` ends with NULL. */
void iso_property_check(Json *object, const char *what, const char *const *keys);

/* NULL if the key is absent. */
Json *iso_property_find(Json *object, const char *key);
Json *iso_property_require(Json *object, const char *key);

/* With a NULL `fallback`, the key is required. The text lives on the heap. */
const char *iso_property_text(Json *object, const char *key, const char *fallback);

/* A position in `choices`, which ends with NULL. The first is the default. */
int iso_property_choice(Json *object, const char *key, const char *const *choices);

bool iso_property_flag(Json *object, const char *key);
int64_t iso_property_number(Json *object, const char *key, int64_t least, int64_t most);

/* A positive duration, in milliseconds. */
int64_t iso_property_duration(Json *object, const char *key);

/* The length of a list, which is empty if the key is absent, and one of its items. */
size_t iso_property_length(Json *object, const char *key);
Json *iso_property_item(Json *object, const char *key, size_t position);

NameList iso_property_names(Json *object, const char *key);

/* "; did you mean ...?" or nothing. */
const char *iso_hint(const char *typed, const char *const *names, size_t count);

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
