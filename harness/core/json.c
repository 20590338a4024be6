/* Short ways to set and get the members of json-c objects. */
#include "harness/core/json.h"
#include "harness/core/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

void assay_json_release_at(json_object **variable)
{
    json_object_put(*variable);
}

json_object *assay_json_new_number(double value)
{
    if (!isfinite(value))
        return NULL;
    if (value == trunc(value) && fabs(value) <= 0x1p53)
        return json_object_new_int64((int64_t)value);
    char text[32];
    snprintf(text, sizeof text, "%.9g", value);
    return json_object_new_double_s(value, text);
}

void assay_json_set_number(json_object *object, const char *key, double value)
{
    json_object_object_add(object, key, assay_json_new_number(value));
}

void assay_json_set_text(json_object *object, const char *key, const char *text)
{
    json_object_object_add(object, key, text ? json_object_new_string(text) : NULL);
}

void assay_json_set_bool(json_object *object, const char *key, bool value)
{
    json_object_object_add(object, key, json_object_new_boolean(value));
}

json_object *assay_json_child(json_object *object, const char *key)
{
    json_object *child = json_object_object_get(object, key);
    if (!child) {
        child = json_object_new_object();
        json_object_object_add(object, key, child);
    }
    return child;
}

double assay_json_number(json_object *object, const char *key)
{
    json_object *member = json_object_object_get(object, key);
    bool numeric =
        json_object_is_type(member, json_type_int) || json_object_is_type(member, json_type_double);
    return numeric ? json_object_get_double(member) : NAN;
}

const char *assay_json_text(json_object *object, const char *key)
{
    json_object *member = json_object_object_get(object, key);
    return json_object_is_type(member, json_type_string) ? json_object_get_string(member) : NULL;
}

json_object *assay_json_object(json_object *object, const char *key)
{
    json_object *member = json_object_object_get(object, key);
    return json_object_is_type(member, json_type_object) ? member : NULL;
}

json_object *assay_json_at(json_object *object, const char *path)
{
    OWNED char *keys = assay_copy(path);
    for (char *rest = keys; object && rest;)
        object = json_object_object_get(object, strsep(&rest, "."));
    return object;
}

json_object *assay_json_lasting(void)
{
    return assay_keep(json_object_new_object());
}

bool assay_json_flag(json_object *object, const char *key)
{
    return json_object_get_boolean(json_object_object_get(object, key));
}

bool assay_json_is(json_object *object, const char *key, const char *text)
{
    const char *member = assay_json_text(object, key);
    return member && text && strcmp(member, text) == 0;
}

void assay_json_merge(json_object *object, json_object *from)
{
    json_object_object_foreach (from, key, value)
        json_object_object_add(object, key, json_object_get(value));
}

uint64_t assay_json_hash(json_object *value, uint64_t seed)
{
    json_type type = json_object_get_type(value);
    uint64_t contents = 0;
    if (type == json_type_object) {
        json_object_object_foreach (value, key, member) /* A sum, since their order does not matter. */
            contents += assay_json_hash(member, XXH3_64bits(key, strlen(key)));
    } else if (type == json_type_array) {
        for (size_t i = 0; i < json_object_array_length(value); i++)
            contents = assay_json_hash(json_object_array_get_idx(value, i), contents);
    } else if (type == json_type_string) {
        contents = XXH3_64bits(json_object_get_string(value), (size_t)json_object_get_string_len(value));
    } else if (type == json_type_double) {
        memcpy(&contents, &(double){json_object_get_double(value) + 0.0}, sizeof contents);
    } else {
        contents = (uint64_t)json_object_get_int64(value);
    }
    return XXH3_64bits((uint64_t[]){seed, type, contents}, 3 * sizeof seed);
}
