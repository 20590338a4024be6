/* Converts one value to another type, by Flink's rules. */
#include "expr/convert.h"

#include <math.h>

#include "expr/draft.h"
#include "value/escape.h"
#include "value/map.h"
#include "value/nested.h"
#include "value/spell.h"

#define COMPACT_PRECISION 18

static bool is_countable(Type type)
{
    return iso_type_is_number(type) || type.kind == TYPE_BOOLEAN;
}

static bool all_children(Type from, Type to, bool (*test)(Type from, Type to))
{
    bool holds = from.kind == to.kind && from.children->count == to.children->count;

    for (int i = 0; holds && i < to.children->count; i++)
        holds = test(iso_type_child(from, i), iso_type_child(to, i));
    return holds;
}

bool iso_can_convert(Type from, Type to)
{
    if (from.kind == TYPE_NULL || to.kind == TYPE_STRING)
        return true;
    if (iso_type_is_nested(to))
        return all_children(from, to, iso_can_convert);
    if (from.kind == TYPE_STRING)
        return !iso_type_is_interval(to) && to.kind != TYPE_NULL;
    return from.kind == to.kind || (is_countable(from) && is_countable(to)) ||
           (iso_type_is_time(from) && iso_type_is_time(to) &&
            (iso_type_is_timestamp(from) || iso_type_is_timestamp(to)));
}

bool iso_conversion_is_free(Type from, Type to)
{
    if (iso_type_is_nested(to))
        return all_children(from, to, iso_conversion_is_free);
    if (from.kind != to.kind)
        return from.kind < to.kind && ((iso_type_is_integer(from) && iso_type_is_integer(to)) ||
                                       (iso_type_is_real(from) && iso_type_is_real(to)));
    if (iso_type_has_text(to))
        return to.fixed ? iso_type_equal(from, to)
                        : !to.precision || (from.precision && from.precision <= to.precision);
    return to.kind == TYPE_TIME || (from.precision <= to.precision && from.scale == to.scale &&
                                    iso_type_is_wide(from) == iso_type_is_wide(to));
}

/* Java's conversion: NaN is 0, and what is out of range sticks to the nearer end. */
static int64_t saturate(double value, int64_t most)
{
    return isnan(value)                   ? 0
           : value >= (double)most        ? most
           : value <= (double)(-most - 1) ? -most - 1
                                          : (int64_t)value;
}

/* Flink divides two doubles where the digits fit a BIGINT, which may round twice. */
static double exact_to_double(Type type, Scaled exact)
{
    return type.precision <= COMPACT_PRECISION ? (double)exact.digits / (double)iso_powers_of_ten[exact.scale]
                                               : iso_decimal_to_double(exact);
}

static bool convert_number(Type from, Type to, Cell cell, Value *result)
{
    bool real = iso_type_is_real(from);
    Scaled exact = {from.kind == TYPE_DECIMAL ? cell.decimal : cell.integer, from.scale};
    Cell *out = &result->cell;

    switch (to.kind) {
    case TYPE_BOOLEAN:
        out->integer = real ? cell.real != 0 : exact.digits != 0;
        return true;
    case TYPE_FLOAT:
        out->real = real                        ? (float)cell.real
                    : from.kind == TYPE_DECIMAL ? (float)exact_to_double(from, exact)
                                                : (float)cell.integer;
        return true;
    case TYPE_DOUBLE:
        out->real = real ? cell.real : exact_to_double(from, exact);
        return true;
    case TYPE_DECIMAL:
        if (real && !isfinite(cell.real))
            return false;
        if (!iso_decimal_rescale(real ? iso_double_to_decimal(cell.real) : exact, to, &out->decimal))
            *result = NULL_VALUE;
        return true;
    default:
        out->integer = iso_integer_wrap(
            to.kind, real ? saturate(cell.real, to.kind == TYPE_BIGINT ? INT64_MAX : INT32_MAX)
                          : (int64_t)(exact.digits / iso_powers_of_ten[exact.scale]));
        return true;
    }
}

/* Whatever its precision says, Flink makes and spells a TIME in whole seconds. */
static Cell convert_time(const Zone *zone, Type from, Type to, Cell cell)
{
    Moment moment = iso_cell_moment(from, cell);

    if (from.kind == TYPE_TIMESTAMP_LTZ && to.kind != TYPE_TIMESTAMP_LTZ)
        moment.millis = iso_zone_to_local(zone, moment.millis);
    else if (from.kind != TYPE_TIMESTAMP_LTZ && to.kind == TYPE_TIMESTAMP_LTZ)
        moment.millis = iso_zone_to_instant(zone, moment.millis);
    if (to.kind == TYPE_TIME || (iso_type_is_timestamp(from) && from.precision > to.precision))
        moment = iso_moment_cut(moment, to.kind == TYPE_TIME ? 0 : to.precision);
    return iso_moment_cell(to, moment);
}

static char *write_scalar(char *out, const Zone *zone, Type type, Cell cell)
{
    if (type.kind == TYPE_TIMESTAMP_LTZ)
        cell = convert_time(zone, type, (Type){TYPE_TIMESTAMP, .precision = type.precision}, cell);
    return iso_cell_write(out, type.kind == TYPE_TIME ? TYPE_OF(TIME) : type, cell);
}

static void append_value(Draft *out, const Zone *zone, Type type, Value value);

/* (1, x), [1, NULL] and {k=1}. */
static void append_items(Draft *out, const Zone *zone, Type type, Text packed)
{
    const char *ends = type.kind == TYPE_ROW ? "()" : type.kind == TYPE_ARRAY ? "[]" : "{}";

    iso_draft_char(out, ends[0]);
    for (NestedReader reader = iso_nested_open(type, packed); reader.position < reader.count;) {
        Type item = iso_nested_type(&reader);

        if (reader.position)
            iso_draft_put(out, ends[0] == '{' && reader.position % 2 ? TEXT_OF("=") : TEXT_OF(", "));
        append_value(out, zone, item, iso_nested_next(&reader));
    }
    iso_draft_char(out, ends[1]);
}

static void append_value(Draft *out, const Zone *zone, Type type, Value value)
{
    if (value.null)
        iso_draft_put(out, TEXT_OF("NULL"));
    else if (iso_type_is_nested(type))
        append_items(out, zone, type, value.cell.text);
    else if (iso_type_has_text(type))
        iso_draft_put(out, iso_utf8_repair(value.cell.text, out->arena));
    else
        iso_draft_end(out, write_scalar(iso_draft_reserve(out, NUMBER_TEXT_MAX), zone, type, value.cell));
}

static Text spell(const Conversion *conversion, Type type, Cell cell)
{
    char text[NUMBER_TEXT_MAX];
    Draft out = {.arena = conversion->arena};

    if (!iso_type_has_text(type))
        return iso_text_copy(conversion->arena,
                             (Text){text, write_scalar(text, conversion->zone, type, cell) - text});
    append_value(&out, conversion->zone, type, (Value){.cell = cell});
    return iso_draft_text(&out);
}

/* Cuts to the type's length. CHAR is padded with spaces, and BINARY with zeros. */
static Text fit_length(Arena *arena, Type type, Text text)
{
    bool characters = type.kind == TYPE_STRING;
    int64_t missing = type.precision - (characters ? text_count(text) : (int64_t)text.length);

    if (missing < 0)
        return characters ? text_take(text, type.precision) : text_between(text, 0, type.precision);
    if (!type.fixed)
        return text;

    char *padded = iso_arena_alloc(arena, text.length + missing);
    memset(text_put(padded, text), characters ? ' ' : 0, missing);
    return (Text){padded, text.length + missing};
}

static bool convert_nested(Conversion *conversion, Type from, Type to, Text packed, Text *result)
{
    NestedReader reader = iso_nested_open(from, packed);
    Value *items = iso_arena_alloc(conversion->arena, reader.count * sizeof *items);

    for (size_t i = 0; i < reader.count; i++) {
        Type item = iso_nested_type(&reader), wanted = iso_type_child(to, (int)(i % to.children->count));

        items[i] = iso_nested_next(&reader);
        if (!items[i].null && !iso_conversion_is_free(item, wanted) &&
            !iso_convert(conversion, item, wanted, items[i].cell, &items[i]))
            return false;
    }
    *result =
        (to.kind >= TYPE_MAP ? iso_map_pack : iso_nested_pack)(to, items, reader.count, conversion->arena);
    return true;
}

bool iso_convert(Conversion *conversion, Type from, Type to, Cell cell, Value *result)
{
    bool converted = true;
    Cell *out = &result->cell;

    *result = (Value){.cell.decimal = 0};
    if (iso_type_is_nested(to))
        return convert_nested(conversion, from, to, cell.text, &out->text);
    if (iso_type_has_text(to)) {
        out->text =
            from.kind == TYPE_STRING || to.kind == TYPE_BYTES ? cell.text : spell(conversion, from, cell);
        out->text = to.precision ? fit_length(conversion->arena, to, out->text) : out->text;
    } else if (from.kind == TYPE_STRING) {
        converted = iso_text_to_cell(cell.text, to, out);
        if (converted && to.kind == TYPE_TIMESTAMP_LTZ)
            *out =
                convert_time(conversion->zone, (Type){TYPE_TIMESTAMP, .precision = to.precision}, to, *out);
    } else if (iso_type_is_time(from)) {
        *out = convert_time(conversion->zone, from, to, cell);
    } else {
        converted = convert_number(from, to, cell, result);
    }
    if (!converted)
        *conversion = (Conversion){conversion->arena, conversion->zone, from, to, cell};
    return converted;
}
