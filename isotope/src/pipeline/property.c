/* Typed access to the JSON objects of a plan. */
#include "pipeline/property.h"

#include <json-c/json.h>
#include <string.h>
#include <strings.h>

#include "common/duration.h"
#include "common/suggest.h"

const char *iso_hint(const char *typed, const char *const *names, size_t count)
{
    Suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < count; i++)
        common_suggest_offer(&suggestion, names[i]);
    return suggestion.best ? iso_format("; did you mean \"%s\"?", suggestion.best) : "";
}

void iso_property_check(Json *object, const char *what, const char *const *keys)
{
    if (!json_object_is_type(object, json_type_object))
        iso_raise(ISO_ERROR_PLAN, "%s must be an object", what);
    struct json_object_iterator end = json_object_iter_end(object);
    for (struct json_object_iterator at = json_object_iter_begin(object); !json_object_iter_equal(&at, &end);
         json_object_iter_next(&at)) {
        const char *key = json_object_iter_peek_name(&at);
        size_t known = 0;
        while (keys[known] && strcmp(keys[known], key) != 0)
            known++;
        if (!keys[known])
            iso_raise(ISO_ERROR_PLAN, "%s has no property \"%s\"%s", what, key, iso_hint(key, keys, known));
    }
}

Json *iso_property_find(Json *object, const char *key)
{
    return json_object_object_get(object, key);
}

Json *iso_property_require(Json *object, const char *key)
{
    Json *value = iso_property_find(object, key);
    if (!value)
        iso_raise(ISO_ERROR_PLAN, "\"%s\" is missing", key);
    return value;
}

static const char *text_of(Json *value, const char *key)
{
    if (!json_object_is_type(value, json_type_string) ||
        strlen(json_object_get_string(value)) != (size_t)json_object_get_string_len(value))
        iso_raise(ISO_ERROR_PLAN, "\"%s\" must be text, without NUL characters", key);
    return iso_format("%s", json_object_get_string(value));
}

const char *iso_property_text(Json *object, const char *key, const char *fallback)
{
    return fallback && !iso_property_find(object, key) ? fallback
                                                       : text_of(iso_property_require(object, key), key);
}

int iso_property_choice(Json *object, const char *key, const char *const *choices)
{
    const char *given = iso_property_text(object, key, choices[0]), *listed = "";
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(given, choices[i]) == 0)
            return i;
        listed = iso_format("%s%s\"%s\"", listed, i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    }
    iso_raise(ISO_ERROR_PLAN, "\"%s\" must be %s, not \"%s\"", key, listed, given);
}

bool iso_property_flag(Json *object, const char *key)
{
    Json *value = iso_property_find(object, key);
    if (value && !json_object_is_type(value, json_type_boolean))
        iso_raise(ISO_ERROR_PLAN, "\"%s\" must be true or false", key);
    return json_object_get_boolean(value);
}

int64_t iso_property_number(Json *object, const char *key, int64_t least, int64_t most)
{
    Json *value = iso_property_require(object, key);
    int64_t number = json_object_get_int64(value);
    if (!json_object_is_type(value, json_type_int) || number < least || number > most)
        iso_raise(ISO_ERROR_PLAN, "\"%s\" must be a whole number from %lld to %lld", key, (long long)least,
                  (long long)most);
    return number;
}

int64_t iso_property_duration(Json *object, const char *key)
{
    const char *text = iso_property_text(object, key, NULL);
    int64_t millis;
    if (!common_duration_parse(text, &millis) || millis <= 0)
        iso_raise(ISO_ERROR_PLAN,
                  "\"%s\" must be a positive duration such as " COMMON_DURATION_EXAMPLES ", not \"%s\"", key,
                  text);
    return millis;
}

size_t iso_property_length(Json *object, const char *key)
{
    Json *list = iso_property_find(object, key);
    if (list && !json_object_is_type(list, json_type_array))
        iso_raise(ISO_ERROR_PLAN, "\"%s\" must be a list", key);
    return list ? json_object_array_length(list) : 0;
}

Json *iso_property_item(Json *object, const char *key, size_t position)
{
    return json_object_array_get_idx(iso_property_find(object, key), position);
}

NameList iso_property_names(Json *object, const char *key)
{
    NameList names = {0};
    for (size_t i = 0; i < iso_property_length(object, key); i++)
        ISO_APPEND(names, text_of(iso_property_item(object, key, i), key));
    return names;
}
