/* Writes a plan as a Flink SQL script: its settings, a table for each source and sink, and an insert for each
 * sink. */
#include <inttypes.h>
#include <json-c/json.h>

#include "export/view.h"
#include "plan/plan.h"

static const struct {
    const char *kind, *name;
    const View *(*write)(const Export *export);
} element_types[] = {
    {"FileSource", "source", iso_export_source},
    {"KafkaSource", "source", iso_export_source},
    {"FileSink", "sink", iso_export_sink},
    {"ConsoleSink", "sink", iso_export_sink},
    {"KafkaSink", "sink", iso_export_sink},
    {"Filter", "filter", iso_export_filter},
    {"Map", "map", iso_export_map},
    {"Union", "union", iso_export_union},
    {"TumbleWindow", "tumble", iso_export_window},
    {"SlideWindow", "slide", iso_export_window},
    {"SessionWindow", "session", iso_export_session},
    {"Aggregate", "aggregate", iso_export_aggregate},
    {"Join", "join", iso_export_join},
    {"IntervalJoin", "interval_join", iso_export_join},
    {"TopN", "top", iso_export_topn},
    {"Deduplicate", "deduplicate", iso_export_deduplicate},
};

typedef struct {
    const IsoPlan *plan;
    char *text;
} Request;

static const View *write_element(Export *export)
{
    const char *kind = iso_property_text(export->json, "kind", NULL);
    for (size_t i = 0; i < ISO_LENGTH(element_types); i++) {
        if (strcmp(kind, element_types[i].kind) != 0)
            continue;
        export->name = iso_format("%s_%zu", element_types[i].name, export->position);
        return element_types[i].write(export);
    }
    iso_sql_refuse("this element");
}

static void write_elements(Script *script, const IsoPlan *plan, Json *nodes)
{
    size_t count = json_object_array_length(nodes);
    const View **views = ISO_NEW_ARRAY(const View *, count);
    for (size_t i = 0; i < count; i++)
        script->sessions |= plan->elements[i]->windows == WINDOWS_SESSION;
    bool *upstream = ISO_NEW_ARRAY(bool, count *count);
    for (size_t i = 0; i < count; i++) {
        Export export = {script, json_object_array_get_idx(nodes, i), i, upstream + i * count,
                         .op = plan->elements[i]};
        export.upstream[i] = true;
        for (size_t port = 0; port < iso_property_length(export.json, "inputs"); port++) {
            size_t input = json_object_get_int(iso_property_item(export.json, "inputs", port));
            ISO_APPEND(export.inputs, views[input]);
            for (size_t earlier = 0; earlier <= input; earlier++)
                export.upstream[earlier] |= upstream[input * count + earlier];
        }
        iso_error_place(export.op->place);
        views[i] = write_element(&export);
    }
    iso_error_place(NULL);
}

static void write_setting(Buffer *out, const char *key, const char *value)
{
    iso_buffer_printf(out, "SET '%s' = %s;\n", key, iso_sql_text(value));
}

static void write_settings(Buffer *out, const IsoPlan *plan)
{
    write_setting(out, "pipeline.name", plan->name);
    write_setting(out, "execution.runtime-mode", "streaming");
    write_setting(out, "table.local-time-zone", "UTC");
    if (plan->parallelism)
        write_setting(out, "parallelism.default", iso_format("%d", plan->parallelism));
    if (plan->checkpoint_ms)
        write_setting(out, "execution.checkpointing.interval",
                      iso_format("%" PRId64 " ms", plan->checkpoint_ms));
}

static void release_json(void *json)
{
    json_object_put(json);
}

static void write_script(void *context)
{
    Request *request = context;
    Json *nodes = json_tokener_parse(request->plan->nodes);
    if (!nodes)
        iso_raise(ISO_ERROR_SYSTEM, "out of memory");
    iso_heap_defer(release_json, nodes);
    Script script = {.checkpoints = request->plan->checkpoint_ms > 0};
    write_elements(&script, request->plan, nodes);

    Buffer out = {0};
    iso_buffer_printf(&out, "-- Written by `isotope export`, for Flink 2.2.\n");
    write_settings(&out, request->plan);
    bool several = script.inserts.count > 1;
    iso_buffer_printf(&out, "%s\n%s", script.tables.bytes, several ? "EXECUTE STATEMENT SET BEGIN\n" : "");
    for (size_t i = 0; i < script.inserts.count; i++)
        iso_buffer_printf(&out, "%s", script.inserts.items[i]);
    iso_buffer_printf(&out, "%s", several ? "END;\n" : "");
    request->text = strdup(out.bytes);
    if (!request->text)
        iso_raise(ISO_ERROR_SYSTEM, "out of memory");
}

char *iso_plan_export_flink(const IsoPlan *plan, IsoError *error)
{
    Heap heap;
    iso_heap_init(&heap);
    Request request = {plan, NULL};
    iso_try(&heap, error, write_script, &request);
    iso_heap_destroy(&heap);
    return request.text;
}
