/* Prints the device's times beside the CPU's. A CPU OpenCL driver is never called a GPU here. */
#include "harness/spatial/report/comparison.h"

#include "harness/core/table.h"
#include "harness/spatial/report/break_even.h"

#include <math.h>

/* The plan of some trial that ran on the device, or NULL. */
static const Plan *device_plan(const Trial *trials, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (assay_plan_used_device(&trials[i].systems[SYSTEM_GPU].plan) &&
            trials[i].systems[SYSTEM_GPU].result->status != STATUS_SKIPPED)
            return &trials[i].systems[SYSTEM_GPU].plan;
    return NULL;
}

static const char *match_of(const Trial *trial)
{
    Status cpu = trial->systems[SYSTEM_CPU].result->status, gpu = trial->systems[SYSTEM_GPU].result->status;
    if (cpu == STATUS_FAILED || gpu == STATUS_FAILED)
        return assay_status_name(STATUS_FAILED);
    bool idle = gpu == STATUS_SKIPPED && !assay_plan_used_device(&trial->systems[SYSTEM_GPU].plan);
    return idle ? "device did not run" : assay_status_name(gpu);
}

static void add_comparison_row(Table *table, const Trial *trial)
{
    const Measurement *cpu = &trial->systems[SYSTEM_CPU], *gpu = &trial->systems[SYSTEM_GPU];
    assay_table_cell(table, "%s", trial->statement.template->name);
    assay_table_cell(table, "%s", assay_figure_number(assay_trial_ms(trial, SYSTEM_STOCK, false)).text);
    for (int cold = 0; cold <= 1; cold++) {
        assay_table_cell(table, "%s", assay_figure_number(assay_trial_ms(trial, SYSTEM_CPU, cold)).text);
        assay_table_cell(table, "%s", assay_figure_number(assay_trial_ms(trial, SYSTEM_GPU, cold)).text);
        assay_table_cell(table, "%s",
                         assay_figure_ratio(assay_trial_speedup(trial, SYSTEM_CPU, SYSTEM_GPU, cold)).text);
    }
    assay_table_cell(table, "%s", match_of(trial));
    assay_table_cell(table, "%s", assay_figure_bytes(assay_trial_peak_device_bytes(trial, SYSTEM_GPU)).text);
    assay_table_cell(table, "%s / %s", assay_figure_number(assay_samples_median(&cpu->cpu_seconds)).text,
                     assay_figure_number(assay_samples_median(&gpu->cpu_seconds)).text);
    assay_table_cell(table, "%s / %s", assay_figure_bytes(cpu->peak_rss_bytes).text,
                     assay_figure_bytes(gpu->peak_rss_bytes).text);
}

void assay_print_comparison(const Trial *trials, size_t count)
{
    const Plan *plan = device_plan(trials, count);
    const char *device = !plan ? "device" : assay_plan_took(plan, "gpu") ? "GPU" : plan->path;
    OWNED char *device_ms = assay_format("%s ms", device);
    OWNED char *memory =
        assay_format("peak %s memory", plan && assay_plan_took(plan, "gpu") ? "GPU" : "device");
    Table table = {0};
    assay_table_column(&table, "query", ALIGN_LEFT);
    assay_table_column(&table, "stock ms", ALIGN_RIGHT);
    assay_table_column(&table, "CPU ms", ALIGN_RIGHT);
    assay_table_column(&table, device_ms, ALIGN_RIGHT);
    assay_table_column(&table, "speed-up", ALIGN_RIGHT);
    assay_table_column(&table, "cold: CPU", ALIGN_RIGHT);
    assay_table_column(&table, device, ALIGN_RIGHT);
    assay_table_column(&table, "speed-up", ALIGN_RIGHT);
    assay_table_column(&table, "match", ALIGN_LEFT);
    assay_table_column(&table, memory, ALIGN_RIGHT);
    assay_table_column(&table, "host CPU s", ALIGN_RIGHT);
    assay_table_column(&table, "session memory", ALIGN_RIGHT);
    for (size_t i = 0; i < count; i++)
        add_comparison_row(&table, &trials[i]);
    putchar('\n');
    assay_table_print(&table, stdout);
    assay_table_free(&table);
}

/* The trials of one query, one for each size. */
typedef struct {
    const Trial *first;
    size_t stride, count;
} Series;

static const Trial *largest(Series series)
{
    const Trial *best = series.first;
    for (size_t i = 1; i < series.count; i++)
        if (series.first[i * series.stride].size > best->size)
            best = &series.first[i * series.stride];
    return best;
}

/* NULL unless the system's answer was verified. */
static const Plan *verified_plan(const Trial *trial, System system, bool cold)
{
    const Measurement *measurement = &trial->systems[system];
    if (measurement->result->status != STATUS_OK)
        return NULL;
    return cold ? &measurement->cold_plan : &measurement->plan;
}

static void add_share(Table *table, double share)
{
    if (isnan(share))
        assay_table_cell(table, "-");
    else
        assay_table_cell(table, "%.0f%%", share * 100);
}

static void add_break_even(Table *table, Series series, bool cold)
{
    OWNED SizedTimes *times = assay_alloc(series.count, sizeof *times);
    size_t count = 0;
    for (size_t i = 0; i < series.count; i++) {
        const Trial *trial = &series.first[i * series.stride];
        double speedup = assay_trial_speedup(trial, SYSTEM_CPU, SYSTEM_GPU, cold);
        double device_ms = assay_trial_ms(trial, SYSTEM_GPU, cold);
        if (!isnan(speedup))
            times[count++] = (SizedTimes){(double)trial->size, device_ms * speedup, device_ms};
    }
    BreakEven point = assay_break_even(times, count);
    if (point.kind == BREAK_EVEN_AT_MOST) {
        assay_table_cell(table, "%s or fewer", assay_figure_count(point.size).text);
    } else if (point.kind == BREAK_EVEN_BETWEEN) {
        double unit = pow(10, floor(log10(point.size)) - 1); /* Two digits are all that it can claim. */
        assay_table_cell(table, "about %s", assay_figure_count(round(point.size / unit) * unit).text);
    } else {
        assay_table_cell(table, point.kind == BREAK_EVEN_NONE ? "none" : "-");
    }
}

static void add_device_cells(Table *table, Series series, bool cold)
{
    const Plan *plan = verified_plan(largest(series), SYSTEM_GPU, cold);
    add_share(table, plan ? plan->transfer_ms / plan->execution_ms : NAN);
    add_break_even(table, series, cold);
}

/* Amdahl's law: a device can take away the kernels' time, and nothing else. */
static void add_bound_cells(Table *table, Series series, bool cold)
{
    const Plan *plan = verified_plan(largest(series), SYSTEM_CPU, cold);
    double share = plan ? plan->kernel_ms / plan->execution_ms : NAN;
    add_share(table, share);
    assay_table_cell(table, "%s", assay_figure_ratio(share < 1 ? 1 / (1 - share) : NAN).text);
}

static void print_by_query(Series series, const char *const headings[4],
                           void (*add_cells)(Table *, Series, bool))
{
    Table table = {0};
    assay_table_column(&table, "query", ALIGN_LEFT);
    for (int i = 0; i < 4; i++)
        assay_table_column(&table, headings[i], ALIGN_RIGHT);
    for (size_t query = 0; query < series.stride; query++, series.first++) {
        assay_table_cell(&table, "%s", series.first->statement.template->name);
        add_cells(&table, series, false);
        add_cells(&table, series, true);
    }
    putchar('\n');
    assay_table_print(&table, stdout);
    assay_table_free(&table);
}

static bool ran_kernels(const Trial *trials, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Plan *plan = verified_plan(&trials[i], SYSTEM_CPU, false);
        if (plan && plan->batched)
            return true;
    }
    return false;
}

void assay_print_gpu_verdict(const Trial *trials, size_t queries, size_t sizes)
{
    Series series = {trials, queries, sizes};
    Figure rows = assay_figure_count((double)largest(series)->size);
    const Plan *plan = device_plan(trials, queries * sizes);
    bool is_gpu = plan && assay_plan_took(plan, "gpu");
    printf("\nIs a GPU worth it?\n");
    if (plan) {
        printf("\nDevice: %s%s\nIts share of time in transfers at %s rows, and the rows from which it beats "
               "the CPU "
               "path, within the sizes measured:\n",
               plan->device ? plan->device : "unnamed", is_gpu ? "" : " (a CPU OpenCL driver, not a GPU)",
               rows.text);
        print_by_query(series, (const char *[]){"transfers", "break-even", "cold: transfers", "break-even"},
                       add_device_cells);
    }
    if (!is_gpu && !ran_kernels(trials, queries * sizes)) {
        printf("\nNo GPU ran, and no query took the CPU path that would bound its gain.\n");
    } else if (!is_gpu) {
        printf("\nNo GPU ran. The kernels' share of the CPU path's time at %s rows bounds what one could "
               "gain:\n",
               rows.text);
        print_by_query(series, (const char *[]){"kernels", "gain at most", "cold: kernels", "gain at most"},
                       add_bound_cells);
    }
}
