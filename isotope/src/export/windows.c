/* Exports windows: as Flink's window functions on the time attribute, or else as arithmetic. */
#include <inttypes.h>

#include "export/view.h"
#include "plan/window.h"

/* Arithmetic lists each window that a row may be in. */
#define MOST_OVERLAPS 1000
#define MOST_COPIES 8

/* The same rows, with processing time as their attribute. */
static const char *add_clock(const Export *export)
{
    const View *input = export->inputs.items[0];
    return iso_view_step(export, "clock",
                         iso_format("SELECT %s, PROCTIME() AS " HIDDEN_TIME "\nFROM %s",
                                    iso_view_list_columns(input), input->name));
}

/* The earlier attribute is gone, and no other column is at a fixed distance from the new one. */
static View *select_rows(Export *export, const char *kind)
{
    View *view = iso_view_new(export, kind);

    for (int c = FIRST_COLUMN; c < iso_node_width(view->node); c++)
        if (view->node->columns.items[c].name)
            iso_view_select(view, c, (Term){.sql = export->inputs.items[0]->columns[c].sql});
    return view;
}

static void select_bounds(View *view, const char *start, const char *end)
{
    iso_view_select_hidden(view, start, HIDDEN_START);
    iso_view_select_hidden(view, end, HIDDEN_END);
    view->hidden.has_bounds = true;
}

/* What to select beside the rows, so that the late ones can be left out; or nothing. */
static const char *select_watermark(const Export *export)
{
    const char *watermark = iso_view_watermark(export->inputs.items[0]);

    return watermark && ((const WindowNode *)export->node)->timing.trails
               ? iso_format(", %s AS " HIDDEN_WATERMARK, watermark)
               : "";
}

static const char *is_open(const Export *export, const char *end)
{
    int64_t offset = ((const WindowNode *)export->node)->timing.offset;

    return iso_format("COALESCE(%s > %s, TRUE)", end,
                      iso_sql_shift(HIDDEN_WATERMARK, TYPE_OF(TIMESTAMP), offset));
}

/* Flink's function gives a late row all its windows. Only an aggregation is sure to leave out the closed
 * ones. */
static const char *call_window_function(const Export *export, View *view, bool clock)
{
    const WindowNode *window = (const WindowNode *)export->node;
    const View *input = export->inputs.items[0];
    const char *table = clock ? add_clock(export) : input->name, *watermark = select_watermark(export);
    bool filters =
        *watermark && (export->usage->ungrouped || input->hidden.has_watermark || input->hidden.lag != 1);
    bool tumbles = window->size == window->slide;

    if (filters)
        table = iso_view_step(export, "timed",
                              iso_format("SELECT %s, " HIDDEN_TIME "%s\nFROM %s",
                                         iso_view_list_columns(input), watermark, table));
    view->hidden = (Hidden){.has_time = true,
                            .windowed = true,
                            .clock = clock || input->hidden.clock,
                            .size = window->size,
                            .slide = window->slide};
    select_bounds(view, "window_start", "window_end");
    iso_view_select_hidden(view, "window_time", HIDDEN_TIME);
    return iso_format("TABLE(%s(TABLE %s, DESCRIPTOR(" HIDDEN_TIME "), %s%s))%s", tumbles ? "TUMBLE" : "HOP",
                      table, tumbles ? "" : iso_format("%s, ", iso_sql_interval(window->slide)),
                      iso_sql_interval(window->size),
                      filters ? iso_format("\nWHERE %s", is_open(export, "window_end")) : "");
}

/* `$start` is the start of the last window that begins by then. */
static const char *add_last_start(const Export *export, Term time, int64_t slide)
{
    const char *millis = iso_view_step(export, "millis",
                                       iso_format("SELECT %s, %s AS `$millis`%s\nFROM %s",
                                                  iso_view_list_columns(export->inputs.items[0]),
                                                  iso_sql_as_millis(time.sql, time.type),
                                                  select_watermark(export), export->inputs.items[0]->name));
    const char *period = iso_format("CAST(%" PRId64 " AS BIGINT)", slide);
    return iso_view_step(export, "last",
                         iso_format("SELECT *, `$millis` - MOD(MOD(`$millis`, %s) + %s, %s) AS " HIDDEN_START
                                    "\nFROM %s",
                                    period, period, period, millis));
}

/* A copy of each row for each `$step` back to an earlier window. UNNEST would do for any number of them, but
 * Flink cannot plan it within an EXISTS. The branches of a union race, so it cannot keep the rows' order. */
static const char *add_steps(const Export *export, const char *from, int64_t size, int64_t slide)
{
    Buffer copies = {0}, steps = {0};
    for (int64_t step = 0; step < size; step += slide) {
        iso_sql_list(&copies, "\nUNION ALL ",
                     iso_format("SELECT *, %" PRId64 " AS `$step` FROM %s", step, from));
        iso_sql_list(&steps, ", ", iso_format("%" PRId64, step));
    }
    if (size / slide < MOST_COPIES && !export->usage->order)
        return iso_view_step(export, "steps", copies.bytes);
    return iso_format("%s CROSS JOIN UNNEST(ARRAY[%s]) AS steps (`$step`)", from, steps.bytes);
}

/* A row without a time is in one window, whose bounds are null. */
static const char *compute_windows(const Export *export, View *view, Term time, int64_t size, int64_t slide)
{
    if (size / slide > MOST_OVERLAPS)
        iso_sql_refuse("a window of over 1,000 slides that is not on the column of a watermark");
    const char *from = add_last_start(export, time, slide), *start = HIDDEN_START;
    if (size > slide) {
        from = add_steps(export, from, size, slide);
        start = HIDDEN_START " - `$step`";
    }

    const char *end = iso_sql_shift(start, TYPE_OF(BIGINT), size),
               *end_time = iso_sql_as_timestamp(end, TYPE_OF(BIGINT));
    Buffer tests = {0};
    select_bounds(view, iso_sql_as_timestamp(start, TYPE_OF(BIGINT)), end_time);
    if (size != slide)
        iso_sql_list(&tests, " AND ",
                     iso_format("COALESCE(`$millis` < %s, %s)", end, size > slide ? "`$step` = 0" : "TRUE"));
    if (*select_watermark(export))
        iso_sql_list(&tests, " AND ", is_open(export, end_time));
    return tests.length ? iso_format("%s\nWHERE %s", from, tests.bytes) : from;
}

/* Sessions depend on their keys, so the aggregation forms them. */
static const View *export_session(Export *export, bool on_attribute, bool clock)
{
    const View *input = export->inputs.items[0];

    if (!on_attribute)
        iso_sql_refuse(
            "sessions here: it needs PROCTIME() or the very column of a watermark, which it loses in a "
            "<Join>, an outer <IntervalJoin>, a <TopN> and most uses of <Deduplicate>");

    View *view = select_rows(export, "session");
    iso_view_copy_hidden(view, (Hidden){.has_time = true,
                                        .clock = clock || input->hidden.clock,
                                        .slide = clock ? 0 : input->hidden.slide,
                                        .gap = ((const WindowNode *)export->node)->size});
    return iso_view_create(export, view, clock ? add_clock(export) : input->name);
}

const View *iso_export_window(Export *export)
{
    const WindowNode *window = (const WindowNode *)export->node;
    Term time = iso_export_expression(window->time, export->inputs.items[0]);
    bool clock = iso_expr_is_call(window->time, "PROCTIME") && !export->inputs.items[0]->updating;
    bool on_attribute = clock || (time.timed && time.lead == 0);

    if (window->kind == WINDOW_SESSION)
        return export_session(export, on_attribute, clock);

    View *view = select_rows(export, window->size == window->slide ? "tumble" : "slide");
    return iso_view_create(export, view,
                           on_attribute && window->size % window->slide == 0
                               ? call_window_function(export, view, clock)
                               : compute_windows(export, view, time, window->size, window->slide));
}
