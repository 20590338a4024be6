/* The functions of arrays. */
#include <stdlib.h>
#include <sys/param.h>

#include "expr/draft.h"
#include "expr/item_set.h"
#include "value/nested.h"

static Type element_type(const Call *call)
{
    return iso_type_child(iso_call_type(call, 0), 0);
}

/* Of the arguments from `first` up to `end`, one after another. */
static Draft elements_of(const Call *call, const Cell *args, int first, int end)
{
    Draft elements = {.arena = call->arena};

    for (int argument = first; argument < end; argument++)
        iso_draft_unpack(&elements, call, args, argument);
    return elements;
}

static Value given_element(const Call *call, const Cell *args)
{
    return (Value){args[1], iso_call_is_null(call, 1)};
}

static bool only_element(const Call *call, const Cell *args, Cell *result)
{
    NestedReader reader = iso_nested_open(iso_call_type(call, 0), args[0].text);
    Value element = reader.count ? iso_nested_next(&reader) : NULL_VALUE;

    if (reader.count > 1)
        return iso_call_fail(call, call->row, "ELEMENT takes an array of at most one element, not %zu",
                             reader.count);
    *result = element.cell;
    return !element.null;
}

/* The variant says whether only the fact is wanted, and then a null can be found. */
static bool find_element(const Call *call, const Cell *args, Cell *result)
{
    Value wanted = given_element(call, args);
    NestedReader reader = iso_nested_open(iso_call_type(call, 0), args[0].text);

    while (reader.position < reader.count && !result->integer) {
        Value element = iso_nested_next(&reader);

        if (iso_items_equal(element_type(call), &element, &wanted))
            result->integer = call->expr->variant ? true : (int64_t)reader.position;
    }
    return !iso_call_is_null(call, 0) && (call->expr->variant || !wanted.null);
}

/* The variant says whether it goes first. */
static bool add_element(const Call *call, const Cell *args, Cell *result)
{
    Draft elements = {.arena = call->arena};

    if (call->expr->variant)
        iso_draft_add(&elements, given_element(call, args));
    iso_draft_unpack(&elements, call, args, 0);
    if (!call->expr->variant)
        iso_draft_add(&elements, given_element(call, args));
    return !iso_call_is_null(call, 0) && iso_call_return_items(call, &elements, result);
}

static bool remove_element(const Call *call, const Cell *args, Cell *result)
{
    Draft elements = elements_of(call, args, 0, 1), kept = {.arena = call->arena};
    Value unwanted = given_element(call, args);

    for (size_t i = 0; i < iso_draft_count(&elements); i++)
        if (!iso_items_equal(element_type(call), iso_draft_items(&elements) + i, &unwanted))
            iso_draft_add(&kept, iso_draft_items(&elements)[i]);
    return !iso_call_is_null(call, 0) && iso_call_return_items(call, &kept, result);
}

static bool concatenate(const Call *call, const Cell *args, Cell *result)
{
    Draft elements = elements_of(call, args, 0, call->expr->arg_count);

    return iso_call_return_items(call, &elements, result);
}

enum {
    OF_ANY,
    IN_SECOND,
    NOT_IN_SECOND
};

/* Each keeps the first of equal elements. */
static bool combine_sets(const Call *call, const Cell *args, Cell *result)
{
    int wanted = call->expr->variant, count = call->expr->arg_count, split = wanted == OF_ANY ? count : 1;
    Draft first = elements_of(call, args, 0, split), second = elements_of(call, args, split, count);
    Draft kept = {.arena = call->arena};
    ItemSet seen = iso_item_set(element_type(call), iso_draft_count(&first), call->arena);
    ItemSet others = iso_item_set(element_type(call), iso_draft_count(&second), call->arena);

    for (size_t i = 0; i < iso_draft_count(&second); i++)
        iso_item_set_add(&others, iso_draft_items(&second) + i);
    for (size_t i = 0; i < iso_draft_count(&first); i++) {
        const Value *element = iso_draft_items(&first) + i;

        if (iso_item_set_has(&others, element) == (wanted == IN_SECOND) && iso_item_set_add(&seen, element))
            iso_draft_add(&kept, *element);
    }
    return iso_call_return_items(call, &kept, result);
}

static bool reverse(const Call *call, const Cell *args, Cell *result)
{
    Draft elements = elements_of(call, args, 0, 1), reversed = {.arena = call->arena};

    for (size_t i = iso_draft_count(&elements); i-- > 0;)
        iso_draft_add(&reversed, iso_draft_items(&elements)[i]);
    return iso_call_return_items(call, &reversed, result);
}

/* Both ends are included. 0 counts as 1, and a negative position counts from the end. */
static bool slice(const Call *call, const Cell *args, Cell *result)
{
    Draft elements = elements_of(call, args, 0, 1), kept = {.arena = call->arena};
    int64_t count = (int64_t)iso_draft_count(&elements);
    int64_t first = args[1].integer, last = call->expr->arg_count > 2 ? args[2].integer : count;

    first += first < 0 ? count + 1 : 0;
    last += last < 0 ? count + 1 : 0;
    for (int64_t i = MAX(first, 1); i <= MIN(last ? last : 1, count); i++)
        iso_draft_add(&kept, iso_draft_items(&elements)[i - 1]);
    return iso_call_return_items(call, &kept, result);
}

typedef struct {
    Type type;
    bool ascending, nulls_first;
} SortOrder;

static int compare_elements(const void *first, const void *second, void *context)
{
    const Value *a = first, *b = second;
    const SortOrder *order = context;

    if (a->null || b->null)
        return order->nulls_first ? b->null - a->null : a->null - b->null;
    return order->ascending ? iso_cell_compare(order->type, a->cell, b->cell)
                            : iso_cell_compare(order->type, b->cell, a->cell);
}

static bool sort(const Call *call, const Cell *args, Cell *result)
{
    Draft elements = elements_of(call, args, 0, 1);
    int last = call->expr->arg_count - 1;
    SortOrder order = {element_type(call), !last || args[1].integer, !last || args[last].integer};

    qsort_r(iso_draft_items(&elements), iso_draft_count(&elements), sizeof(Value), compare_elements, &order);
    return iso_call_return_items(call, &elements, result);
}

/* The variant says whether it is the least. */
static bool extreme(const Call *call, const Cell *args, Cell *result)
{
    SortOrder order = {element_type(call), .ascending = call->expr->variant};
    Value best = NULL_VALUE;

    for (NestedReader reader = iso_nested_open(iso_call_type(call, 0), args[0].text);
         reader.position < reader.count;) {
        Value element = iso_nested_next(&reader);

        if (compare_elements(&element, &best, &order) < 0)
            best = element;
    }
    *result = best.cell;
    return !best.null;
}

/* Null elements are left out, unless a third argument stands for them. */
static bool join(const Call *call, const Cell *args, Cell *result)
{
    Draft parts = elements_of(call, args, 0, 1);
    Value *part = iso_draft_items(&parts);

    for (size_t i = 0; call->expr->arg_count > 2 && i < iso_draft_count(&parts); i++)
        part[i] = part[i].null ? (Value){.cell = args[2]} : part[i];
    return iso_call_return_joined(call, &parts, args[1].text, result);
}

static Type checked_element(const Expr *call, int argument)
{
    if (call->args[argument]->type.kind != TYPE_ARRAY)
        iso_raise_argument_types(call);
    return iso_type_nullable(iso_type_child(call->args[argument]->type, 0));
}

static Expr *bind_array(Expr *call)
{
    call->type = iso_type_array(checked_element(call, 0));
    return call;
}

static Expr *bind_to_element(Expr *call)
{
    call->type = checked_element(call, 0);
    return call;
}

static Expr *bind_arrays(Expr *call)
{
    iso_merge_arguments(call);
    return bind_array(call);
}

/* The array and the element that goes with it meet in one type. */
static Expr *bind_with_element(Expr *call)
{
    Type common;

    if (!iso_type_common(checked_element(call, 0), call->args[1]->type, &common))
        iso_raise_argument_types(call);
    call->args[0] = iso_expr_cast(call->args[0], iso_type_array(iso_type_nullable(common)), false);
    call->args[1] = iso_expr_cast(call->args[1], iso_type_nullable(common), false);
    return iso_bind_seeing_nulls(call->type.kind == TYPE_NULL ? bind_array(call) : call);
}

static Expr *bind_join(Expr *call)
{
    if (checked_element(call, 0).kind != TYPE_STRING)
        iso_raise_argument_types(call);
    return call;
}

const Function iso_array_functions[] = {
    {"ELEMENT", "?", .scalar = only_element, .bind = bind_to_element},
    {"ARRAY_CONTAINS", "??", TYPE_BOOLEAN, .scalar = find_element, .variant = true,
     .bind = bind_with_element},
    {"ARRAY_POSITION", "??", TYPE_INT, .scalar = find_element, .bind = bind_with_element},
    {"ARRAY_APPEND", "??", .scalar = add_element, .bind = bind_with_element},
    {"ARRAY_PREPEND", "??", .scalar = add_element, .variant = true, .bind = bind_with_element},
    {"ARRAY_REMOVE", "??", .scalar = remove_element, .bind = bind_with_element},
    {"ARRAY_CONCAT", "?+", .scalar = concatenate, .bind = bind_arrays},
    {"ARRAY_DISTINCT", "?", .scalar = combine_sets, .variant = OF_ANY, .bind = bind_array},
    {"ARRAY_UNION", "??", .scalar = combine_sets, .variant = OF_ANY, .bind = bind_arrays},
    {"ARRAY_INTERSECT", "??", .scalar = combine_sets, .variant = IN_SECOND, .bind = bind_arrays},
    {"ARRAY_EXCEPT", "??", .scalar = combine_sets, .variant = NOT_IN_SECOND, .bind = bind_arrays},
    {"ARRAY_REVERSE", "?", .scalar = reverse, .bind = bind_array},
    {"ARRAY_SLICE", "?i|i", .scalar = slice, .bind = bind_array},
    {"ARRAY_SORT", "?|bb", .scalar = sort, .bind = bind_array},
    {"ARRAY_MIN", "?", .scalar = extreme, .variant = true, .bind = bind_to_element},
    {"ARRAY_MAX", "?", .scalar = extreme, .bind = bind_to_element},
    {"ARRAY_JOIN", "?s|s", TYPE_STRING, .scalar = join, .bind = bind_join},
    {0},
};
