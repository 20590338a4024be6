/* Finds columns, and what is known of their times. */
#include "plan/column.h"

#include <string.h>

Columns iso_leading_columns(void)
{
    const Type leading[FIRST_COLUMN] = {TYPE_OF(BOOLEAN), TYPE_OF(BIGINT), TYPE_OF(TIMESTAMP),
                                        TYPE_OF(TIMESTAMP)};
    Columns columns = {0};

    for (int c = 0; c < FIRST_COLUMN; c++)
        ISO_APPEND(columns, (Column){.type = leading[c], .meaning = 1 + c});
    return columns;
}

Expr *iso_column_expr(const Columns *columns, int column)
{
    Expr *expr = iso_expr_column(column, columns->items[column].type);

    expr->name = columns->items[column].name;
    return expr;
}

ColumnList iso_visible_columns(const Columns *columns)
{
    ColumnList visible = {0};

    for (size_t i = 0; i < columns->count; i++) {
        int column = (int)((i + FIRST_COLUMN) % columns->count);

        if (columns->items[column].name)
            ISO_APPEND(visible, column);
    }
    return visible;
}

int iso_column_matches(const Columns *columns, const char *side, const char *name, int *found)
{
    int matches = 0;

    for (int c = 0; c < (int)columns->count; c++) {
        const Column *column = &columns->items[c];

        if (column->name && strcmp(column->name, name) == 0 &&
            (!side || (column->side && strcmp(column->side, side) == 0))) {
            *found = c;
            matches++;
        }
    }
    return matches;
}

const char *iso_column_label(const Columns *columns, int column)
{
    const Column *named = &columns->items[column];
    int other;

    return named->side && iso_column_matches(columns, NULL, named->name, &other) > 1
               ? iso_format("%s.%s", named->side, named->name)
               : named->name;
}

static Timing timing_of_instant(Timing end)
{
    if (end.kind == TIME_NONE)
        return (Timing){0};
    return (Timing){end.kind,
                    end.domain,
                    end.offset + end.lead - 1,
                    end.trails,
                    end.family,
                    .loose = end.zone != NULL,
                    .moved = true,
                    .bound = BOUND_INSTANT};
}

Timing iso_timing_of(const Columns *columns, bool updating, const Expr *expr)
{
    int64_t shift;
    Timing timing = {0};

    expr = iso_expr_unshift(expr, &shift);
    if (expr->kind == EXPR_COLUMN)
        timing = columns->items[expr->column].timing;
    else if (iso_expr_is_call(expr, "WINDOW TIME"))
        timing = timing_of_instant(iso_timing_of(columns, updating, expr->args[0]));
    else if (iso_expr_is_call(expr, "PROCTIME") && !updating)
        timing = (Timing){.kind = TIME_EVENT, .domain = PROCESSING_TIME, .family = iso_timing_new_family()};
    timing.offset += timing.kind == TIME_NONE ? 0 : shift;
    timing.moved |= shift != 0;
    timing.bound = shift ? BOUND_NONE : timing.bound;
    return timing;
}

Expr *iso_watermark_expr(Timing timing)
{
    return iso_expr_least_local_time(iso_expr_column(COLUMN_WATERMARK, TYPE_OF(BIGINT)), timing.lead,
                                     timing.zone);
}

/* A watermark's own column comes before a time that was computed from it, and both before the clock. */
static int standing(Timing timing)
{
    return timing.kind == TIME_EVENT ? 2 + 2 * (timing.domain == EVENT_TIME) + !timing.moved
                                     : timing.kind == TIME_WINDOW;
}

int iso_event_time_column(const Columns *columns, int first, int end)
{
    int found = -1;
    Timing best = {0};

    for (int c = first; c < end; c++) {
        Timing timing = columns->items[c].timing;

        if (standing(timing) > standing(best) ||
            (timing.kind == TIME_WINDOW && best.kind == TIME_WINDOW && timing.offset > best.offset)) {
            found = c;
            best = timing;
        }
    }
    return found;
}

static Expr *put_meaning(Expr *part, void *columns)
{
    if (part->kind != EXPR_COLUMN)
        return NULL;
    return iso_expr_integer(TYPE_OF(BIGINT),
                            (int64_t)((const Columns *)columns)->items[part->column].meaning);
}

uint64_t iso_meaning_of(const Columns *columns, Expr *expr)
{
    if (!expr)
        return 0;
    return expr->kind == EXPR_COLUMN ? columns->items[expr->column].meaning
                                     : iso_expr_digest(iso_expr_replace(expr, put_meaning, (void *)columns));
}
