/* SQL types, and one value of any of them. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* Numbers stand in the order in which they widen. */
typedef enum __attribute__((packed)) {
    TYPE_NULL, /* the literal NULL, before it meets a type */
    TYPE_BOOLEAN,
    TYPE_TINYINT,
    TYPE_SMALLINT,
    TYPE_INT,
    TYPE_BIGINT,
    TYPE_DECIMAL,
    TYPE_FLOAT, /* held as the double of the same value */
    TYPE_DOUBLE,
    TYPE_DATE,          /* days since 1970 */
    TYPE_TIME,          /* milliseconds since midnight */
    TYPE_TIMESTAMP,     /* milliseconds since 1970; with a precision above 3, nanoseconds in a Decimal */
    TYPE_TIMESTAMP_LTZ, /* the same, in UTC */
    TYPE_INTERVAL,      /* milliseconds */
    TYPE_MONTHS,        /* an interval of years and months */
    TYPE_STRING,
    TYPE_BYTES,
    TYPE_ROW, /* this and the following are packed as value/nested.h says */
    TYPE_ARRAY,
    TYPE_MAP,
    TYPE_MULTISET, /* a MAP to each element's INT count */
} TypeKind;

typedef struct TypeChildren TypeChildren;

typedef struct {
    TypeKind kind;
    bool not_null;
    bool fixed;    /* CHAR and BINARY, which a CAST pads */
    int8_t scale;  /* of a DECIMAL */
    int precision; /* a DECIMAL's digits, a time's fraction digits, or the most characters or bytes (0: any)
                    */
    const TypeChildren *children;
} Type;

typedef struct {
    const char *name; /* NULL outside a ROW */
    Type type;
} TypeChild;

/* A ROW's fields, an ARRAY's element, or a MAP's key and value. */
struct TypeChildren {
    int count, depth;
    TypeChild items[];
};

#define TYPE_MAX_DEPTH 32
#define TYPE_MAX_FIELDS 10000
#define DECIMAL_MAX_PRECISION 38
#define MILLIS_PRECISION 3
#define NANOS_PRECISION 9

/* The plain type of a kind: timestamps hold milliseconds. */
#define TYPE_OF_KIND(of)                                                                                     \
    ((Type){.kind = (of),                                                                                    \
            .precision = (of) == TYPE_TIMESTAMP || (of) == TYPE_TIMESTAMP_LTZ ? MILLIS_PRECISION : 0})
#define TYPE_OF(name) TYPE_OF_KIND(TYPE_##name)

/* The digits of a DECIMAL; its type has the scale. */
typedef __int128 Decimal __attribute__((aligned(8)));

/* UTF-8 for a STRING, without a terminator. `bytes` may be NULL when `length` is zero. */
typedef struct {
    const char *bytes;
    size_t length;
} Text;

/* Which member of a Cell a type uses. Code that only moves, hashes or packs values asks for no more. */
typedef enum {
    CELL_INTEGER,
    CELL_REAL,
    CELL_DECIMAL,
    CELL_TEXT
} CellForm;

typedef union {
    int64_t integer;
    double real;
    Decimal decimal;
    Text text;
} Cell;

/* A null's cell is all zero, so hashing and packing need not branch. */
typedef struct {
    Cell cell;
    bool null;
} Value;

#define NULL_VALUE ((Value){.cell.decimal = 0, .null = true})

static inline Type iso_type_decimal(int precision, int scale)
{
    return (Type){.kind = TYPE_DECIMAL, .precision = precision, .scale = (int8_t)scale};
}

static inline Type iso_type_nullable(Type type)
{
    type.not_null = false;
    return type;
}

static inline bool iso_type_is_timestamp(Type type)
{
    return type.kind == TYPE_TIMESTAMP || type.kind == TYPE_TIMESTAMP_LTZ;
}

/* A DATE, a TIME or a timestamp. */
static inline bool iso_type_is_time(Type type)
{
    return type.kind >= TYPE_DATE && type.kind <= TYPE_TIMESTAMP_LTZ;
}

static inline bool iso_type_is_interval(Type type)
{
    return type.kind == TYPE_INTERVAL || type.kind == TYPE_MONTHS;
}

/* The low bits of a number that an integer type keeps, as Java's casts do. */
static inline int64_t iso_integer_wrap(TypeKind kind, int64_t value)
{
    return kind == TYPE_INT        ? (int32_t)value
           : kind == TYPE_SMALLINT ? (int16_t)value
           : kind == TYPE_TINYINT  ? (int8_t)value
                                   : value;
}

static inline bool iso_type_is_real(Type type)
{
    return type.kind == TYPE_FLOAT || type.kind == TYPE_DOUBLE;
}

static inline bool iso_type_is_nested(Type type)
{
    return type.kind >= TYPE_ROW;
}

static inline bool iso_type_has_text(Type type)
{
    return type.kind >= TYPE_STRING;
}

/* Whether a cell takes two words. */
static inline bool iso_type_is_wide(Type type)
{
    return iso_type_has_text(type) || type.kind == TYPE_DECIMAL ||
           (type.precision > MILLIS_PRECISION && type.kind != TYPE_TIME);
}

static inline CellForm iso_type_form(Type type)
{
    return iso_type_has_text(type)  ? CELL_TEXT
           : iso_type_is_wide(type) ? CELL_DECIMAL
           : iso_type_is_real(type) ? CELL_REAL
                                    : CELL_INTEGER;
}

static inline size_t iso_type_width(Type type)
{
    return iso_type_is_wide(type) ? 16 : 8;
}

static inline bool iso_type_is_integer(Type type)
{
    return type.kind >= TYPE_TINYINT && type.kind <= TYPE_BIGINT;
}

static inline bool iso_type_is_number(Type type)
{
    return type.kind >= TYPE_TINYINT && type.kind <= TYPE_DOUBLE;
}

/* What may serve as a point in time, in milliseconds: a BIGINT counts them from the epoch. */
static inline bool iso_type_is_instant(Type type)
{
    return (iso_type_is_timestamp(type) && !iso_type_is_wide(type)) || type.kind == TYPE_BIGINT;
}

static inline Type iso_type_child(Type type, int position)
{
    return type.children->items[position].type;
}

/* A ROW, ARRAY, MAP or MULTISET with a copy of these children. Raises past TYPE_MAX_DEPTH. */
Type iso_type_nested(TypeKind kind, const TypeChild *children, int count);
Type iso_type_array(Type element);
Type iso_type_map(Type key, Type value);
Type iso_type_multiset(Type element);

/* The position of a ROW's field, or -1. */
int iso_type_find_field(Type row, const char *name);

/* Whether they have the same values. It ignores NOT NULL, at every depth. */
bool iso_type_equal(Type a, Type b);

/* As SQL spells it. It shows NOT NULL only inside a nested type. */
const char *iso_type_name(Type type);

/* The DECIMAL that holds every value of an integer or a DECIMAL. */
Type iso_type_as_decimal(Type type);

/* A DECIMAL of at most 38 digits: fraction digits give way to whole ones, down to six. */
Type iso_type_fit_decimal(int precision, int scale);

/* The type that values of both convert to without a CAST, if there is one: that of a UNION or a CASE. */
bool iso_type_common(Type a, Type b, Type *common);

/* Whether a column of one type takes a value of the other without a CAST. NOT NULL is left to each row. */
bool iso_type_assignable(Type from, Type to);

/* Whether converting to a common type drops digits of a fraction, as it may past 38 digits. */
static inline bool iso_type_rounds(Type from, Type common)
{
    return common.kind == TYPE_DECIMAL && from.scale > common.scale;
}

/* Negative, zero or positive. NaN is equal to itself and above every number. Nested values compare item by
 * item, and a null item comes first. */
int iso_cell_compare(Type type, Cell a, Cell b);

Text iso_text_copy(Arena *arena, Text text);
