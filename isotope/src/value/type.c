/* SQL types and their conversions, by Flink's rules. */
#include "value/type.h"

#include <string.h>
#include <sys/param.h>

#include "base/buffer.h"

#define MIN_FITTED_SCALE 6

Type iso_type_nested(TypeKind kind, const TypeChild *children, int count)
{
    TypeChildren *copy = iso_alloc(sizeof *copy + count * sizeof *children);

    *copy = (TypeChildren){.count = count, .depth = 1};
    for (int i = 0; i < count; i++) {
        copy->items[i] = children[i];
        if (children[i].type.children)
            copy->depth = MAX(copy->depth, children[i].type.children->depth + 1);
    }
    if (copy->depth > TYPE_MAX_DEPTH)
        iso_raise(ISO_ERROR_PLAN, "a type nests more than %d deep", TYPE_MAX_DEPTH);
    return (Type){kind, .children = copy};
}

Type iso_type_array(Type element)
{
    return iso_type_nested(TYPE_ARRAY, &(TypeChild){.type = element}, 1);
}

Type iso_type_map(Type key, Type value)
{
    return iso_type_nested(TYPE_MAP, (TypeChild[]){{.type = key}, {.type = value}}, 2);
}

Type iso_type_multiset(Type element)
{
    return iso_type_nested(TYPE_MULTISET,
                           (TypeChild[]){{.type = element}, {.type = {TYPE_INT, .not_null = true}}}, 2);
}

int iso_type_find_field(Type row, const char *name)
{
    for (int f = 0; f < row.children->count; f++)
        if (strcmp(row.children->items[f].name, name) == 0)
            return f;
    return -1;
}

bool iso_type_equal(Type a, Type b)
{
    if (a.kind != b.kind || a.precision != b.precision || a.scale != b.scale || a.fixed != b.fixed)
        return false;
    if (a.children == b.children)
        return true;

    bool equal = a.children->count == b.children->count;
    for (int i = 0; equal && i < a.children->count; i++)
        equal = iso_type_equal(iso_type_child(a, i), iso_type_child(b, i)) &&
                (a.kind != TYPE_ROW || strcmp(a.children->items[i].name, b.children->items[i].name) == 0);
    return equal;
}

const char *iso_type_name(Type type)
{
    static const char *const names[] = {
        "NULL",    "BOOLEAN",   "TINYINT",       "SMALLINT", "INT",
        "BIGINT",  "DECIMAL",   "FLOAT",         "DOUBLE",   "DATE",
        "TIME",    "TIMESTAMP", "TIMESTAMP_LTZ", "INTERVAL", "INTERVAL YEAR TO MONTH",
        "STRING",  "BYTES",     "ROW",           "ARRAY",    "MAP",
        "MULTISET"};

    if (type.kind == TYPE_DECIMAL)
        return iso_format("DECIMAL(%d, %d)", type.precision, type.scale);
    if (iso_type_is_timestamp(type) || type.kind == TYPE_TIME)
        return iso_format("%s(%d)", names[type.kind], type.precision);
    if (type.precision)
        return iso_format("%s%s(%d)", type.fixed ? "" : "VAR", type.kind == TYPE_STRING ? "CHAR" : "BINARY",
                          type.precision);
    if (!type.children)
        return names[type.kind];

    Buffer out = {0};
    iso_buffer_printf(&out, "%s<", names[type.kind]);
    for (int i = 0; i < type.children->count - (type.kind == TYPE_MULTISET); i++) {
        TypeChild child = type.children->items[i];

        iso_buffer_printf(&out, "%s%s", i ? ", " : "", child.name ? "`" : "");
        for (const char *at = child.name; at && *at; at++)
            iso_buffer_printf(&out, *at == '`' ? "`%c" : "%c", *at);
        iso_buffer_printf(&out, "%s%s%s", child.name ? "` " : "", iso_type_name(child.type),
                          child.type.not_null ? " NOT NULL" : "");
    }
    iso_buffer_printf(&out, ">");
    return out.bytes;
}

Type iso_type_as_decimal(Type type)
{
    if (type.kind == TYPE_DECIMAL)
        return type;
    return iso_type_decimal(type.kind == TYPE_BIGINT     ? 19
                            : type.kind == TYPE_SMALLINT ? 5
                            : type.kind == TYPE_TINYINT  ? 3
                                                         : 10,
                            0);
}

Type iso_type_fit_decimal(int precision, int scale)
{
    if (precision <= DECIMAL_MAX_PRECISION)
        return iso_type_decimal(precision, scale);
    int room = DECIMAL_MAX_PRECISION - (precision - scale);
    return iso_type_decimal(DECIMAL_MAX_PRECISION, MAX(room, MIN(scale, MIN_FITTED_SCALE)));
}

/* Of a FLOAT and a DOUBLE, Flink takes whichever stands first. */
static Type common_number(Type a, Type b)
{
    TypeKind kind = MAX(a.kind, b.kind);

    if (iso_type_is_real(a) && iso_type_is_real(b))
        return a;
    if (kind != TYPE_DECIMAL)
        return (Type){.kind = MIN(a.kind, b.kind) == TYPE_DECIMAL ? TYPE_DOUBLE : kind};
    a = iso_type_as_decimal(a);
    b = iso_type_as_decimal(b);

    int whole = MAX(a.precision - a.scale, b.precision - b.scale);
    int scale = MIN(MAX(a.scale, b.scale), DECIMAL_MAX_PRECISION - whole);
    return iso_type_decimal(whole + scale, scale);
}

/* A ROW's fields meet by position, and keep the first's names. */
static bool common_nested(Type a, Type b, Type *common)
{
    int count = a.children->count;
    TypeChild *children = ISO_NEW_ARRAY(TypeChild, count);
    bool found = count == b.children->count;

    for (int i = 0; found && i < count; i++) {
        children[i].name = a.children->items[i].name;
        found = iso_type_common(iso_type_child(a, i), iso_type_child(b, i), &children[i].type);
    }
    if (found)
        *common = iso_type_nested(a.kind, children, count);
    iso_free(children);
    return found;
}

bool iso_type_common(Type a, Type b, Type *common)
{
    if (a.kind == TYPE_NULL || b.kind == TYPE_NULL || (iso_type_equal(a, b) && a.children == b.children))
        *common = a.kind == TYPE_NULL ? b : a;
    else if (iso_type_is_number(a) && iso_type_is_number(b))
        *common = common_number(a, b);
    else if (iso_type_is_time(a) && iso_type_is_time(b) && (a.kind == TYPE_TIME) == (b.kind == TYPE_TIME))
        *common = b.precision > a.precision || a.kind == TYPE_DATE ? b : a;
    else if (a.kind == b.kind && !a.children)
        *common = (Type){a.kind, .precision = a.precision && b.precision ? MAX(a.precision, b.precision) : 0};
    else if (a.kind != b.kind || !common_nested(a, b, common))
        return false;
    common->not_null = a.not_null && b.not_null;
    return true;
}

bool iso_type_assignable(Type from, Type to)
{
    if (from.kind == to.kind && to.children) {
        bool fits = from.children->count == to.children->count;

        for (int i = 0; fits && i < to.children->count; i++)
            fits = iso_type_assignable(iso_type_child(from, i), iso_type_child(to, i));
        return fits;
    }
    if (iso_type_is_number(from) && iso_type_is_number(to))
        return from.kind <= to.kind || to.kind == TYPE_DECIMAL;
    if (iso_type_is_timestamp(from) && iso_type_is_time(to))
        return from.kind == TYPE_TIMESTAMP || iso_type_is_timestamp(to);
    return from.kind == to.kind || from.kind == TYPE_NULL;
}

Text iso_text_copy(Arena *arena, Text text)
{
    if (text.length == 0)
        return (Text){0};
    return (Text){memcpy(iso_arena_alloc(arena, text.length), text.bytes, text.length), text.length};
}
