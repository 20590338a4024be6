/* Sorts the entries of results files into runs. */
#include "harness/report/runs.h"

#include "harness/report/redact.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static json_object *first_entry(const StoredRun *run)
{
    return json_object_array_get_idx(run->entries, 0);
}

bool assay_run_is(const StoredRun *run, const char *suite)
{
    return assay_json_is(first_entry(run), "suite", suite);
}

static bool any_has_sink(const StoredRun *run, const char *sink)
{
    FOR_EACH_ENTRY (run)
        if (assay_json_is(entry, "sink", sink) && !assay_json_is(entry, "status", "skipped"))
            return true;
    return false;
}

static char *title_of(const StoredRun *run)
{
    json_object *first = first_entry(run), *settings = assay_json_object(run->environment, "settings");
    double events = assay_json_number(settings, "events"), threads = assay_json_number(first, "threads");
    Buffer title = {0};
    if (assay_run_is(run, "nexmark")) {
        assay_buffer_print(&title, "%s%s %s%s",
                           assay_json_flag(settings, "own_tables") ? "Own tables" : "NEXMark",
                           assay_json_flag(settings, "sql") ? " in SQL" : "",
                           assay_json_is(first, "source", "kafka") ? "on Kafka" : "on files",
                           any_has_sink(run, "file") && !run->has_both_sinks ? ", to a file" : "");
        if (assay_json_text(settings, "kafka_compression"))
            assay_buffer_print(&title, " with %s", assay_json_text(settings, "kafka_compression"));
        if (assay_json_number(settings, "kafka_transactions") > 0)
            assay_buffer_print(&title, " in transactions");
        if (!isnan(events))
            assay_buffer_print(&title, ", %s events", assay_figure_count(events).text);
        if (!isnan(threads))
            assay_buffer_print(&title, ", %.0f thread%s", threads, threads == 1 ? "" : "s");
    } else if (assay_run_is(run, "spatial")) {
        bool compressed = true;
        FOR_EACH_ENTRY (run)
            compressed &= assay_json_flag(entry, "compressed");
        assay_buffer_print(&title, "%s, on %s table%s",
                           assay_json_is(first, "workload", "everyday") ? "Everyday spatial queries"
                                                                        : "Spatial",
                           compressed ? "a compressed" : "an uncompressed",
                           assay_json_is(settings, "index", "gist") ? " with a GiST index" : "");
    } else {
        assay_buffer_print(&title, "%s", assay_json_text(first, "suite"));
    }
    return assay_buffer_take(&title);
}

/* Each suite of each environment in the file is a run. */
void assay_runs_add(Runs *runs, json_object *file)
{
    OWNED_INDEX seen = {0};
    json_object *shared = assay_json_object(file, "environment");
    uint64_t shared_hash = assay_json_hash(shared, 0);
    for (size_t at = 0, first = runs->count; at < assay_run_file_count(file); at++) {
        Measured measured = assay_identity_at(file, at);
        uint64_t hash =
            measured.environment == shared ? shared_hash : assay_json_hash(measured.environment, 0);
        OWNED char *key = assay_format("%" PRIx64 " %s", hash, assay_json_text(measured.entry, "suite"));
        size_t i = first + assay_index_add(&seen, key);
        if (i == runs->count) {
            runs->items = assay_grow(runs->items, &runs->capacity, ++runs->count, sizeof(StoredRun));
            runs->items[i] = (StoredRun){.number = (int)runs->count,
                                         .environment = json_object_get(measured.environment),
                                         .entries = json_object_new_array()};
        }
        json_object_array_add(runs->items[i].entries, json_object_get(measured.entry));
    }
}

static char *contestant_key(json_object *entry, const char *system)
{
    uint64_t hash = assay_json_hash(json_object_object_get(entry, "query"),
                                    assay_json_hash(json_object_object_get(entry, "size"), 0));
    return assay_format("%" PRIx64 " %s", hash, system);
}

static void index_contestants(StoredRun *run)
{
    run->first_entries = assay_alloc(json_object_array_length(run->entries), sizeof *run->first_entries);
    FOR_EACH_ENTRY (run) {
        OWNED char *key = contestant_key(entry, assay_json_text(entry, "system"));
        size_t known = run->contestants.count;
        if (assay_index_add(&run->contestants, key) == known)
            run->first_entries[known] = at;
    }
}

/* The last two runs that measured one piece of work. */
typedef struct {
    EntryPlace latest, previous;
} History;

/* Leads each entry back to the last measure of its work. A run that holds no latest one is superseded. */
static void link_runs(Runs *runs)
{
    size_t total = 0;
    FOR_EACH_RUN (runs)
        total += json_object_array_length(run->entries);
    OWNED_INDEX works = {0};
    OWNED History *histories = assay_alloc(total, sizeof *histories);
    for (size_t i = 0; i < runs->count; i++) {
        StoredRun *run = &runs->items[i];
        run->before = assay_alloc(json_object_array_length(run->entries), sizeof *run->before);
        run->superseded = true;
        FOR_EACH_ENTRY (run) {
            IdentityKey key = assay_identity_key((Measured){entry, run->environment}, SAME_WORK);
            History *history = &histories[assay_index_add(&works, key.text)];
            if (!history->latest.exists || history->latest.run != i)
                *history = (History){{i, at, true}, history->latest};
            run->before[at] = history->previous;
        }
    }
    for (size_t i = 0; i < works.count; i++)
        runs->items[histories[i].latest.run].superseded = false;
}

bool assay_runs_load(Runs *runs, const TextList *paths, Error *error)
{
    for (int i = 0; i < paths->count; i++) {
        OWNED_JSON *file = assay_run_file_load(paths->items[i], error);
        if (!file)
            return false;
        if (assay_run_file_count(file) == 0)
            return assay_fail(error, "%s has no results", paths->items[i]);
        assay_runs_add(runs, file);
    }
    FOR_EACH_RUN (runs) {
        assay_redact(assay_json_object(run->environment, "settings"));
        FOR_EACH_ENTRY (run)
            assay_redact(json_object_object_get(entry, "reason"));
    }
    return true;
}

/* The first of these that the run has; or else its first system. */
static const char *choose_reference(const StoredRun *run, const char *asked)
{
    const char *wishes[] = {asked,
                            assay_json_text(assay_json_object(run->environment, "settings"), "reference"),
                            "flink", "stock"};
    for (size_t i = 0; i < COUNT_OF(wishes); i++)
        FOR_EACH_ENTRY (run)
            if (assay_json_is(entry, "system", wishes[i]))
                return wishes[i];
    return assay_json_text(first_entry(run), "system");
}

bool assay_runs_relate(Runs *runs, const char *reference)
{
    bool found = !reference;
    for (StoredRun *run = runs->items; run < runs->items + runs->count; run++) {
        index_contestants(run);
        run->reference = choose_reference(run, reference);
        found |= run->reference == reference;
        run->has_both_sinks = any_has_sink(run, "file") && any_has_sink(run, "digest");
        run->title = title_of(run);
        run->largest_size = NAN;
        FOR_EACH_ENTRY (run) {
            json_object *rival = assay_run_rival(run, entry, run->reference);
            run->largest_size = fmax(run->largest_size, assay_json_number(entry, "size"));
            run->sinks_differ |= assay_json_text(rival, "sink") && assay_json_text(entry, "sink") &&
                                 !assay_json_is(entry, "status", "skipped") &&
                                 !assay_json_is(rival, "sink", assay_json_text(entry, "sink"));
        }
    }
    link_runs(runs);
    return found;
}

const char *assay_system_title(const char *system)
{
    static const char *const titles[][2] = {{"isotope", "Isotope"}, {"flink", "Flink"}, {"duckdb", "DuckDB"}};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (strcmp(titles[i][0], system) == 0)
            return titles[i][1];
    return system;
}

void assay_runs_free(Runs *runs)
{
    for (StoredRun *run = runs->items; run < runs->items + runs->count; run++) {
        assay_index_free(&run->contestants);
        free(run->first_entries);
        free(run->before);
        json_object_put(run->environment);
        json_object_put(run->entries);
        free(run->title);
    }
    free(runs->items);
    *runs = (Runs){0};
}

json_object *assay_run_rival(const StoredRun *run, json_object *of, const char *system)
{
    OWNED char *key = contestant_key(of, system);
    size_t number;
    bool found = !assay_json_is(of, "system", system) && assay_index_find(&run->contestants, key, &number);
    return found ? json_object_array_get_idx(run->entries, run->first_entries[number]) : NULL;
}

Figure assay_run_system(json_object *entry)
{
    const char *name =
        assay_json_is(entry, "path", "opencl-cpu") ? "opencl-cpu" : assay_json_text(entry, "system");
    Figure figure;
    snprintf(figure.text, sizeof figure.text, "%.31s%s", name,
             assay_json_flag(entry, "batch") ? " (batch)" : "");
    return figure;
}
