/* The gate tells by these whether two runs are alike. */
#include "harness/spatial/conditions.h"

#include "harness/core/progress.h"
#include "harness/runner/run.h"

static void print_server(const Features *features, json_object *settings)
{
    assay_progress_clear();
    printf("PostgreSQL %s", features->postgres);
    for (Extension extension = 0; extension < EXTENSIONS; extension++) {
        const char *name = assay_extension_name(extension), *version = features->versions[extension];
        if (version)
            printf(", %s %s", name, version);
        else
            printf(", no %s", name);
    }
    const char *separator = "\n";
    json_object_object_foreach (settings, name, value) {
        printf("%s%s=%s", separator, name, json_object_get_string(value));
        separator = " ";
    }
    putchar('\n');
}

static void record_pairs(json_object *recorded, const char *key, const PairList *pairs)
{
    for (int i = 0; i < pairs->count; i++)
        assay_json_set_text(assay_json_child(recorded, key), pairs->items[i].name, pairs->items[i].value);
}

bool assay_conditions_record(Run *run, const Source *source, const SessionSpec *session, Error *error)
{
    const SpatialSettings *settings = (const SpatialSettings *)run->settings;
    const Features *features = session->visit->features;
    OWNED_CONNECTION *db = assay_session_open(session, SYSTEM_STOCK, error);
    json_object *server = db ? assay_session_settings(db, error) : NULL;
    if (!server)
        return false;
    json_object *recorded = assay_run_conditions(run),
                *versions = assay_json_child(run->results.environment, "versions");
    assay_source_record(source, settings, recorded);
    assay_json_set_text(recorded, "device", settings->compare ? session->device : NULL);
    if (settings->clients) {
        assay_json_set_number(recorded, "clients", (double)settings->clients);
        assay_json_set_number(recorded, "ingest", (double)settings->ingest);
        assay_json_set_number(recorded, "duration_ms", (double)settings->duration_ms);
    }
    assay_json_set_text(recorded, "gpu_pattern", settings->gpu_pattern);
    record_pairs(recorded, "gpu_settings", &settings->gpu_settings);
    record_pairs(recorded, "cpu_settings", &settings->cpu_settings);
    json_object_object_add(recorded, "server", server);
    assay_json_set_text(versions, "postgresql", features->postgres);
    for (Extension extension = 0; extension < EXTENSIONS; extension++)
        assay_json_set_text(versions, assay_extension_name(extension), features->versions[extension]);

    print_server(features, server);
    if (!features->can_compress && settings->index != INDEX_GIST && !settings->table)
        printf("The table is not compressed, as this server cannot do that. To compress it, %s.\n",
               settings->dsn ? "install TimescaleDB Community there" : COMMUNITY_EDITION_ADVICE);
    fflush(stdout);
    return true;
}
