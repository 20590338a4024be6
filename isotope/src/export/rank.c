/* Exports a ranking, as a filter on ROW_NUMBER. */
#include <inttypes.h>

#include "export/view.h"
#include "plan/rank.h"

typedef struct {
    const View *input;
    Buffer partition, order;
    Buffer same_rank; /* holds for rows l and r that tie */
    bool *listed;     /* per column: the partition or the order has it */
    bool by_window;
} Ranking;

/* Nulls tie. IS NOT DISTINCT FROM would say so, but the window joins of Flink match no null with it. */
static void add_tie(Ranking *ranking, Term column)
{
    const char *left = iso_format("l.%s", column.sql), *right = iso_format("r.%s", column.sql);

    if (iso_type_is_nested(column.type)) {
        iso_sql_list(&ranking->same_rank, "\n    AND ",
                     iso_format("COALESCE(%s = %s, %s IS NULL AND %s IS NULL)", left, right, left, right));
    } else if (column.type.kind != TYPE_NULL) {
        const char *zero = iso_sql_literal(column.type, (Value){.cell.decimal = 0});

        iso_sql_list(&ranking->same_rank, "\n    AND ",
                     iso_format("(%s IS NULL) = (%s IS NULL) AND COALESCE(%s, %s) = COALESCE(%s, %s)", left,
                                right, left, zero, right, zero));
    }
}

static Ranking start_ranking(const Export *export)
{
    const RankNode *rank = (const RankNode *)export->node;
    const View *input = export->inputs.items[0];
    Ranking ranking = {input, .listed = ISO_NEW_ARRAY(bool, rank->base.columns.count)};
    bool has_window = false;

    for (size_t i = 0; i < rank->partition.count; i++) {
        int column = rank->partition.items[i];

        if (input->hidden.windowed && input->columns[column].timed) {
            has_window = true;
        } else if (!ranking.listed[column]) {
            iso_sql_list(&ranking.partition, ", ", input->columns[column].sql);
            add_tie(&ranking, input->columns[column]);
        }
        ranking.listed[column] = true;
    }
    ranking.by_window = has_window && !input->hidden.clock;
    if (has_window) {
        iso_sql_list(&ranking.partition, ", ", HIDDEN_START ", " HIDDEN_END);
        iso_sql_list(&ranking.same_rank, "\n    AND ",
                     "l." HIDDEN_START " = r." HIDDEN_START " AND l." HIDDEN_END " = r." HIDDEN_END);
    }
    return ranking;
}

static void add_order(Ranking *ranking, int column, bool descending)
{
    const char *sql = ranking->input->columns[column].sql;
    if (ranking->listed[column] && ranking->order.length)
        return;
    ranking->listed[column] = true;
    iso_sql_list(&ranking->order, ", ", iso_format("%s %s", sql, descending ? "DESC" : "ASC"));
    add_tie(ranking, ranking->input->columns[column]);
}

/* Where rows have no order of arrival, Isotope breaks ties by the columns that it keeps. */
static void break_ties(const Export *export, Ranking *ranking)
{
    const RankNode *rank = (const RankNode *)export->node;

    for (int c = FIRST_COLUMN; rank->ties == TIES_BY_VALUE && c < iso_node_width(&rank->base); c++)
        if (ranking->input->columns[c].sql && export->usage->columns[c])
            add_order(ranking, c, false);
}

static const char *number_rows(const Export *export, const Ranking *ranking, const char *from)
{
    const char *partition =
        ranking->partition.length ? iso_format("PARTITION BY %s ", ranking->partition.bytes) : "";
    return iso_view_step(export, "ranked",
                         iso_format("SELECT *, ROW_NUMBER() OVER (%sORDER BY %s) AS `$rank`\nFROM %s",
                                    partition, ranking->order.bytes, from));
}

/* Flink 2.2.0 takes most queries for a single top row to emit only inserts, and then loses their retractions.
 * A range that starts at 0 is not taken for one. */
static const char *is_among_first(const Ranking *ranking, int64_t n)
{
    if (n == 1 && !ranking->by_window)
        return "`$rank` BETWEEN 0 AND 1";
    return iso_format("`$rank` <= %" PRId64, n);
}

static void select_ranked(View *view, const Ranking *ranking, bool keeps_time)
{
    iso_view_copy_columns(view, ranking->input);
    iso_view_copy_hidden(view, keeps_time ? ranking->input->hidden
                                          : (Hidden){.has_bounds = view->node->windows != WINDOWS_NONE});
    view->updating |= !ranking->by_window && !keeps_time;
}

/* Streaming Flink has no RANK. A row has a rank of n or better exactly when it ties with one of the first n.
 */
static const View *export_top(Export *export)
{
    const RankNode *rank = (const RankNode *)export->node;
    View *view = iso_view_new(export, "top");
    Ranking ranking = start_ranking(export);

    for (size_t i = 0; i < rank->order.count; i++)
        add_order(&ranking, rank->order.items[i].column, rank->order.items[i].descending);
    break_ties(export, &ranking);

    const char *ranked = number_rows(export, &ranking, ranking.input->name);
    const char *first = iso_format("%s\nWHERE %s", ranked, is_among_first(&ranking, rank->n));
    select_ranked(view, &ranking, ranking.by_window && rank->ties != TIES_KEPT);
    if (rank->ties != TIES_KEPT)
        return iso_view_create(export, view, first);

    const char *leaders = iso_view_step(export, "leaders", iso_format("SELECT * FROM %s", first));
    return iso_view_create(export, view,
                           iso_format("%s AS l\nWHERE EXISTS (SELECT 1 FROM %s AS r WHERE %s)",
                                      ranking.input->name, leaders, ranking.same_rank.bytes));
}

/* Of two rows that tie, Flink's ranking keeps the earlier. Only a deduplication by arrival keeps the later.
 */
static const char *keep_latest_of_equals(const Export *export, Ranking *ranking, int column)
{
    const View *input = ranking->input;
    const char *columns = iso_view_list_columns(input);
    const char *computed = columns;
    /* Its windows cannot rank by arrival, so the sums hide that these are a window's bounds. */
    if (input->hidden.has_bounds) {
        computed = iso_format("%s, " HIDDEN_START " + INTERVAL '0' SECOND AS " HIDDEN_START ", " HIDDEN_END
                              " + INTERVAL '0' SECOND AS " HIDDEN_END,
                              columns);
        columns = iso_format("%s, " HIDDEN_START ", " HIDDEN_END, columns);
    }
    Buffer keys = {0};
    if (ranking->partition.length)
        iso_sql_list(&keys, ", ", ranking->partition.bytes);
    if (!ranking->listed[column] || !keys.length)
        iso_sql_list(&keys, ", ", input->columns[column].sql);
    ranking->by_window = false;
    return iso_view_step(export, "latest",
                         iso_format("SELECT %s FROM (\nSELECT *, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY "
                                    "`$now` DESC) AS `$rank`\n"
                                    "FROM (SELECT %s, PROCTIME() AS `$now` FROM %s)\n) WHERE `$rank` = 1",
                                    columns, keys.bytes, computed, input->name));
}

/* The first by event time is among the rows that are not behind their watermark. */
static const char *drop_late(const Export *export, int column)
{
    const View *input = export->inputs.items[0];
    const char *watermark = iso_view_watermark(input);
    Timing timing = input->node->columns.items[column].timing;
    Term time = input->columns[column];

    if (!((const RankNode *)export->node)->emits_first || !timing.trails || !watermark)
        return input->name;
    return iso_view_step(export, "timely",
                         iso_format("SELECT * FROM %s\nWHERE COALESCE(%s >= %s, TRUE)", input->name,
                                    iso_sql_as_timestamp(time.sql, time.type),
                                    iso_sql_shift(watermark, TYPE_OF(TIMESTAMP), timing.offset)));
}

static const View *export_deduplicate(Export *export)
{
    const RankNode *rank = (const RankNode *)export->node;
    View *view = iso_view_new(export, "deduplicate");
    Ranking ranking = start_ranking(export);
    const View *input = ranking.input;
    int column = rank->order.count ? rank->order.items[0].column : -1;
    const char *direction = rank->rule == RANK_LAST ? "DESC" : "ASC", *first = "`$rank` = 1";
    const char *from = column < 0 ? input->name : drop_late(export, column);

    if (column < 0) {
        /* Flink's windows cannot rank by arrival. */
        if (ranking.by_window)
            iso_sql_refuse("a <Deduplicate> within windows that has no \"order\"");
        from = iso_view_step(export, "clock", iso_format("SELECT *, PROCTIME() AS `$now`\nFROM %s", from));
        iso_buffer_printf(&ranking.order, "`$now` %s", direction);
    } else if (rank->ties != TIES_BY_VALUE && input->columns[column].timed && !input->hidden.windowed) {
        iso_buffer_printf(&ranking.order, HIDDEN_TIME " %s", direction);
    } else {
        if (rank->ties == TIES_LATER_FIRST)
            from = keep_latest_of_equals(export, &ranking, column);
        first = is_among_first(&ranking, 1);
        add_order(&ranking, column, rank->rule == RANK_LAST);
        break_ties(export, &ranking);
    }

    /* The first to arrive passes at once, so it keeps its place among the watermarks. */
    bool passes = column < 0 && rank->emits_first && input->hidden.lag;
    const char *ranked = number_rows(export, &ranking, from);
    select_ranked(view, &ranking, ranking.by_window || passes);
    return iso_view_create(export, view, iso_format("%s\nWHERE %s", ranked, first));
}

const View *iso_export_rank(Export *export)
{
    RankRule rule = ((const RankNode *)export->node)->rule;

    return rule == RANK_FIRST || rule == RANK_LAST ? export_deduplicate(export) : export_top(export);
}
