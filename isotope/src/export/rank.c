/* Exports TopN and Deduplicate, as filters on ROW_NUMBER. */
#include <inttypes.h>

#include "export/view.h"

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
    const char *sql = column.sql, *zero = iso_sql_literal(column.type, (Value){.cell.decimal = 0});
    if (column.type.kind != TYPE_NULL)
        iso_sql_list(&ranking->same_rank, "\n    AND ",
                     iso_format("(l.%s IS NULL) = (r.%s IS NULL) AND COALESCE(l.%s, %s) = COALESCE(r.%s, %s)",
                                sql, sql, sql, zero, sql, zero));
}

static void add_partition(Ranking *ranking, Term column)
{
    iso_sql_list(&ranking->partition, ", ", column.sql);
    add_tie(ranking, column);
}

static Ranking start_ranking(const Export *export, const char *property)
{
    const View *input = export->inputs.items[0];
    Ranking ranking = {input, .listed = ISO_NEW_ARRAY(bool, input->op->columns.count)};
    NameList names = iso_property_names(export->json, property);
    bool has_window = input->op->windows;
    for (size_t i = 0; i < names.count; i++) {
        int column = iso_column_named(input->op, names.items[i]);
        if (input->hidden.windowed && input->columns[column].timed)
            has_window = true;
        else if (!ranking.listed[column])
            add_partition(&ranking, input->columns[column]);
        ranking.listed[column] = true;
    }
    ranking.by_window = has_window && input->hidden.windowed && !input->hidden.clock;
    if (has_window && input->hidden.windowed) {
        iso_sql_list(&ranking.partition, ", ", HIDDEN_START ", " HIDDEN_END);
        iso_sql_list(&ranking.same_rank, "\n    AND ",
                     "l." HIDDEN_START " = r." HIDDEN_START " AND l." HIDDEN_END " = r." HIDDEN_END);
    } else if (has_window) { /* an arithmetic window's bounds are null where its time is */
        add_partition(&ranking, (Term){HIDDEN_START, .type = TYPE_OF(TIMESTAMP)});
        add_partition(&ranking, (Term){HIDDEN_END, .type = TYPE_OF(TIMESTAMP)});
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
static void break_ties(Ranking *ranking, const Operator *op)
{
    for (int c = FIRST_COLUMN; !ranking->input->op->ordered && c < (int)op->columns.count; c++)
        if (op->columns.items[c].name && (!op->needed || op->needed[c]))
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

static View *select_ranked(const Export *export, const Ranking *ranking, bool keeps_window)
{
    View *view = iso_view_new(export);
    iso_view_copy_columns(view, ranking->input);
    iso_view_copy_hidden(view, keeps_window ? ranking->input->hidden
                                            : (Hidden){.has_bounds = export->op->windows != WINDOWS_NONE});
    view->updating |= !ranking->by_window;
    return view;
}

/* Streaming Flink has no RANK. A row has a rank of n or better exactly when it ties with one of the first n.
 */
const View *iso_export_topn(const Export *export)
{
    Ranking ranking = start_ranking(export, "partitionBy");
    const View *input = ranking.input;
    for (size_t i = 0; i < iso_property_length(export->json, "orderBy"); i++) {
        Json *item = iso_property_item(export->json, "orderBy", i);
        add_order(&ranking, iso_column_named(input->op, iso_property_text(item, "column", NULL)),
                  iso_property_choice(item, "direction", KEYS("ASC", "DESC")));
    }
    bool ties = iso_property_flag(export->json, "ties");
    if (!ties)
        break_ties(&ranking, export->op);
    const char *ranked = number_rows(export, &ranking, input->name);
    const char *first = is_among_first(&ranking, iso_property_count(export->json, "n", INT32_MAX));
    View *view = select_ranked(export, &ranking, ranking.by_window && !ties);
    if (!ties)
        return iso_view_create(export, view, iso_format("%s\nWHERE %s", ranked, first));
    const char *leaders =
        iso_view_step(export, "leaders", iso_format("SELECT * FROM %s WHERE %s", ranked, first));
    return iso_view_create(export, view,
                           iso_format("%s AS l\nWHERE EXISTS (SELECT 1 FROM %s AS r WHERE %s)", input->name,
                                      leaders, ranking.same_rank.bytes));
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

const View *iso_export_deduplicate(const Export *export)
{
    Ranking ranking = start_ranking(export, "key");
    const View *input = ranking.input;
    bool last = iso_property_choice(export->json, "keep", KEYS("first", "last"));
    const char *order = iso_property_text(export->json, "order", "PROCTIME()"), *from = input->name;
    int column = strcasecmp(order, "PROCTIME()") == 0 ? -1 : iso_column_named(input->op, order);
    const char *direction = last ? "DESC" : "ASC", *first = "`$rank` = 1";
    if (column < 0) {
        /* Flink's windows cannot rank by arrival. */
        if (ranking.by_window)
            iso_sql_refuse("a <Deduplicate> within windows that has no \"order\"");
        from = iso_view_step(export, "clock", iso_format("SELECT *, PROCTIME() AS `$now`\nFROM %s", from));
        iso_buffer_printf(&ranking.order, "`$now` %s", direction);
    } else if (input->op->ordered && input->columns[column].timed && !input->hidden.windowed) {
        iso_buffer_printf(&ranking.order, HIDDEN_TIME " %s", direction);
    } else {
        if (last && input->op->ordered)
            from = keep_latest_of_equals(export, &ranking, column);
        first = is_among_first(&ranking, 1);
        add_order(&ranking, column, last);
        break_ties(&ranking, export->op);
    }
    const char *ranked = number_rows(export, &ranking, from);
    return iso_view_create(export, select_ranked(export, &ranking, ranking.by_window),
                           iso_format("%s\nWHERE %s", ranked, first));
}
