/* Binds calls with OVER. Those that follow one another with the same partition and order share a node. */
#include "sql/over.h"

#include <string.h>

#include "expr/session.h"
#include "sql/grammar.h"
#include "sql/over_frame.h"

static const struct {
    const char *name;
    OverKind kind;
    TypeKind result; /* a shift has its argument's */
    size_t least, most;
} functions[] = {
    {"ROW_NUMBER", OVER_ROW_NUMBER, TYPE_BIGINT, 0, 0},
    {"RANK", OVER_RANK, TYPE_BIGINT, 0, 0},
    {"DENSE_RANK", OVER_DENSE_RANK, TYPE_BIGINT, 0, 0},
    {"PERCENT_RANK", OVER_PERCENT_RANK, TYPE_DOUBLE, 0, 0},
    {"CUME_DIST", OVER_CUME_DIST, TYPE_DOUBLE, 0, 0},
    {"NTILE", OVER_NTILE, TYPE_BIGINT, 1, 1},
    {"LAG", OVER_SHIFT, TYPE_NULL, 1, 3},
    {"LEAD", OVER_SHIFT, TYPE_NULL, 1, 3},
};

static int find_function(const char *name)
{
    for (size_t i = 0; i < ISO_LENGTH(functions); i++)
        if (strcmp(name, functions[i].name) == 0)
            return (int)i;
    return -1;
}

/* Unfinished, and without an input. */
static OverNode *bind_window(const OverSpec *spec, Scope *scope)
{
    OverNode *over = iso_node_new(&iso_over_node, iso_token_place(spec->token), NULL);

    for (size_t k = 0; k < spec->partition.count; k++)
        ISO_APPEND(over->partition, iso_expr_bind(spec->partition.items[k], scope));
    for (size_t k = 0; k < spec->order.count; k++) {
        OrderItem item = spec->order.items[k];

        ISO_APPEND(over->order, (OverKey){iso_expr_bind(item.value, scope), item.descending,
                                          item.nulls_first == item.descending});
    }
    over->final = iso_session()->batch;
    return over;
}

static void bind_shift(OverCall *shift, Syntax *call, Scope *scope)
{
    Expr *value = iso_expr_bind(call->args.items[0], scope);
    int64_t rows = call->args.count > 1 ? iso_over_count(call->args.items[1], scope, -INT32_MAX,
                                                         iso_format("the offset of %s", call->name))
                                        : 1;
    Type type = iso_type_nullable(value->type);

    shift->count = strcmp(call->name, "LAG") == 0 ? -rows : rows;
    shift->call.argument = value;
    shift->call.measure.result = type;
    if (call->args.count < 3)
        return;

    Expr *fallback = iso_expr_bind(call->args.items[2], scope);
    if (!iso_type_common(type, fallback->type, &(Type){0}))
        iso_token_fail(call->token, "the default of %s is %s, but its value is %s", call->name,
                       iso_type_name(fallback->type), iso_type_name(type));
    if (type.kind == TYPE_STRING) /* the default keeps its own length */
        shift->call.measure.result = type = TYPE_OF(STRING);
    shift->fallback = iso_expr_cast(fallback, type, false);
}

static Expr *bind_function(OverNode *over, Syntax *call, const OverSpec *spec, Scope *scope)
{
    int found = find_function(call->name);

    if (found < 0)
        iso_token_fail(call->token, "%s is no aggregate or window function, so it takes no OVER", call->name);
    if (call->star || call->args.count < functions[found].least || call->args.count > functions[found].most)
        iso_token_fail(call->token, "%s takes %s", call->name,
                       functions[found].most > 1 ? "a value, and optionally an offset and a default"
                       : functions[found].most   ? "one argument"
                                                 : "no arguments");
    if (call->distinct || call->filter || call->nulls == NULLS_IGNORED)
        iso_token_fail(call->token, "%s takes no DISTINCT, FILTER or IGNORE NULLS", call->name);
    if (spec->has_frame && functions[found].kind == OVER_SHIFT && spec->from.distance)
        iso_token_fail(call->token, "%s takes no frame of ROWS or RANGE", call->name);

    OverCall bound = {functions[found].kind, .call = {functions[found].name, .measure.result = TYPE_OF_KIND(
                                                                                 functions[found].result)}};
    if (bound.kind == OVER_SHIFT)
        bind_shift(&bound, call, scope);
    if (bound.kind == OVER_NTILE)
        bound.count = iso_over_count(call->args.items[0], scope, 1, "the argument of NTILE");
    ISO_APPEND(over->calls, bound);
    return iso_expr_column(0, bound.call.measure.result);
}

static Expr *bind_aggregate(OverNode *over, Syntax *call, const OverSpec *spec, Scope *scope)
{
    MeasureCalls measures = {0};
    Expr *value = iso_measure_bind(call, scope, &measures, 0);
    Frame frame = iso_frame_bind(spec, over, scope);

    for (size_t i = 0; i < measures.count; i++)
        ISO_APPEND(over->calls, (OverCall){OVER_MEASURE, measures.items[i], .frame = frame});
    return value;
}

/* Tells apart windows with `count` of their calls, from `first` on. */
static uint64_t digest_of(const OverNode *over, const Node *input, size_t first, size_t count)
{
    OverNode *part = iso_copy_items(over, sizeof *over);

    part->base.inputs = (NodeList){&input, 1, 1};
    part->calls.items += first;
    part->calls.count = count;
    return iso_node_finish(part)->digest;
}

/* The node that `over`'s calls can join, or else a new one without calls. */
static OverNode *find_host(const OverNode *over, const Node *rows)
{
    bool shares = rows->type == &iso_over_node && ((const OverNode *)rows)->calls.count &&
                  digest_of(over, rows, 0, 0) == digest_of((const OverNode *)rows, rows, 0, 0);
    OverNode *own = iso_copy_items(over, sizeof *over);

    ISO_APPEND(own->base.inputs, rows);
    for (int c = shares ? iso_node_width(iso_node_input(rows, 0)) : INT32_MAX; c < iso_node_width(rows); c++)
        shares &= !iso_node_reads(&own->base, c);
    own->calls.count = own->calls.capacity = 0;
    own->calls.items = NULL;
    return shares ? iso_node_copy(rows) : own;
}

Expr *iso_over_bind(Syntax *call, const OverSpec *spec, Scope *scope, const Node **rows)
{
    OverNode *over = bind_window(spec, scope);
    Expr *value =
        (iso_is_aggregate_function(call->name) ? bind_aggregate : bind_function)(over, call, spec, scope);
    OverNode *host = find_host(over, *rows);
    const Node *input = iso_node_input(&host->base, 0);
    Expr **results = ISO_NEW_ARRAY(Expr *, over->calls.count);

    for (size_t i = 0; i < over->calls.count; i++) {
        uint64_t digest = digest_of(over, input, i, 1);
        size_t position = 0;

        while (position < host->calls.count && digest_of(host, input, position, 1) != digest)
            position++;
        if (position == host->calls.count)
            ISO_APPEND(host->calls, over->calls.items[i]);
        results[i] =
            iso_expr_column(iso_node_width(input) + (int)position, over->calls.items[i].call.measure.result);
    }
    *rows = iso_node_finish(host);
    return iso_expr_substitute(value, results);
}
