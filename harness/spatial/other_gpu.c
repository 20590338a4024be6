/* Switches another GPU extension on and off, and looks for its mark in plans. */
#include "harness/spatial/other_gpu.h"

#include <string.h>

bool assay_other_gpu_init(OtherGpu *other, const char *pattern, const PairList *on, const PairList *off,
                          Error *error)
{
    *other = (OtherGpu){.on = on, .off = off};
    int status = regcomp(&other->mark, pattern, REG_EXTENDED | REG_NOSUB);
    other->compiled = status == 0;
    if (other->compiled)
        return regexec(&other->mark, "", 0, NULL, 0) != 0 ||
               assay_fail(error, "--gpu-pattern matches an empty line, and so would mark any plan");
    char reason[200];
    regerror(status, &other->mark, reason, sizeof reason);
    return assay_fail(error, "--gpu-pattern is not an extended regular expression: %s", reason);
}

void assay_other_gpu_free(OtherGpu *other)
{
    if (other->compiled)
        regfree(&other->mark);
    *other = (OtherGpu){0};
}

static const char *first_missing(const PairList *settings, const Features *features)
{
    for (int i = 0; i < settings->count; i++)
        if (!assay_features_has_setting(features, settings->items[i].name))
            return settings->items[i].name;
    return NULL;
}

const char *assay_other_gpu_missing_setting(const OtherGpu *other, const Features *features)
{
    const char *missing = first_missing(other->on, features);
    if (!missing)
        missing = first_missing(other->off, features);
    bool has_switch = other->on->count > 0 || other->off->count > 0 || features->has_dispatch;
    return missing || has_switch ? missing : DISPATCH_SETTING;
}

bool assay_other_gpu_switch(const OtherGpu *other, const Features *features, PGconn *db, bool on,
                            Error *error)
{
    const PairList *settings = on ? other->on : other->off;
    /* pg_ecef would take the query before the other extension could. */
    if (on && features->has_executor && !assay_db_set(db, ENABLE_SETTING, "off", error))
        return false;
    for (const Pair *setting = settings->items; setting && setting < settings->items + settings->count;
         setting++)
        if (assay_features_has_setting(features, setting->name) &&
            !assay_db_set(db, setting->name, setting->value, error))
            return assay_fail_within(error, on ? "--gpu-setting" : "--cpu-setting");
    return true;
}

bool assay_other_gpu_ran(const OtherGpu *other, const PGresult *lines)
{
    /* A step's own details and its children are indented under it. */
    size_t idle_indent = SIZE_MAX;
    for (int row = 0; row < PQntuples(lines); row++) {
        const char *line = PQgetvalue(lines, row, 0);
        size_t indent = strspn(line, " ");
        if (indent <= idle_indent)
            idle_indent = strstr(line, "(never executed)") ? indent : SIZE_MAX;
        if (idle_indent == SIZE_MAX && regexec(&other->mark, line, 0, NULL, 0) == 0)
            return true;
    }
    return false;
}
