/* Walks the JSON form of a plan, adding up what pg_ecef's nodes and PostgreSQL's scans report. */
#include "harness/spatial/query/plan.h"

#include <math.h>
#include <string.h>

#define PG_ECEF_PROVIDER_PREFIX "Ecef"
#define MAX_JSON_DEPTH 1000

Plan assay_plan_none(void)
{
    return (Plan){.rows = NAN,
                  .row_bytes = NAN,
                  .rows_processed = NAN,
                  .workers = NAN,
                  .counted_pairs = NAN,
                  .measured_pairs = NAN,
                  .execution_ms = NAN,
                  .kernel_ms = NAN,
                  .transfer_ms = NAN,
                  .peak_device_bytes = NAN};
}

bool assay_plan_took(const Plan *plan, const char *path)
{
    return plan->path && strcmp(plan->path, path) == 0;
}

bool assay_plan_used_device(const Plan *plan)
{
    return assay_plan_took(plan, "gpu") || assay_plan_took(plan, "opencl-cpu");
}

static void add(double *total, double part)
{
    if (!isnan(part))
        *total = isnan(*total) ? part : *total + part;
}

/* False if the node handed its query back to PostgreSQL's plan. */
static bool read_pg_ecef_node(Plan *plan, json_object *node)
{
    const char *path = assay_json_text(node, "Path"), *reason = assay_json_text(node, "Fallback Reason");
    if (reason)
        plan->fallback_reason = reason;
    if (!path || strcmp(path, "stock") == 0)
        return false;
    plan->batched = true;
    if (!assay_plan_used_device(plan)) {
        plan->path = path;
        plan->device = assay_json_text(node, "Device");
    }
    add(&plan->rows_processed, assay_json_number(node, "Rows Processed"));
    add(&plan->counted_pairs, assay_json_number(node, "Counted Pairs"));
    add(&plan->measured_pairs, assay_json_number(node, "Measured Pairs"));
    add(&plan->kernel_ms, assay_json_number(node, "Kernel Time"));
    add(&plan->transfer_ms, assay_json_number(node, "Transfer Time"));
    plan->peak_device_bytes = fmax(plan->peak_device_bytes, assay_json_number(node, "Peak Device Bytes"));
    return true;
}

/* A scan's counts are averages over its loops. What lies below it are indexes or compressed batches. */
static void read_scan(Plan *plan, json_object *node)
{
    double rows = assay_json_number(node, "Actual Rows");
    add(&rows, assay_json_number(node, "Rows Removed by Filter"));
    add(&rows, assay_json_number(node, "Rows Removed by Index Recheck"));
    double loops = assay_json_number(node, "Actual Loops");
    add(&plan->rows_processed, round(rows * loops));
    plan->rows_rounded |= loops > 1;
}

static void read_node(Plan *plan, json_object *node)
{
    const char *provider = assay_json_text(node, "Custom Plan Provider");
    if (provider && strncmp(provider, PG_ECEF_PROVIDER_PREFIX, strlen(PG_ECEF_PROVIDER_PREFIX)) == 0) {
        if (read_pg_ecef_node(plan, node))
            return;
    } else if (assay_json_text(node, "Relation Name") && !(provider && strstr(provider, "Append"))) {
        read_scan(plan, node);
        return;
    }
    plan->workers = fmax(plan->workers, assay_json_number(node, "Workers Launched"));
    json_object *children = json_object_object_get(node, "Plans");
    size_t count = json_object_is_type(children, json_type_array) ? json_object_array_length(children) : 0;
    for (size_t i = 0; i < count; i++)
        read_node(plan, json_object_array_get_idx(children, i));
}

bool assay_plan_read(Plan *plan, const char *text)
{
    assay_plan_free(plan);
    json_tokener *tokener = json_tokener_new_ex(MAX_JSON_DEPTH);
    OWNED_JSON *list = json_tokener_parse_ex(tokener, text, -1);
    json_tokener_free(tokener);
    json_object *explained =
        json_object_is_type(list, json_type_array) ? json_object_array_get_idx(list, 0) : NULL;
    json_object *root = json_object_object_get(explained, "Plan");
    if (!root)
        return false;

    plan->explained = json_object_get(explained);
    plan->path = "stock";
    /* It would only show the run's schema, and the server's own names. */
    json_object *settings = json_object_object_get(explained, "Settings");
    if (settings)
        json_object_object_del(settings, "search_path");
    plan->workers = 0;
    plan->jit = json_object_object_get(explained, "JIT") != NULL;
    plan->execution_ms = assay_json_number(explained, "Execution Time");
    add(&plan->execution_ms, assay_json_number(explained, "Planning Time"));
    plan->rows = assay_json_number(root, "Actual Rows");
    plan->row_bytes = assay_json_number(root, "Plan Width");
    json_object *reasons = json_object_object_get(explained, "Left to PostgreSQL");
    if (json_object_is_type(reasons, json_type_array))
        plan->reason_left = json_object_get_string(json_object_array_get_idx(reasons, 0));
    read_node(plan, root);
    return true;
}

void assay_plan_free(Plan *plan)
{
    json_object_put(plan->explained);
    *plan = assay_plan_none();
}
