/* Reads a JSON plan, and has each of its elements built. */
#include "plan/plan.h"

#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "plan/build.h"
#include "json/escape.h"

#define PLAN_FORMAT 1
#define MAX_NODES 1000
#define MAX_DEPTH 32
#define ELEMENT_KEYS(...) KEYS("kind", "inputs", __VA_ARGS__)

typedef struct {
    const char *kind;
    Operator *(*build)(const Element *element);
    size_t least_inputs, most_inputs;
    bool takes_sessions; /* it may stand between a SessionWindow and the end of its Aggregate */
    const char *const *keys;
} ElementType;

static const ElementType element_types[] = {
    {"FileSource", iso_build_file_source, 0, 0, false, ELEMENT_KEYS("path", "format", "schema", "watermark")},
    {"KafkaSource", iso_build_kafka_source, 0, 0, false,
     ELEMENT_KEYS("topic", "bootstrapServers", "format", "schema", "watermark", "startupMode",
                  "consumerGroup", "bounded")},
    {"FileSink", iso_build_file_sink, 1, 1, false, ELEMENT_KEYS("path", "format", "schema")},
    {"ConsoleSink", iso_build_console_sink, 1, 1, false, ELEMENT_KEYS("format", "schema")},
    {"KafkaSink", iso_build_kafka_sink, 1, 1, false,
     ELEMENT_KEYS("topic", "bootstrapServers", "format", "keyBy")},
    {"Filter", iso_build_filter, 1, 1, true, ELEMENT_KEYS("condition")},
    {"Map", iso_build_map, 1, 1, true, ELEMENT_KEYS("select")},
    {"Aggregate", iso_build_aggregate, 1, 1, true, ELEMENT_KEYS("groupBy", "select")},
    {"TumbleWindow", iso_build_tumble_window, 1, 1, false, ELEMENT_KEYS("size", "on")},
    {"SlideWindow", iso_build_slide_window, 1, 1, false, ELEMENT_KEYS("size", "slide", "on")},
    {"SessionWindow", iso_build_session_window, 1, 1, false, ELEMENT_KEYS("gap", "on")},
    {"Join", iso_build_join, 2, 2, false, ELEMENT_KEYS("on", "type", "stateTtl")},
    {"IntervalJoin", iso_build_interval_join, 2, 2, false, ELEMENT_KEYS("on", "type", "interval")},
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

static void find_inputs(Element *element, const ElementType *type, Operator *const *built, size_t position)
{
    size_t count = iso_property_length(element->json, "inputs");
    if (count < type->least_inputs || count > type->most_inputs)
        iso_raise(ISO_ERROR_PLAN, "it takes %zu inputs, not %zu", type->least_inputs, count);
    for (size_t i = 0; i < count; i++) {
        Json *item = iso_property_item(element->json, "inputs", i);
        int64_t from = json_object_get_int64(item);
        if (!json_object_is_type(item, json_type_int) || from < 0 || (size_t)from >= position ||
            built[from]->type->flush)
            iso_raise(ISO_ERROR_PLAN,
                      "each input must be the position of an earlier node that is not a sink");
        if (built[from]->windows == WINDOWS_SESSION && !type->takes_sessions)
            iso_raise(
                ISO_ERROR_PLAN,
                "a <SessionWindow> must lead to an <Aggregate>, whose groupBy says whose sessions they are");
        ISO_APPEND(element->inputs, built[from]);
    }
}

static void build_nodes(IsoPlan *plan, Json *json)
{
    size_t count = iso_property_length(json, "nodes");
    if (count > MAX_NODES)
        iso_raise(ISO_ERROR_PLAN, "a plan has at most %d nodes", MAX_NODES);
    NameList locations = iso_property_names(json, "locations");
    Operator **built = ISO_NEW_ARRAY(Operator *, count);
    ISO_LIST(Operator *) sinks = {0};
    int families = 0;
    for (size_t i = 0; i < count; i++) {
        const char *location =
            i < locations.count && *locations.items[i] ? locations.items[i] : iso_format("node %zu", i);
        Element element = {.json = iso_property_item(json, "nodes", i), .families = &families};
        iso_error_place(location);
        const ElementType *type = find_element_type(element.json);
        iso_error_place(element.place = iso_format("%s: <%s>", location, type->kind));
        iso_property_check(element.json, "it", type->keys);
        find_inputs(&element, type, built, i);
        built[i] = type->build(&element);
        if (built[i]->type->flush)
            ISO_APPEND(sinks, built[i]);
    }
    iso_error_place(NULL);
    if (sinks.count == 0)
        iso_raise(ISO_ERROR_PLAN, "the pipeline has no sink; add a <FileSink> or a <ConsoleSink>");
    iso_plan_prune(plan, sinks.items, sinks.count);
    iso_plan_track_updates(plan);
    iso_plan_admit_late_rows(plan);
    iso_plan_push_limits(plan);
    iso_plan_choose_routes(plan);
    const char *text =
        json_object_to_json_string_ext(iso_property_find(json, "nodes"), JSON_C_TO_STRING_PLAIN);
    plan->fingerprint = XXH3_64bits(text, strlen(text));
    plan->nodes = iso_format("%s", text);
    plan->elements = built;
}

static void read_settings(IsoPlan *plan, Json *json)
{
    int64_t format = json_object_is_type(json, json_type_object)
                         ? iso_property_count(json, "format", INT32_MAX)
                         : PLAN_FORMAT;
    if (format != PLAN_FORMAT)
        iso_raise(ISO_ERROR_PLAN, "the plan has format %lld, and this Isotope reads format %d; upgrade it",
                  (long long)format, PLAN_FORMAT);
    iso_property_check(json, "the plan",
                       KEYS("format", "name", "parallelism", "checkpoint", "params", "nodes", "locations"));
    plan->name = iso_property_text(json, "name", "without a name");
    if (iso_property_find(json, "parallelism"))
        plan->parallelism = (int)iso_property_count(json, "parallelism", ISO_MAX_THREADS);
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
                   (Param){iso_property_text(item, "name", NULL), iso_property_text(item, "value", NULL)});
    }
}

typedef struct {
    IsoPlan *plan;
    Text text;
    json_tokener *tokener;
    Json *json;
} Loading;

/* JSON has no zero bytes, and UTF-16 has many. */
static void check_encoding(Text text)
{
    size_t valid = text.length ? strnlen(text.bytes, iso_utf8_valid_prefix(text)) : 0;
    if (valid < text.length)
        iso_raise(ISO_ERROR_PLAN, "the plan is not UTF-8 text, at byte %zu; save it as UTF-8", valid);
}

static void load(void *context)
{
    Loading *loading = context;
    if (!loading->tokener || loading->text.length > INT32_MAX)
        iso_raise(ISO_ERROR_SYSTEM, "out of memory for a plan of %zu bytes", loading->text.length);
    check_encoding(loading->text);
    size_t mark = iso_byte_order_mark(loading->text);
    json_tokener_set_flags(loading->tokener, JSON_TOKENER_STRICT);
    loading->json = json_tokener_parse_ex(loading->tokener, loading->text.bytes + mark,
                                          (int)(loading->text.length - mark));
    enum json_tokener_error problem = json_tokener_get_error(loading->tokener);
    if (problem == json_tokener_error_depth)
        iso_raise(ISO_ERROR_PLAN, "the plan nests more than %d deep", MAX_DEPTH);
    if (problem != json_tokener_success)
        iso_raise(ISO_ERROR_PLAN, "the plan is not JSON: %s at byte %zu",
                  problem == json_tokener_continue ? "it ends too early" : json_tokener_error_desc(problem),
                  mark + json_tokener_get_parse_end(loading->tokener));
    read_settings(loading->plan, loading->json);
    build_nodes(loading->plan, loading->json);
    loading->plan->explanation = iso_plan_describe(loading->plan);
}

IsoPlan *iso_plan_parse(const char *json, size_t length, IsoError *error)
{
    IsoPlan *plan = calloc(1, sizeof *plan);
    if (!plan) {
        *error = (IsoError){ISO_ERROR_SYSTEM, "out of memory"};
        return NULL;
    }
    iso_heap_init(&plan->heap);
    Loading loading = {plan, {json, length}, json_tokener_new_ex(MAX_DEPTH), NULL};
    bool loaded = iso_try(&plan->heap, error, load, &loading);
    json_object_put(loading.json);
    if (loading.tokener)
        json_tokener_free(loading.tokener);
    if (loaded)
        return plan;
    iso_plan_free(plan);
    return NULL;
}

void iso_plan_free(IsoPlan *plan)
{
    if (plan)
        iso_heap_destroy(&plan->heap);
    free(plan);
}

const char *iso_plan_explain(const IsoPlan *plan)
{
    return plan->explanation;
}

const char *iso_plan_param(const IsoPlan *plan, const char *name)
{
    for (size_t i = 0; i < plan->params.count; i++)
        if (strcmp(plan->params.items[i].name, name) == 0)
            return plan->params.items[i].value;
    return NULL;
}

int64_t iso_plan_checkpoint_ms(const IsoPlan *plan)
{
    return plan->checkpoint_ms;
}
