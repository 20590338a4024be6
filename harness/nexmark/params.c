/* Gives each query the values of --param that are for it. */
#include "harness/nexmark/params.h"

#include "common/count.h"
#include "common/duration.h"
#include "common/suggest.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

Params assay_params_open(const PairList *given)
{
    return (Params){given, KEEP_NEW(given->count, bool), assay_json_lasting()};
}

/* One that names its query wins. */
static const char *value_for(Params *params, const Query *query, const char *name)
{
    const char *plain = NULL, *scoped = NULL;
    size_t length = strlen(query->base.name);
    assay_json_set_bool(params->known, name, true);
    for (int i = 0; i < params->given->count; i++) {
        const Pair *pair = &params->given->items[i];
        bool is_scoped = strncasecmp(pair->name, query->base.name, length) == 0 && pair->name[length] == '.';
        if (strcmp(pair->name + (is_scoped ? length + 1 : 0), name) == 0) {
            *(is_scoped ? &scoped : &plain) = pair->value;
            params->used[i] = true;
        }
    }
    return scoped ? scoped : plain;
}

/* A value must be of its default's kind. It is stored in a spelling that every engine reads. */
static bool set_param(Query *query, const char *name, const char *value, Error *error)
{
    const char *preset = assay_json_text(query->params, name);
    OWNED char *plain = NULL;
    int64_t number;
    if (common_duration_parse(preset, &number)) {
        if (!common_duration_parse(value, &number) || number <= 0)
            return assay_fail(error, "--param %s takes a positive duration such as %s, not \"%s\"", name,
                              preset, value);
        plain = number % 1000 ? assay_format("%" PRId64 "ms", number)
                              : assay_format("%" PRId64 "s", number / 1000);
    } else if (common_count_parse(preset, &number)) {
        if (!common_count_parse(value, &number))
            return assay_fail(error, "--param %s takes a whole number such as %s, not \"%s\"", name, preset,
                              value);
        plain = assay_format("%" PRId64, number);
    }
    assay_json_set_text(query->params, name, plain ? plain : value);
    query->is_tuned = true;
    /* Windows that the user has chosen are not shortened for a live run. */
    if (assay_json_text(query->live_params, name))
        query->live_params = assay_json_lasting();
    return true;
}

bool assay_params_apply(Params *params, Query *query, Error *error)
{
    json_object_object_foreach (query->params, name, preset) {
        (void)preset;
        const char *value = value_for(params, query, name);
        if (value && !set_param(query, name, value, error))
            return false;
    }
    return true;
}

void assay_params_take(Params *params, const Query *query, const char *sql, json_object *values)
{
    OWNED_STRINGS names = {0};
    assay_sql_variables(sql, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *value =
            assay_json_text(values, names.items[i]) ? NULL : value_for(params, query, names.items[i]);
        if (value)
            assay_json_set_text(values, names.items[i], value);
    }
}

bool assay_params_check_used(const Params *params, Error *error)
{
    for (int i = 0; i < params->given->count; i++) {
        const char *name = params->given->items[i].name;
        Suggestion nearest = {.typed = strchr(name, '.') ? strchr(name, '.') + 1 : name};
        json_object_object_foreach (params->known, known, unused) {
            (void)unused;
            common_suggest_offer(&nearest, known);
        }
        if (!params->used[i])
            return assay_fail(error, "--param: no chosen query has \"%s\"%s%s%s", name,
                              nearest.best ? "; did you mean " : "", nearest.best ? nearest.best : "",
                              nearest.best ? "?" : "");
    }
    return true;
}
