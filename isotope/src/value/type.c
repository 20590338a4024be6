/* SQL types and their conversions, by Flink's rules. */
#include "value/type.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#define MIN_FITTED_SCALE 6

const char *iso_type_name(Type type)
{
    static const char *const names[] = {"NULL",   "BOOLEAN", "INT",          "BIGINT",  "DECIMAL",
                                        "DOUBLE", "STRING",  "TIMESTAMP(3)", "INTERVAL"};
    if (type.kind == TYPE_DECIMAL)
        return iso_format("DECIMAL(%d, %d)", type.precision, type.scale);
    return names[type.kind];
}

Type iso_type_as_decimal(Type type)
{
    if (type.kind == TYPE_DECIMAL)
        return type;
    return (Type){TYPE_DECIMAL, type.kind == TYPE_BIGINT ? 19 : 10, 0};
}

Type iso_type_fit_decimal(int precision, int scale)
{
    if (precision <= DECIMAL_MAX_PRECISION)
        return (Type){TYPE_DECIMAL, precision, scale};
    int room = DECIMAL_MAX_PRECISION - (precision - scale);
    return (Type){TYPE_DECIMAL, DECIMAL_MAX_PRECISION, MAX(room, MIN(scale, MIN_FITTED_SCALE))};
}

bool iso_type_common(Type a, Type b, Type *common)
{
    if (a.kind == TYPE_NULL || b.kind == TYPE_NULL || iso_type_equal(a, b)) {
        *common = a.kind == TYPE_NULL ? b : a;
        return true;
    }
    if (!iso_type_is_number(a) || !iso_type_is_number(b))
        return false;
    *common = (Type){.kind = MAX(a.kind, b.kind)};
    if (common->kind == TYPE_DECIMAL) {
        a = iso_type_as_decimal(a);
        b = iso_type_as_decimal(b);
        int whole = MAX(a.precision - a.scale, b.precision - b.scale);
        common->scale = MIN(MAX(a.scale, b.scale), DECIMAL_MAX_PRECISION - whole);
        common->precision = whole + common->scale;
    }
    return true;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

int iso_cell_compare(Type type, Cell a, Cell b)
{
    switch (type.kind) {
    case TYPE_DECIMAL:
        return ORDER(a.decimal, b.decimal);
    case TYPE_DOUBLE:
        if (isnan(a.real) || isnan(b.real))
            return !isnan(b.real) - !isnan(a.real);
        return ORDER(a.real, b.real);
    case TYPE_STRING: {
        size_t shared = MIN(a.text.length, b.text.length);
        int order = shared ? memcmp(a.text.bytes, b.text.bytes, shared) : 0;
        return order ? order : ORDER(a.text.length, b.text.length);
    }
    default:
        return ORDER(a.integer, b.integer);
    }
}

Text iso_text_copy(Arena *arena, Text text)
{
    if (text.length == 0)
        return (Text){0};
    return (Text){memcpy(iso_arena_alloc(arena, text.length), text.bytes, text.length), text.length};
}
