/* The functions of maps. */
#include "expr/draft.h"
#include "expr/item_set.h"
#include "value/nested.h"

enum {
    KEYS,
    VALUES
};

static bool cardinality(const Call *call, const Cell *args, Cell *result)
{
    Type type = iso_call_type(call, 0);

    result->integer = (int64_t)iso_nested_open(type, args[0].text).count / type.children->count;
    return true;
}

static Expr *bind_cardinality(Expr *call)
{
    if (!iso_type_is_nested(call->args[0]->type) || call->args[0]->type.kind == TYPE_ROW)
        iso_raise_argument_types(call);
    return call;
}

static Type checked_child(const Expr *call, int argument, TypeKind kind, int child)
{
    if (call->args[argument]->type.kind != kind)
        iso_raise_argument_types(call);
    return iso_type_child(call->args[argument]->type, child);
}

static bool list_half(const Call *call, const Cell *args, Cell *result)
{
    Draft items = {.arena = call->arena}, half = {.arena = call->arena};

    iso_draft_unpack(&items, call, args, 0);
    for (size_t i = (size_t)call->expr->variant; i < iso_draft_count(&items); i += 2)
        iso_draft_add(&half, iso_draft_items(&items)[i]);
    return iso_call_return_items(call, &half, result);
}

static Expr *bind_half(Expr *call)
{
    call->type = iso_type_array(checked_child(call, 0, TYPE_MAP, call->variant));
    return call;
}

static bool list_entries(const Call *call, const Cell *args, Cell *result)
{
    Draft items = {.arena = call->arena}, entries = {.arena = call->arena};
    Type entry = iso_type_child(call->expr->type, 0);

    iso_draft_unpack(&items, call, args, 0);
    for (size_t i = 0; i < iso_draft_count(&items); i += 2)
        iso_draft_add_text(&entries, iso_nested_pack(entry, iso_draft_items(&items) + i, 2, call->arena));
    return iso_call_return_items(call, &entries, result);
}

static Expr *bind_entries(Expr *call)
{
    const TypeChild fields[] = {{"key", checked_child(call, 0, TYPE_MAP, KEYS)},
                                {"value", checked_child(call, 0, TYPE_MAP, VALUES)}};

    call->type = iso_type_array(iso_type_nested(TYPE_ROW, fields, 2));
    return call;
}

/* As in Flink, equal keys all stay. */
static bool from_arrays(const Call *call, const Cell *args, Cell *result)
{
    NestedReader keys = iso_nested_open(iso_call_type(call, KEYS), args[KEYS].text);
    NestedReader values = iso_nested_open(iso_call_type(call, VALUES), args[VALUES].text);
    Draft items = {.arena = call->arena};

    if (keys.count != values.count)
        return iso_call_fail(call, call->row, "MAP_FROM_ARRAYS has %zu keys but %zu values", keys.count,
                             values.count);
    while (keys.position < keys.count) {
        iso_draft_add(&items, iso_nested_next(&keys));
        iso_draft_add(&items, iso_nested_next(&values));
    }
    return iso_call_return_items(call, &items, result);
}

static Expr *bind_from_arrays(Expr *call)
{
    call->type =
        iso_type_map(checked_child(call, KEYS, TYPE_ARRAY, 0), checked_child(call, VALUES, TYPE_ARRAY, 0));
    return call;
}

/* A later map's entries come first, and hide those of the same keys. */
static bool unite(const Call *call, const Cell *args, Cell *result)
{
    Draft items = {.arena = call->arena}, kept = {.arena = call->arena};

    for (int argument = call->expr->arg_count; argument-- > 0;)
        iso_draft_unpack(&items, call, args, argument);

    ItemSet keys =
        iso_item_set(iso_type_child(call->expr->type, KEYS), iso_draft_count(&items) / 2, call->arena);
    for (size_t i = 0; i < iso_draft_count(&items); i += 2) {
        const Value *entry = iso_draft_items(&items) + i;

        if (iso_item_set_add(&keys, &entry[KEYS])) {
            iso_draft_add(&kept, entry[KEYS]);
            iso_draft_add(&kept, entry[VALUES]);
        }
    }
    return iso_call_return_items(call, &kept, result);
}

static Expr *bind_union(Expr *call)
{
    call->type = iso_merge_arguments(call);
    checked_child(call, 0, TYPE_MAP, KEYS);
    return call;
}

const Function iso_map_functions[] = {
    {"CARDINALITY", "?", TYPE_INT, .scalar = cardinality, .bind = bind_cardinality},
    {"MAP_KEYS", "?", .scalar = list_half, .variant = KEYS, .bind = bind_half},
    {"MAP_VALUES", "?", .scalar = list_half, .variant = VALUES, .bind = bind_half},
    {"MAP_ENTRIES", "?", .scalar = list_entries, .bind = bind_entries},
    {"MAP_FROM_ARRAYS", "??", .scalar = from_arrays, .bind = bind_from_arrays},
    {"MAP_UNION", "?+", .scalar = unite, .bind = bind_union},
    {0},
};
