/* Writes a pipeline as a Flink SQL script: its settings, a table for each source and sink, and an insert for
 * each sink. */
#include "export/export.h"

#include <inttypes.h>

#include "export/view.h"
#include "plan/aggregate.h"
#include "plan/join.h"
#include "plan/rank.h"
#include "plan/sink.h"
#include "plan/source.h"
#include "plan/temporal_join.h"
#include "plan/window.h"

static const struct {
    const NodeType *type;
    const View *(*write)(Export *export);
} writers[] = {
    {&iso_source_node, iso_export_source},    {&iso_sink_node, iso_export_sink},
    {&iso_filter_node, iso_export_filter},    {&iso_project_node, iso_export_project},
    {&iso_union_node, iso_export_union},      {&iso_window_node, iso_export_window},
    {&iso_aggregate_node, iso_export_groups}, {&iso_join_node, iso_export_join},
    {&iso_rank_node, iso_export_rank},
};

static const View *write_node(Script *script, const Node *node)
{
    Export export = {script, node, .usage = iso_usage_of(&script->usage, node)};

    for (size_t port = 0; port < node->inputs.count; port++)
        ISO_APPEND(export.inputs, *iso_node_map_at(&script->views, (uintptr_t)node->inputs.items[port]));
    iso_error_place(node->place);
    for (size_t i = 0; i < ISO_LENGTH(writers); i++)
        if (node->type == writers[i].type)
            return writers[i].write(&export);
    iso_sql_refuse(node->type == &iso_lookup_join_node ? "a pipeline's lookup join"
                                                       : "a pipeline's temporal join");
}

static void write_setting(Buffer *out, const char *key, const char *value)
{
    iso_buffer_printf(out, "SET '%s' = %s;\n", key, iso_sql_text(value));
}

static void write_settings(Buffer *out, const LogicalPlan *plan, const Script *script)
{
    write_setting(out, "pipeline.name", plan->name);
    write_setting(out, "execution.runtime-mode", "streaming");
    write_setting(out, "table.local-time-zone", "UTC");
    if (plan->parallelism)
        write_setting(out, "parallelism.default", iso_format("%d", plan->parallelism));
    if (plan->checkpoint_ms)
        write_setting(out, "execution.checkpointing.interval",
                      iso_format("%" PRId64 " ms", plan->checkpoint_ms));
    /* A file's watermark waits for the clock unless it has moved by more than this. At 0 the clock stops, and
     * with it the search for idle partitions. */
    if (script->has_file_watermark)
        write_setting(out, "pipeline.auto-watermark-interval", script->has_idle_timeout ? "1 ms" : "0 ms");
}

const char *iso_export_script(const LogicalPlan *plan, GuardedInputs guarded)
{
    if (plan->script)
        return plan->script;

    Script script = {iso_usage_find(plan->jobs.items[0].sinks), guarded,
                     .checkpoints = plan->checkpoint_ms > 0};
    for (size_t i = 0; i < script.usage.nodes.count; i++) {
        const View *view = write_node(&script, script.usage.nodes.items[i]);

        *iso_node_map_at(&script.views, (uintptr_t)script.usage.nodes.items[i]) = view;
    }
    iso_error_place(NULL);

    Buffer out = {0};
    bool several = plan->jobs.items[0].sinks.count > 1;
    iso_buffer_printf(&out, "-- Written by `isotope export`, for Flink 2.2.\n");
    write_settings(&out, plan, &script);
    iso_buffer_printf(&out, "%s\n%s%s%s", script.tables.bytes, several ? "EXECUTE STATEMENT SET BEGIN\n" : "",
                      script.inserts.bytes, several ? "END;\n" : "");
    return out.bytes;
}
