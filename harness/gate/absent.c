/* Finds the baseline's entries that a run should have measured. */
#include "harness/gate/absent.h"

static bool shares(Measured a, Measured b, const char *name)
{
    return json_object_equal(json_object_object_get(a.entry, name), json_object_object_get(b.entry, name));
}

static bool is_rival(Measured a, Measured b)
{
    return shares(a, b, "query") && assay_identity_alike(a, b, SAME_SETUP);
}

bool assay_absent_is_owed(const Gate *gate, json_object *run, Measured stored)
{
    bool has_name = false, has_catalog = false;
    for (size_t i = 0; i < assay_run_file_count(run); i++) {
        Measured now = assay_identity_at(run, i);
        if (is_rival(stored, now) && (!gate->has_params || assay_identity_alike(stored, now, SAME_ANSWER)))
            return true;
        has_name |= shares(stored, now, "query");
        has_catalog |= assay_identity_alike(stored, now, SAME_SETUP | SAME_CATALOG);
    }
    /* The query is gone, if the run took all that there are. */
    return !has_name && has_catalog && !gate->has_queries && !assay_json_flag(stored.entry, "variant");
}

const char *assay_absent_reason(const Gate *gate, json_object *run, Measured stored)
{
    const char *reason = "this run has no such query";
    for (size_t i = 0; i < assay_run_file_count(run); i++) {
        Measured now = assay_identity_at(run, i);
        if (!is_rival(stored, now))
            continue;
        if (shares(stored, now, "system"))
            return NULL;
        if (!assay_json_flag(now.entry, "absent"))
            reason = gate->how_to_add;
    }
    return reason;
}

Measured assay_absent_predecessor(const Gate *gate, Measured now)
{
    for (size_t i = 0; !gate->has_params && i < assay_run_file_count(gate->baseline); i++) {
        Measured stored = assay_identity_at(gate->baseline, i);
        if (shares(stored, now, "system") && is_rival(stored, now))
            return stored;
    }
    return (Measured){0};
}
