/* Binds the aggregate functions that pick or gather values. */
#include <string.h>

#include "plan/measuring.h"
#include "value/nested.h"

static Expr *text(const char *bytes)
{
    return iso_expr_constant(TYPE_OF(STRING), (Value){.cell.text = {bytes, strlen(bytes)}});
}

static Expr *string_argument(const Measuring *call, int position)
{
    Expr *argument = call->args.items[position];

    if (argument->type.kind != TYPE_STRING && argument->type.kind != TYPE_NULL)
        iso_raise(ISO_ERROR_PLAN, "%s takes a STRING, not %s; CAST it", call->name,
                  iso_type_name(argument->type));
    return iso_expr_cast(argument, TYPE_OF(STRING), false);
}

/* A measure of the first argument. */
static Expr *gather(const Measuring *call, MeasureKind kind, Type result, bool keeps_nulls)
{
    Expr *value = call->args.items[0];

    return iso_measuring_add(call, (Measure){kind, .result = result, .wraps = keeps_nulls},
                             keeps_nulls ? iso_expr_call("ROW", &value, 1) : value);
}

Expr *iso_bind_extreme(const Measuring *call)
{
    return gather(call, strcmp(call->name, "MIN") == 0 ? MEASURE_MIN : MEASURE_MAX, call->args.items[0]->type,
                  false);
}

/* Flink skips nulls here, even if it is told to respect them. */
Expr *iso_bind_end(const Measuring *call)
{
    if (call->nulls == NULLS_RESPECTED)
        iso_raise(ISO_ERROR_PLAN, "%s skips nulls; RESPECT NULLS is not supported", call->name);
    return gather(call, strcmp(call->name, "FIRST_VALUE") == 0 ? MEASURE_FIRST : MEASURE_LAST,
                  call->args.items[0]->type, false);
}

Expr *iso_bind_single(const Measuring *call)
{
    return gather(call, MEASURE_SINGLE, call->args.items[0]->type, true);
}

Expr *iso_bind_collect(const Measuring *call)
{
    Type type = iso_type_multiset(call->args.items[0]->type);
    Value empty = {.cell.text = iso_nested_pack(type, NULL, 0, ISO_NEW(Arena))};

    return iso_expr_binary("COALESCE", gather(call, MEASURE_COLLECT, type, false),
                           iso_expr_constant(type, empty));
}

Expr *iso_bind_array_agg(const Measuring *call)
{
    return gather(call, MEASURE_ARRAY, iso_type_array(call->args.items[0]->type),
                  call->nulls != NULLS_IGNORED);
}

static Expr *list(const Measuring *call, Expr *value, const Expr *separator)
{
    return iso_measuring_add(
        call, (Measure){MEASURE_LIST, .result = TYPE_OF(STRING), .parameter = separator->value.cell.text},
        value);
}

Expr *iso_bind_listagg(const Measuring *call)
{
    Expr *separator = call->args.count > 1 ? string_argument(call, 1) : text(",");

    if (separator->kind != EXPR_CONSTANT || separator->value.null)
        iso_raise(ISO_ERROR_PLAN, "the separator of LISTAGG must be a constant that is not null");
    return list(call, string_argument(call, 0), separator);
}

/* Null for a value that is left out. */
static Expr *json_of(const Measuring *call, Expr *value)
{
    Expr *json = iso_expr_call("JSON_STRING", &value, 1);

    return call->nulls == NULLS_IGNORED ? json : iso_expr_binary("COALESCE", json, text("null"));
}

static Expr *enclose(const char *open, Expr *items, const char *close)
{
    return iso_expr_call(
        "CONCAT", (Expr *[]){text(open), iso_expr_binary("COALESCE", items, text("")), text(close)}, 3);
}

Expr *iso_bind_json_arrayagg(const Measuring *call)
{
    return enclose("[", list(call, json_of(call, call->args.items[0]), text(",")), "]");
}

Expr *iso_bind_json_objectagg(const Measuring *call)
{
    Expr *key = string_argument(call, 0), *value = json_of(call, call->args.items[1]);
    Expr *member =
        iso_expr_call("CONCAT", (Expr *[]){iso_expr_call("JSON_STRING", &key, 1), text(":"), value}, 3);
    Expr *keyed = iso_expr_only_if(iso_expr_is_known(value), iso_expr_binary("ROW", key, member));

    return enclose("{", iso_measuring_add(call, (Measure){MEASURE_MEMBERS, .result = TYPE_OF(STRING)}, keyed),
                   "}");
}
