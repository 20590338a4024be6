/* Short ways to set and get the members of json-c objects. */
#pragma once

#include <json-c/json.h>

#include <stdbool.h>
#include <stdint.h>

/* Releases a json_object when its variable goes out of scope. */
#define OWNED_JSON __attribute__((cleanup(assay_json_release_at))) json_object
void assay_json_release_at(json_object **variable);

/* A whole number is written as an integer, another to nine digits, and NaN (not measured) as null. */
json_object *assay_json_new_number(double value);
void assay_json_set_number(json_object *object, const char *key, double value);
void assay_json_set_text(json_object *object, const char *key, const char *text); /* NULL is null */
void assay_json_set_bool(json_object *object, const char *key, bool value);

/* The member that is an object, added if it is missing. */
json_object *assay_json_child(json_object *object, const char *key);

/* NaN or NULL unless the member is there with that type. `object` may be NULL. */
double assay_json_number(json_object *object, const char *key);
const char *assay_json_text(json_object *object, const char *key);
json_object *assay_json_object(json_object *object, const char *key);

/* The member, of any type, that a path such as "a.b" leads to; or NULL. */
json_object *assay_json_at(json_object *object, const char *path);

/* Whether the member is there and is true, or is that text. */
bool assay_json_flag(json_object *object, const char *key);
bool assay_json_is(json_object *object, const char *key, const char *text);

/* Sets each member of `from` in `object`. The two then share the values. */
void assay_json_merge(json_object *object, json_object *from);

/* The same for values that json_object_equal finds equal. `value` may be NULL. */
uint64_t assay_json_hash(json_object *value, uint64_t seed);

/* A new object that lasts as long as the command. */
json_object *assay_json_lasting(void);
