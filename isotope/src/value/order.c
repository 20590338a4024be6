/* The order of the values of each type. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "value/nested.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_nested(Type type, Text a, Text b)
{
    NestedReader left = iso_nested_open(type, a), right = iso_nested_open(type, b);

    while (left.position < MIN(left.count, right.count)) {
        Type item = iso_nested_type(&left);
        Value x = iso_nested_next(&left), y = iso_nested_next(&right);
        int order = x.null || y.null ? y.null - x.null : iso_cell_compare(item, x.cell, y.cell);

        if (order)
            return order;
    }
    return ORDER(left.count, right.count);
}

int iso_cell_compare(Type type, Cell a, Cell b)
{
    switch (iso_type_form(type)) {
    case CELL_DECIMAL:
        return ORDER(a.decimal, b.decimal);
    case CELL_REAL:
        if (isnan(a.real) || isnan(b.real))
            return !isnan(b.real) - !isnan(a.real);
        return ORDER(a.real, b.real);
    case CELL_TEXT: {
        if (iso_type_is_nested(type))
            return compare_nested(type, a.text, b.text);

        size_t shared = MIN(a.text.length, b.text.length);
        int order = shared ? memcmp(a.text.bytes, b.text.bytes, shared) : 0;
        return order ? order : ORDER(a.text.length, b.text.length);
    }
    default:
        return ORDER(a.integer, b.integer);
    }
}

static bool next_items_equal(NestedReader *left, NestedReader *right)
{
    Type type = iso_nested_type(left);
    Value x = iso_nested_next(left), y = iso_nested_next(right);

    if (x.null || y.null)
        return x.null == y.null;
    return iso_type_is_nested(type) ? iso_nested_equal(type, x.cell.text, y.cell.text)
                                    : iso_cell_compare(type, x.cell, y.cell) == 0;
}

/* Moves past the entry. The search starts after the last one found, so maps in one order take linear time. */
static bool find_entry(NestedReader *wanted, NestedReader *among, NestedReader start)
{
    for (size_t tried = 0; tried < start.count; tried += 2) {
        NestedReader entry = *wanted;

        *among = among->position < among->count ? *among : start;
        bool same_key = next_items_equal(&entry, among), same_value = next_items_equal(&entry, among);
        if (same_key) {
            *wanted = entry;
            return same_value;
        }
    }
    return false;
}

bool iso_nested_equal(Type type, Text a, Text b)
{
    NestedReader left = iso_nested_open(type, a), right = iso_nested_open(type, b), start = right;
    bool equal = left.count == right.count;

    while (equal && left.position < left.count)
        equal = type.kind >= TYPE_MAP ? find_entry(&left, &right, start) : next_items_equal(&left, &right);
    return equal;
}
