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
    call->sees_nulls = true;
    return call;
}

static Expr *bind_array(Expr *call)
{
    call->type = iso_type_array(iso_unify_arguments(call));
    call->kernel = compute_pack;
    call->sees_nulls = true;
    return call;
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

    if (type.kind == TYPE_ARRAY && iso_type_is_integer(call->args[1]->type)) {
        call->scalar = take_element;
    } else if (type.kind == TYPE_MAP || type.kind == TYPE_MULTISET) {
        call->args[1] = iso_expr_cast(call->args[1], iso_type_child(type, 0), false);
        call->scalar = look_up;
    } else {
        iso_raise_argument_types(call);
    }
    call->type = iso_type_child(type, type.children->count - 1);
    return call;
}

const Function iso_nested_functions[] = {
    {"ROW", "?+", .bind = bind_row},
    {"ARRAY", "?+", .bind = bind_array},
    {"ROW FIELD", "?s", .scalar = take_field, .bind = bind_field},
    {"ITEM OF", "??", .bind = bind_item},
    {0},
};
