/* Reads a JSON plan, and has each of its elements built. */
#include "pipeline/pipeline.h"

#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "pipeline/element.h"
#include "plan/sink.h"
#include "value/escape.h"

#define PLAN_FORMAT 1
#define MAX_NODES 1000
#define MAX_DEPTH 32
#define ELEMENT_KEYS(...) KEYS("kind", "inputs", __VA_ARGS__)
#define TABLE_KEYS(...) ELEMENT_KEYS("format", "formatOptions", __VA_ARGS__)

typedef struct {
    const char *kind;
    const Node *(*build)(const Element *element);
    size_t least_inputs, most_inputs;
    bool takes_sessions; /* it may stand between a SessionWindow and the end of its Aggregate */
    const char *const *keys;
} ElementType;

static const ElementType element_types[] = {
    {"FileSource", iso_build_file_source, 0, 0, false,
     TABLE_KEYS("path", "schema", "watermark", "primaryKey")},
    {"KafkaSource", iso_build_kafka_source, 0, 0, false,
     TABLE_KEYS("topic", "bootstrapServers", "schema", "watermark", "primaryKey", "startupMode",
                "startupTimestamp", "consumerGroup", "bounded", "keyField")},
    {"FileSink", iso_build_file_sink, 1, 1, false, TABLE_KEYS("path", "schema")},
    {"ConsoleSink", iso_build_console_sink, 1, 1, false, TABLE_KEYS("schema")},
    {"KafkaSink", iso_build_kafka_sink, 1, 1, false,
     TABLE_KEYS("topic", "bootstrapServers", "keyBy", "keyFormat")},
    {"Filter", iso_build_filter, 1, 1, true, ELEMENT_KEYS("condition")},
    {"Map", iso_build_map, 1, 1, true, ELEMENT_KEYS("select")},
    {"Aggregate", iso_build_aggregate, 1, 1, true, ELEMENT_KEYS("groupBy", "select")},
    {"TumbleWindow", iso_build_tumble_window, 1, 1, false, ELEMENT_KEYS("size", "on")},
    {"SlideWindow", iso_build_slide_window, 1, 1, false, ELEMENT_KEYS("size", "slide", "on")},
    {"SessionWindow", iso_build_session_window, 1, 1, false, ELEMENT_KEYS("gap", "on")},
    {"Join", iso_build_join, 2, 2, false, ELEMENT_KEYS("on", "type", "stateTtl")},
    {"IntervalJoin", iso_build_interval_join, 2, 2, false, ELEMENT_KEYS("on", "type", "interval")},
    {"TemporalJoin", iso_build_temporal_join, 2, 2, false, ELEMENT_KEYS("on", "type")},
    {"LookupJoin", iso_build_lookup_join, 2, 2, false, ELEMENT_KEYS("on", "type")},
    {"TopN", iso_build_topn, 1, 1, false, ELEMENT_KEYS("partitionBy", "orderBy", "n", "ties")},
    {"Deduplicate", iso_build_deduplicate, 1, 1, false, ELEMENT_KEYS("key", "order", "keep")},
    {"Union", iso_build_union, 1, MAX_NODES, false, KEYS("kind", "inputs")},
};

static const ElementType *find_element_type(Json *node)
{
    if (!json_object_is_type(node, json_type_object))
        iso_raise(ISO_ERROR_PLAN, "a node must be an object");
    const char *kind = iso_property_text(node, "kind", NULL), *kinds[ISO_LENGTH(element_types)];
    for (size_t i = 0; i < ISO_LENGTH(element_types); i++) {
        kinds[i] = element_types[i].kind;
        if (strcmp(kind, kinds[i]) == 0)
            return &element_types[i];
    }
    iso_raise(ISO_ERROR_PLAN, "unknown kind \"%s\"%s", kind, iso_hint(kind, kinds, ISO_LENGTH(kinds)));
}

static void find_inputs(Element *element, const ElementType *type, const Node *const *built, size_t position)
{
    size_t count = iso_property_length(element->json, "inputs");
    if (count < type->least_inputs || count > type->most_inputs)
        iso_raise(ISO_ERROR_PLAN, "it takes %zu inputs, not %zu", type->least_inputs, count);
    for (size_t i = 0; i < count; i++) {
        Json *item = iso_property_item(element->json, "inputs", i);
        int64_t from = json_object_get_int64(item);
        if (!json_object_is_type(item, json_type_int) || from < 0 || (size_t)from >= position ||
            built[from]->type == &iso_sink_node)
            iso_raise(ISO_ERROR_PLAN,
                      "each input must be the position of an earlier node that is not a sink");
        if (built[from]->windows == WINDOWS_SESSION && !type->takes_sessions)
            iso_raise(
                ISO_ERROR_PLAN,
                "a <SessionWindow> must lead to an <Aggregate>, whose groupBy says whose sessions they are");
        ISO_APPEND(element->inputs, built[from]);
    }
}

void iso_pipeline_build(Json *json, LogicalPlan *plan)
{
    size_t count = iso_property_length(json, "nodes");

    if (count > MAX_NODES)
        iso_raise(ISO_ERROR_PLAN, "a plan has at most %d nodes", MAX_NODES);

    NameList locations = iso_property_names(json, "locations");
    const Node **built = ISO_NEW_ARRAY(const Node *, count);
    LogicalJob job = {0};
    for (size_t i = 0; i < count; i++) {
        const char *location =
            i < locations.count && *locations.items[i] ? locations.items[i] : iso_format("node %zu", i);
        Element element = {.json = iso_property_item(json, "nodes", i)};

        iso_error_place(location);

        const ElementType *type = find_element_type(element.json);
        iso_error_place(element.place = iso_format("%s: <%s>", location, type->kind));
        iso_property_check(element.json, "it", type->keys);
        find_inputs(&element, type, built, i);
        built[i] = type->build(&element);
        if (built[i]->type == &iso_sink_node)
            ISO_APPEND(job.sinks, built[i]);
    }
    iso_error_place(NULL);
    if (job.sinks.count == 0)
        iso_raise(ISO_ERROR_PLAN, "the pipeline has no sink; add a <FileSink> or a <ConsoleSink>");

    const char *text =
        json_object_to_json_string_ext(iso_property_find(json, "nodes"), JSON_C_TO_STRING_PLAIN);
    job.fingerprint = XXH3_64bits(text, strlen(text));
    ISO_APPEND(plan->jobs, job);
}

void iso_pipeline_read_settings(Json *json, LogicalPlan *plan)
{
    int64_t format = json_object_is_type(json, json_type_object)
                         ? iso_property_number(json, "format", 1, INT32_MAX)
                         : PLAN_FORMAT;
    if (format != PLAN_FORMAT)
        iso_raise(ISO_ERROR_PLAN, "the plan has format %lld, and this Isotope reads format %d; upgrade it",
                  (long long)format, PLAN_FORMAT);
    iso_property_check(
        json, "the plan",
        KEYS("format", "name", "parallelism", "checkpoint", "params", "nodes", "locations", "script"));
    if (iso_property_find(json, "script") && iso_property_find(json, "nodes"))
        iso_raise(ISO_ERROR_PLAN, "a plan has nodes or a script, not both");
    plan->name = iso_property_text(json, "name", "without a name");
    if (iso_property_find(json, "parallelism"))
        plan->parallelism = (int)iso_property_number(json, "parallelism", 1, ISO_MAX_THREADS);
    Json *checkpoint = iso_property_find(json, "checkpoint");
    if (checkpoint) {
        iso_property_check(checkpoint, "checkpoint", KEYS("interval", "mode"));
        iso_property_choice(checkpoint, "mode", KEYS("exactly-once"));
        plan->checkpoint_ms = iso_property_duration(checkpoint, "interval");
    }
    for (size_t i = 0; i < iso_property_length(json, "params"); i++) {
        Json *item = iso_property_item(json, "params", i);
        iso_property_check(item, "an item of params", KEYS("name", "value"));
        ISO_APPEND(plan->params,
                   (IsoParam){iso_property_text(item, "name", NULL), iso_property_text(item, "value", NULL)});
    }
}

/* JSON has no zero bytes, and UTF-16 has many. */
static void check_encoding(Text text)
{
    size_t valid = text.length ? strnlen(text.bytes, iso_utf8_valid_prefix(text)) : 0;
    if (valid < text.length)
        iso_raise(ISO_ERROR_PLAN, "the plan is not UTF-8 text, at byte %zu; save it as UTF-8", valid);
}

static void release_json(void *json)
{
    json_object_put(json);
}

Json *iso_pipeline_parse(Text text)
{
    check_encoding(text);

    json_tokener *tokener = text.length > INT32_MAX ? NULL : json_tokener_new_ex(MAX_DEPTH);
    if (!tokener)
        iso_raise(ISO_ERROR_SYSTEM, "out of memory for a plan of %zu bytes", text.length);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);

    size_t mark = iso_byte_order_mark(text);
    Json *json = json_tokener_parse_ex(tokener, text.bytes + mark, (int)(text.length - mark));
    enum json_tokener_error problem = json_tokener_get_error(tokener);
    size_t end = mark + json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    iso_heap_defer(release_json, json);
    if (problem == json_tokener_error_depth)
        iso_raise(ISO_ERROR_PLAN, "the plan nests more than %d deep", MAX_DEPTH);
    if (problem != json_tokener_success)
        iso_raise(ISO_ERROR_PLAN, "the plan is not JSON: %s at byte %zu",
                  problem == json_tokener_continue ? "it ends too early" : json_tokener_error_desc(problem),
                  end);
    return json;
}

const char *iso_pipeline_wrap_script(const LogicalPlan *plan)
{
    Json *json = json_object_new_object(), *params = json_object_new_array();

    iso_heap_defer(release_json, json);
    json_object_object_add(json, "format", json_object_new_int(PLAN_FORMAT));
    json_object_object_add(json, "name", json_object_new_string(plan->name));
    json_object_object_add(json, "params", params);
    for (size_t i = 0; i < plan->params.count; i++) {
        Json *param = json_object_new_object();

        json_object_object_add(param, "name", json_object_new_string(plan->params.items[i].name));
        json_object_object_add(param, "value", json_object_new_string(plan->params.items[i].value));
        json_object_array_add(params, param);
    }
    json_object_object_add(json, "script", json_object_new_string(plan->script));
    return iso_format("%s\n", json_object_to_json_string_ext(json, JSON_C_TO_STRING_PRETTY |
                                                                       JSON_C_TO_STRING_NOSLASHESCAPE));
}
