/* What it takes to repeat each run: hardware, versions, settings, seed and command. */
#include "harness/report/sections/sections.h"

#include <string.h>

static void add_fact(Table *table, const char *name, const char *value)
{
    if (value && *value)
        ADD_CELLS(table, name, value);
}

static void add_members_fact(Table *table, const char *name, json_object *object)
{
    OWNED char *text = assay_spell_members(object);
    add_fact(table, name, text);
}

static const char *text_of(json_object *environment, const char *key)
{
    json_object *value = json_object_object_get(environment, key);
    return value ? json_object_get_string(value) : "unknown";
}

/* Each system's own settings get a row, and so do the queries' parameters. */
static void add_settings(Table *table, const StoredRun *run)
{
    json_object *settings = assay_json_object(run->environment, "settings");
    OWNED_JSON *plain = json_object_new_object();
    OWNED_JSON *parameters = json_object_new_object();
    if (settings) {
        json_object_object_foreach (settings, name, value) {
            OWNED char *heading = assay_format("Settings of %s", name);
            if (json_object_is_type(value, json_type_object))
                add_members_fact(table, heading, value);
            else if (strcmp(name, "seed") == 0)
                add_fact(table, "Seed", json_object_get_string(value));
            else
                json_object_object_add(plain, name, json_object_get(value));
        }
    }
    add_members_fact(table, "Settings", plain);
    FOR_EACH_ENTRY (run) {
        json_object *own = assay_json_object(entry, assay_run_is(run, "spatial") ? "parameters" : "params");
        json_object_object_add(parameters, QUERY_OF(entry), json_object_get(own));
    }
    add_members_fact(table, "Parameters", parameters);
}

void assay_section_conditions(Document *document)
{
    FOR_EACH_RUN (document->runs) {
        json_object *environment = run->environment;
        assay_document_text(document, BLOCK_HEADING, "Run %d: %s", run->number, run->title);
        if (assay_json_text(environment, "command"))
            assay_document_text(document, BLOCK_CODE, "%s", assay_json_text(environment, "command"));
        double limit = assay_json_number(environment, "memory_limit_bytes");
        OWNED char *hardware = assay_format(
            "%s, %s cores, %s of memory%s%s", text_of(environment, "cpu"), text_of(environment, "cores"),
            assay_figure_bytes(assay_json_number(environment, "memory_bytes")).text,
            limit > 0 ? ", limited to " : "", limit > 0 ? assay_figure_bytes(limit).text : "");
        OWNED char *system =
            assay_format("%s, kernel %s, %s", text_of(environment, "os"), text_of(environment, "kernel"),
                         text_of(environment, "architecture"));
        Table table = NEW_TABLE("", "");
        add_fact(&table, "Date", assay_json_text(environment, "date"));
        add_fact(&table, "Hardware", hardware);
        add_fact(&table, "System", system);
        add_members_fact(&table, "Versions", assay_json_object(environment, "versions"));
        add_settings(&table, run);
        assay_document_table(document, BLOCK_FACTS, &table);
    }
}
