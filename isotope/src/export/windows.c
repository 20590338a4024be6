/* Exports the window elements: as Flink's window functions on the time attribute, or else as arithmetic. */
#include <inttypes.h>

#include "export/view.h"

/* Arithmetic lists each window that a row may be in. */
#define MOST_OVERLAPS 1000
#define MOST_COPIES 8

static Term window_time(const Export *export)
{
    const View *input = export->inputs.items[0];
    const char *on = iso_property_text(export->json, "on", NULL);
    for (size_t c = 0; c < input->op->columns.count; c++)
        if (input->op->columns.items[c].name && strcmp(input->op->columns.items[c].name, on) == 0)
            return input->columns[c];
    return iso_export_expression(on, input, NULL);
}

static bool is_on_clock(const Export *export)
{
    return strcasecmp(iso_property_text(export->json, "on", NULL), "PROCTIME()") == 0;
}

/* The same rows, with processing time as their attribute. */
static const char *add_clock(const Export *export)
{
    const View *input = export->inputs.items[0];
    return iso_view_step(export, "clock",
                         iso_format("SELECT %s, PROCTIME() AS " HIDDEN_TIME "\nFROM %s",
                                    iso_view_list_columns(input), input->name));
}

/* The earlier attribute is gone, and no other column is at a fixed distance from the new one. */
static void select_rows(View *view, const View *input)
{
    for (int c = FIRST_COLUMN; c < (int)view->op->columns.count; c++)
        if (view->op->columns.items[c].name)
            iso_view_select(view, c, (Term){.sql = input->columns[c].sql});
}

static void select_bounds(View *view, const char *start, const char *end, int64_t size)
{
    iso_view_select(view, COLUMN_WINDOW_START, (Term){start, .timed = true, .lead = 1 - size});
    iso_view_select(view, COLUMN_WINDOW_END, (Term){end, .timed = true, .lead = 1});
    iso_view_select_hidden(view, start, HIDDEN_START);
    iso_view_select_hidden(view, end, HIDDEN_END);
    view->hidden.has_bounds = true;
}

static const char *call_window_function(View *view, const char *table, int64_t size, int64_t slide)
{
    select_bounds(view, "window_start", "window_end", size);
    iso_view_select_hidden(view, "window_time", HIDDEN_TIME);
    view->hidden.has_time = view->hidden.windowed = true;
    view->hidden.size = size;
    view->hidden.slides = slide < size;
    return iso_format(
        "TABLE(%s(TABLE %s, DESCRIPTOR(" HIDDEN_TIME "), %s%s))", size == slide ? "TUMBLE" : "HOP", table,
        size == slide ? "" : iso_format("%s, ", iso_sql_interval(slide)), iso_sql_interval(size));
}

/* `$start` is the start of the last window that begins by then. */
static const char *add_last_start(const Export *export, Term time, int64_t slide)
{
    const char *millis = iso_view_step(
        export, "millis",
        iso_format("SELECT %s, %s AS `$millis`\nFROM %s", iso_view_list_columns(export->inputs.items[0]),
                   iso_sql_as_millis(time.sql, time.type), export->inputs.items[0]->name));
    const char *period = iso_format("CAST(%" PRId64 " AS BIGINT)", slide);
    return iso_view_step(export, "last",
                         iso_format("SELECT *, `$millis` - MOD(MOD(`$millis`, %s) + %s, %s) AS " HIDDEN_START
                                    "\nFROM %s",
                                    period, period, period, millis));
}

/* A copy of each row for each `$step` back to an earlier window. UNNEST would do for any number of them, but
 * Flink cannot plan it within an EXISTS. */
static const char *add_steps(const Export *export, const char *from, int64_t size, int64_t slide)
{
    Buffer copies = {0}, steps = {0};
    for (int64_t step = 0; step < size; step += slide) {
        iso_sql_list(&copies, "\nUNION ALL ",
                     iso_format("SELECT *, %" PRId64 " AS `$step` FROM %s", step, from));
        iso_sql_list(&steps, ", ", iso_format("%" PRId64, step));
    }
    if (size / slide < MOST_COPIES)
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
    const char *end = iso_sql_shift(start, TYPE_OF(BIGINT), size);
    select_bounds(view, iso_sql_as_timestamp(start, TYPE_OF(BIGINT)),
                  iso_sql_as_timestamp(end, TYPE_OF(BIGINT)), size);
    if (size == slide)
        return from;
    return iso_format("%s\nWHERE COALESCE(`$millis` < %s, %s)", from, end,
                      size > slide ? "`$step` = 0" : "TRUE");
}

const View *iso_export_window(const Export *export)
{
    const View *input = export->inputs.items[0];
    int64_t size = iso_property_duration(export->json, "size");
    int64_t slide =
        iso_property_find(export->json, "slide") ? iso_property_duration(export->json, "slide") : size;
    Term time = window_time(export);
    View *view = iso_view_new(export);
    select_rows(view, input);
    bool clock = is_on_clock(export) && !input->updating;
    if (size % slide != 0 || !(clock || (time.timed && time.lead == 0)))
        return iso_view_create(export, view, compute_windows(export, view, time, size, slide));
    view->hidden.clock = clock || input->hidden.clock;
    return iso_view_create(export, view,
                           call_window_function(view, clock ? add_clock(export) : input->name, size, slide));
}

/* Sessions depend on their keys, so the Aggregate forms them. */
const View *iso_export_session(const Export *export)
{
    const View *input = export->inputs.items[0];
    Term time = window_time(export);
    bool clock = is_on_clock(export) && !input->updating;
    if (!clock && !(time.timed && time.lead == 0))
        iso_sql_refuse(
            "sessions here: it needs PROCTIME() or the very column of a watermark, which it loses in a "
            "<Join>, an outer <IntervalJoin>, a <TopN> and a <Deduplicate>");
    View *view = iso_view_new(export);
    select_rows(view, input);
    iso_view_copy_hidden(view, (Hidden){.has_time = true,
                                        .clock = clock || input->hidden.clock,
                                        .gap = iso_property_duration(export->json, "gap")});
    return iso_view_create(export, view, clock ? add_clock(export) : input->name);
}
