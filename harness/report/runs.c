/* Sorts the entries of results files into runs. */
#include "harness/report/runs.h"

#include "harness/report/redact.h"

#include <math.h>
#include <stdlib.h>

static json_object *first_entry(const Run *run)
{
    return json_object_array_get_idx(run->entries, 0);
}

bool assay_run_is(const Run *run, const char *suite)
{
    return assay_json_is(first_entry(run), "suite", suite);
}

static char *title_of(const Run *run)
{
    json_object *first = first_entry(run), *settings = assay_json_object(run->environment, "settings");
    double events = assay_json_number(settings, "events"), threads = assay_json_number(first, "threads");
    Buffer title = {0};
    if (assay_run_is(run, "nexmark")) {
        assay_buffer_print(&title, "NEXMark %s%s",
                           assay_json_is(first, "source", "kafka") ? "on Kafka" : "on files",
                           assay_json_is(first, "sink", "file") ? ", to a file" : "");
        if (!isnan(events))
            assay_buffer_print(&title, ", %s events", assay_figure_count(events).text);
        if (!isnan(threads))
            assay_buffer_print(&title, ", %.0f thread%s", threads, threads == 1 ? "" : "s");
    } else if (assay_run_is(run, "spatial")) {
        bool compressed = true;
        FOR_EACH_ENTRY (run)
            compressed &= assay_json_flag(entry, "compressed");
        assay_buffer_print(&title, "Spatial, on %s table%s", compressed ? "a compressed" : "an uncompressed",
                           assay_json_is(settings, "index", "gist") ? " with a GiST index" : "");
    } else {
        assay_buffer_print(&title, "%s", assay_json_text(first, "suite"));
    }
    return assay_buffer_take(&title);
}

/* `first` is the first run of the entry's file. */
static void add_entry(Runs *runs, size_t first, Measured measured)
{
    size_t i = first;
    while (i < runs->count && !(assay_run_is(&runs->items[i], assay_json_text(measured.entry, "suite")) &&
                                json_object_equal(runs->items[i].environment, measured.environment)))
        i++;
    if (i == runs->count) {
        runs->items = assay_grow(runs->items, &runs->capacity, ++runs->count, sizeof(Run));
        runs->items[i] = (Run){.number = (int)runs->count,
                               .environment = json_object_get(measured.environment),
                               .entries = json_object_new_array()};
    }
    json_object_array_add(runs->items[i].entries, json_object_get(measured.entry));
}

json_object *assay_run_find(const Run *run, Measured wanted)
{
    FOR_EACH_ENTRY (run)
        if (assay_identity_alike((Measured){entry, run->environment}, wanted, SAME_WORK))
            return entry;
    return NULL;
}

static bool is_superseded(const Runs *runs, const Run *run)
{
    FOR_EACH_ENTRY (run) {
        bool again = false;
        for (const Run *later = run + 1; !again && later < runs->items + runs->count; later++)
            again = assay_run_find(later, (Measured){entry, run->environment}) != NULL;
        if (!again)
            return false;
    }
    return true;
}

bool assay_runs_load(Runs *runs, const TextList *paths, Error *error)
{
    for (int i = 0; i < paths->count; i++) {
        OWNED_JSON *file = assay_run_file_load(paths->items[i], error);
        if (!file)
            return false;
        if (assay_run_file_count(file) == 0)
            return assay_fail(error, "%s has no results", paths->items[i]);
        for (size_t entry = 0, first = runs->count; entry < assay_run_file_count(file); entry++)
            add_entry(runs, first, assay_identity_at(file, entry));
    }
    for (size_t i = 0; i < runs->count; i++) {
        Run *run = &runs->items[i];
        assay_redact(assay_json_object(run->environment, "settings"));
        FOR_EACH_ENTRY (run)
            assay_redact(json_object_object_get(entry, "reason"));
        run->title = title_of(run);
    }
    for (size_t i = 0; i < runs->count; i++)
        runs->items[i].superseded = is_superseded(runs, &runs->items[i]);
    return true;
}

void assay_runs_free(Runs *runs)
{
    FOR_EACH_RUN (runs) {
        json_object_put(run->environment);
        json_object_put(run->entries);
        free(run->title);
    }
    free(runs->items);
    *runs = (Runs){0};
}

json_object *assay_run_rival(const Run *run, json_object *of, const char *system)
{
    FOR_EACH_ENTRY (run)
        if (entry != of && assay_json_is(entry, "system", system) &&
            assay_json_is(entry, "query", assay_json_text(of, "query")) &&
            json_object_equal(json_object_object_get(entry, "size"), json_object_object_get(of, "size")))
            return entry;
    return NULL;
}

double assay_run_figure(json_object *entry, const char *key)
{
    return assay_json_is(entry, "status", "FAILED") ? NAN : assay_json_number(entry, key);
}

double assay_run_speedup(const Run *run, json_object *entry, const char *base, const char *key)
{
    json_object *rival = assay_run_rival(run, entry, base);
    if (!assay_json_is(entry, "status", "ok") || !assay_json_is(rival, "status", "ok") ||
        assay_json_is(entry, "path", "stock"))
        return NAN;
    return assay_json_number(rival, key) / assay_json_number(entry, key);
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
