/* The spatial suite's sections on many pairs, and on many clients. */
#include "harness/report/sections/sections.h"

#include <math.h>

static Figure billions(double count)
{
    return assay_figure_number(count / 1e9);
}

void assay_section_pairs(Document *document, const StoredRun *run)
{
    ResultTable rows = assay_rows_begin(METRICS(METRIC_MEDIAN_MS, METRIC_CPU_SECONDS, METRIC_PAIR_RATE));
    double limit = NAN;

    ADD_COLUMNS(&rows.table, ">pairs", ">measured", ">of the limit", "path");
    FOR_EACH_ENTRY (run) {
        json_object *pairs = assay_json_object(entry, "pairs");
        double measured = assay_json_number(pairs, "measured"), counted = assay_json_number(pairs, "counted");
        double own_limit = assay_json_number(pairs, "limit_per_second");

        if (isnan(assay_metric_get(entry, METRIC_PAIR_RATE)))
            continue;
        limit = fmax(limit, own_limit);
        assay_rows_add(&rows, entry, NULL);
        ADD_CELLS(
            &rows.table, assay_figure_count(counted).text, assay_figure_percent(measured / counted).text,
            assay_figure_percent(measured / assay_metric_get(entry, METRIC_MEDIAN_MS) * 1000 / own_limit)
                .text,
            assay_text_in(entry, "path"));
    }
    assay_document_table(document, BLOCK_TABLE, &rows.table);
    if (!isnan(limit))
        assay_document_text(document, BLOCK_TEXT,
                            "The cores could compute %s billion distances a second, and nothing else. Only "
                            "measured pairs count "
                            "towards that limit; the others were settled by their bounding boxes.",
                            billions(limit).text);
}

/* The client with the fewest queries against the one with most. */
static double fairness_of(json_object *load)
{
    Samples counts = assay_samples_from_json(json_object_object_get(load, "queries_by_client"));
    double share = assay_samples_quantile(&counts, 0) / assay_samples_quantile(&counts, 1);

    assay_samples_free(&counts);
    return share;
}

void assay_section_load(Document *document, const StoredRun *run)
{
    ResultTable rows =
        assay_rows_begin(METRICS(METRIC_QUERY_RATE, METRIC_P50, METRIC_P95, METRIC_P99, METRIC_INGEST_RATE));
    json_object *settings = assay_json_object(run->environment, "settings");
    Mean mean = {0};

    ADD_COLUMNS(&rows.table, ">vs stock", ">commit ms", ">compressions", ">least / most served", ">verified");
    FOR_EACH_ENTRY (run) {
        json_object *load = assay_json_object(entry, "load");

        if (!load)
            continue;
        assay_rows_add(&rows, entry, NULL);
        ADD_CELLS(&rows.table,
                  assay_figure_ratio(assay_ratio_of(run, entry, "stock", METRIC_QUERY_RATE).value).text,
                  assay_figure_number(assay_json_number(load, "commit_ms")).text,
                  assay_figure_count(assay_json_number(load, "compressed_chunks")).text,
                  assay_figure_percent(fairness_of(load)).text,
                  assay_figure_count(assay_json_number(load, "verified_answers")).text);
        if (assay_json_is(entry, "system", "cpu") && assay_json_number(entry, "size") == run->largest_size)
            assay_mean_add(&mean, run, entry, "stock", METRIC_QUERY_RATE);
    }
    assay_document_table(document, BLOCK_TABLE, &rows.table);
    if (mean.values.count > 0)
        assay_document_text(document, BLOCK_TEXT,
                            "With %s clients and %s rows a second arriving, the CPU path serves %s stock's "
                            "queries a second: the geometric mean of %zu at %s rows.",
                            assay_figure_count(assay_json_number(settings, "clients")).text,
                            assay_figure_count(fmax(0, assay_json_number(settings, "ingest"))).text,
                            assay_figure_ratio(assay_mean_of(&mean).value).text, mean.values.count,
                            assay_figure_count(run->largest_size).text);
    assay_mean_free(&mean);
}
