/* A binary heap of runs. */
#include "ops/match_runs.h"

void iso_runs_add(Runs *runs, Run *run)
{
    size_t at = runs->count;

    ISO_APPEND(*runs, run);
    for (; at > 0 && iso_run_start(run) < iso_run_start(runs->items[(at - 1) / 2]); at = (at - 1) / 2)
        runs->items[at] = runs->items[(at - 1) / 2];
    runs->items[at] = run;
}

static void sift_down(Runs *runs, size_t at, Run *run)
{
    Run **heap = runs->items;

    for (size_t child; (child = 2 * at + 1) < runs->count; at = child) {
        child += child + 1 < runs->count && iso_run_start(heap[child + 1]) < iso_run_start(heap[child]);
        if (iso_run_start(run) <= iso_run_start(heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = run;
}

Run *iso_runs_take(Runs *runs)
{
    Run *first = runs->items[0];

    runs->count--;
    sift_down(runs, 0, runs->items[runs->count]);
    return first;
}

void iso_runs_restore(Runs *runs)
{
    for (size_t at = runs->count / 2; at-- > 0;)
        sift_down(runs, at, runs->items[at]);
}

RowRange iso_run_rows(const Run *run, int variable, int variable_count)
{
    RowRange range = {run->start, run->start};

    for (int v = 0; v < (variable == MATCH_ANY_VARIABLE ? variable_count : variable + 1); v++) {
        range.first = v == variable ? range.end : range.first;
        range.end += run->taken[v];
    }
    return range;
}
