/* Prints the results of each data set as a table, with the reason for every figure that is missing. */
#include "harness/spatial/report/tables.h"

#include "harness/core/progress.h"
#include "harness/core/table.h"
#include "harness/spatial/report/comparison.h"

#include <math.h>

void assay_print_server(const Features *features, json_object *settings)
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

static void add_system_row(Table *table, const Trial *trial, System system)
{
    const Measurement *measurement = &trial->systems[system];
    const Plan *plan = &measurement->plan;
    assay_table_cell(table, "%s", trial->statement.template->name);
    assay_table_cell(table, "%s", measurement->result->system);
    assay_table_cell(table, "%s", assay_status_name(measurement->result->status));
    assay_table_cell(table, "%s", assay_figure_number(assay_trial_ms(trial, system, false)).text);
    assay_table_cell(table, "%s",
                     assay_figure_spread(assay_samples_spread(&measurement->result->samples_ms)).text);
    assay_table_cell(table, "%s", assay_figure_number(assay_trial_ms(trial, system, true)).text);
    assay_table_cell(table, "%s", assay_figure_number(assay_samples_median(&measurement->cpu_seconds)).text);
    assay_table_cell(table, "%s%s", plan->rows_rounded ? "~" : "",
                     assay_figure_count(plan->rows_processed).text);
    if (assay_plan_took(plan, "stock"))
        assay_table_cell(table, "stock, %.0f worker%s%s", plan->workers, plan->workers == 1 ? "" : "s",
                         plan->jit ? ", JIT" : "");
    else
        assay_table_cell(table, "%s", plan->path ? plan->path : "-");
    for (int cold = 0; cold <= 1; cold++) {
        Figure ratio = assay_figure_ratio(assay_trial_speedup(trial, SYSTEM_STOCK, system, cold));
        assay_table_cell(table, "%s", system == SYSTEM_STOCK ? "" : ratio.text);
    }
}

static void print_systems(const Trial *trials, size_t count)
{
    Table table = {0};
    assay_table_column(&table, "query", ALIGN_LEFT);
    assay_table_column(&table, "system", ALIGN_LEFT);
    assay_table_column(&table, "match", ALIGN_LEFT);
    assay_table_column(&table, "ms", ALIGN_RIGHT);
    assay_table_column(&table, "spread", ALIGN_RIGHT);
    assay_table_column(&table, "cold ms", ALIGN_RIGHT);
    assay_table_column(&table, "CPU s", ALIGN_RIGHT);
    assay_table_column(&table, "rows processed", ALIGN_RIGHT);
    assay_table_column(&table, "path", ALIGN_LEFT);
    assay_table_column(&table, "speed-up", ALIGN_RIGHT);
    assay_table_column(&table, "cold", ALIGN_RIGHT);
    for (size_t i = 0; i < count; i++)
        for (System system = SYSTEM_STOCK; system <= SYSTEM_CPU; system++)
            add_system_row(&table, &trials[i], system);
    assay_table_print(&table, stdout);
    assay_table_free(&table);
}

/* A mean over only the queries that went well would flatter, so it says how many it covers. */
static void print_mean(const Trial *trials, size_t count)
{
    Samples ratios[2] = {0};
    for (size_t i = 0; i < count; i++) {
        for (int cold = 0; cold <= 1; cold++) {
            double ratio = assay_trial_speedup(&trials[i], SYSTEM_STOCK, SYSTEM_CPU, cold);
            if (!isnan(ratio))
                assay_samples_add(&ratios[cold], ratio);
        }
    }
    if (ratios[0].count > 1) {
        printf("\ncpu against stock: %s warm",
               assay_figure_ratio(assay_samples_geometric_mean(&ratios[0])).text);
        if (ratios[1].count == ratios[0].count)
            printf(", %s cold", assay_figure_ratio(assay_samples_geometric_mean(&ratios[1])).text);
        printf(" (geometric mean of %zu of %zu queries)\n", ratios[0].count, count);
    }
    assay_samples_free(&ratios[0]);
    assay_samples_free(&ratios[1]);
}

static void print_verdict(const Measurement *measurement, System system)
{
    const Result *result = measurement->result;
    if (result->status == STATUS_UNVERIFIED) {
        fflush(stdout);
        assay_warn("%s on %s is unverified: %s", result->query, result->system, result->reason);
    } else if (result->status != STATUS_OK) {
        printf("%s on %s: %s: %s\n", result->query, result->system, assay_status_name(result->status),
               result->reason);
    } else if (system != SYSTEM_STOCK && assay_plan_took(&measurement->plan, "stock")) {
        const char *why = measurement->plan.fallback_reason;
        printf("%s on %s: no speed-up is shown, as it ran on PostgreSQL's own plan%s%s\n", result->query,
               result->system, why ? ": " : "", why ? why : "");
    }
}

static void print_notes(const Trial *trial)
{
    const Template *template = trial->statement.template;
    for (size_t i = 0; i < template->scaled_columns.count; i++)
        printf("%s: errors in %s are relative to a scale of at least %g\n", template->name,
               template->scales[i].column, template->scales[i].scale);
    for (System system = 0; system < SYSTEMS && trial->systems[system].result; system++)
        print_verdict(&trial->systems[system], system);
    fflush(stdout);
    if (trial->warning)
        assay_warn("%s: %s", template->name, trial->warning);
    if (trial->systems[SYSTEM_STOCK].result->status == STATUS_FAILED)
        printf("%s: stock does not repeat its own answer. If a sum in it cancels to near zero, declare \"-- "
               "@scale COLUMN = NUMBER\" in the template\n",
               template->name);
}

void assay_print_trials(const Dataset *dataset, const Trial *trials, size_t count)
{
    assay_progress_clear();
    printf("\n%s rows: %s, %s\n\n", assay_figure_count((double)dataset->rows).text, dataset->objects,
           dataset->storage);
    print_systems(trials, count);
    print_mean(trials, count);
    if (trials->systems[SYSTEM_GPU].result)
        assay_print_comparison(trials, count);
    for (size_t i = 0; i < count; i++)
        print_notes(&trials[i]);
    fflush(stdout);
}
