/* Makes ROW, ARRAY and MAP values, and takes them apart. */
#include "value/nested.h"
#include "common/suggest.h"
#include "expr/function.h"

static void compute_pack(const Call *call)
{
    int count = call->expr->arg_count;
    Value *items = iso_arena_alloc(call->arena, count * sizeof *items);

    for (int row = 0; row < call->count; row++) {
        for (int a = 0; a < count; a++)
            items[a] = iso_vector_get(*call->args[a], iso_call_type(call, a), row);
        call->out.texts[row] = iso_nested_pack(call->expr->type, items, count, call->arena);
    }
}

static Expr *bind_row(Expr *call)
{
    TypeChild *fields = ISO_NEW_ARRAY(TypeChild, call->arg_count);

    for (int a = 0; a < call->arg_count; a++)
        fields[a] = (TypeChild){iso_format("EXPR$%d", a), call->args[a]->type};
    call->type = iso_type_nested(TYPE_ROW, fields, call->arg_count);
    call->kernel = compute_pack;
    return iso_bind_seeing_nulls(call);
}

static Expr *bind_array(Expr *call)
{
    call->type = iso_type_array(iso_unify_arguments(call));
    call->kernel = compute_pack;
    return iso_bind_seeing_nulls(call);
}

/* Converts every second argument, from `first` on, to their common type. */
static Type unify_alternate(Expr *call, int first)
{
    Expr half = *call;

    half.arg_count /= 2;
    half.args = ISO_NEW_ARRAY(Expr *, half.arg_count);
    for (int i = 0; i < half.arg_count; i++)
        half.args[i] = call->args[2 * i + first];

    Type common = iso_unify_arguments(&half);
    for (int i = 0; i < half.arg_count; i++)
        call->args[2 * i + first] = half.args[i];
    return common;
}

/* As in Flink, only keys that are written alike become one, with the last value. */
static Expr *bind_map(Expr *call)
{
    int count = 0;

    if (call->arg_count % 2)
        iso_raise(ISO_ERROR_PLAN, "MAP takes keys and values in turn, and its last key has no value");

    Type key = unify_alternate(call, 0);
    call->type = iso_type_map(key, unify_alternate(call, 1));
    for (int given = 0; given < call->arg_count; given += 2) {
        int place = 0;

        while (place < count && iso_expr_digest(call->args[place]) != iso_expr_digest(call->args[given]))
            place += 2;
        call->args[place] = call->args[given];
        call->args[place + 1] = call->args[given + 1];
        count += place == count ? 2 : 0;
    }
    call->arg_count = count;
    call->kernel = compute_pack;
    return iso_bind_seeing_nulls(call);
}

static bool take(Value value, Cell *result)
{
    *result = value.cell;
    return !value.null;
}

static bool take_field(const Call *call, const Cell *args, Cell *result)
{
    return take(iso_nested_item(iso_call_type(call, 0), args[0].text, call->expr->variant), result);
}

static Expr *bind_field(Expr *call)
{
    Type row = call->args[0]->type;
    Text text = iso_constant_argument(call, 1).text;
    Suggestion suggestion = {.typed = iso_format("%.*s", (int)text.length, text.bytes)};

    if (row.kind != TYPE_ROW)
        iso_raise(ISO_ERROR_PLAN, "%s has no field \"%s\"; only a ROW has fields", iso_type_name(row),
                  suggestion.typed);
    call->variant = iso_type_find_field(row, suggestion.typed);
    for (int f = 0; call->variant < 0 && f < row.children->count; f++)
        common_suggest_offer(&suggestion, row.children->items[f].name);
    if (call->variant < 0)
        iso_raise(ISO_ERROR_PLAN, "unknown field \"%s\"%s", suggestion.typed,
                  suggestion.best ? iso_format("; did you mean \"%s\"?", suggestion.best) : "");
    call->type = iso_type_child(row, call->variant);
    call->arg_count = 1;
    return call;
}

static bool take_element(const Call *call, const Cell *args, Cell *result)
{
    return args[1].integer > 0 &&
           take(iso_nested_item(iso_call_type(call, 0), args[0].text, args[1].integer - 1), result);
}

static bool look_up(const Call *call, const Cell *args, Cell *result)
{
    for (NestedReader map = iso_nested_open(iso_call_type(call, 0), args[0].text);
         map.position < map.count;) {
        Value key = iso_nested_next(&map), value = iso_nested_next(&map);

        if (!key.null && iso_cell_compare(iso_call_type(call, 1), key.cell, args[1]) == 0)
            return take(value, result);
    }
    return false;
}

static Expr *bind_item(Expr *call)
{
    Type type = call->args[0]->type;

    if (type.kind == TYPE_ROW && call->args[1]->type.kind == TYPE_STRING)
        return iso_expr_call("ROW FIELD", call->args, 2);
    if (type.kind == TYPE_ARRAY && iso_type_is_integer(call->args[1]->type)) {
        call->scalar = take_element;
    } else if (type.kind == TYPE_MAP || type.kind == TYPE_MULTISET) {
        Type key = iso_type_child(type, 0);

        /* A cast to a VARCHAR(n) would cut the text. */
        call->args[1] = iso_expr_cast(call->args[1], key.kind == TYPE_STRING ? TYPE_OF(STRING) : key, false);
        call->scalar = look_up;
    } else {
        iso_raise_argument_types(call);
    }
    call->type = iso_type_child(type, type.children->count - 1);
    return call;
}

const Function iso_nested_functions[] = {
    {"ROW", "?+", .bind = bind_row},      {"ARRAY", "?+", .bind = bind_array},
    {"MAP", "??+", .bind = bind_map},     {"ROW FIELD", "?s", .scalar = take_field, .bind = bind_field},
    {"ITEM OF", "??", .bind = bind_item}, {0},
};
