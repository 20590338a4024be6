/* SQL types, and one value of any of them. */
#pragma once

#include "base/arena.h"

typedef enum {
    TYPE_NULL, /* the literal NULL, before it meets a type */
    TYPE_BOOLEAN,
    TYPE_INT,
    TYPE_BIGINT,
    TYPE_DECIMAL,
    TYPE_DOUBLE,
    TYPE_STRING,
    TYPE_TIMESTAMP, /* milliseconds since the epoch */
    TYPE_INTERVAL,  /* milliseconds */
} TypeKind;

typedef struct {
    TypeKind kind;
    int precision, scale; /* of a DECIMAL */
} Type;

#define TYPE_OF(name) ((Type){.kind = TYPE_##name})
#define DECIMAL_MAX_PRECISION 38

/* The digits of a DECIMAL; its type has the scale. */
typedef __int128 Decimal __attribute__((aligned(8)));

/* UTF-8, without a terminator. `bytes` may be NULL when `length` is zero. */
typedef struct {
    const char *bytes;
    size_t length;
} Text;

/* DECIMAL and STRING are wide; every other type fits the first word. */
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

static inline bool iso_type_is_wide(Type type)
{
    return type.kind == TYPE_DECIMAL || type.kind == TYPE_STRING;
}

static inline size_t iso_type_width(Type type)
{
    return iso_type_is_wide(type) ? 16 : 8;
}

static inline bool iso_type_is_integer(Type type)
{
    return type.kind == TYPE_INT || type.kind == TYPE_BIGINT;
}

static inline bool iso_type_is_number(Type type)
{
    return type.kind >= TYPE_INT && type.kind <= TYPE_DOUBLE;
}

/* What may serve as a point in time: a BIGINT is epoch milliseconds. */
static inline bool iso_type_is_instant(Type type)
{
    return type.kind == TYPE_TIMESTAMP || type.kind == TYPE_BIGINT;
}

static inline bool iso_type_equal(Type a, Type b)
{
    return a.kind == b.kind && a.precision == b.precision && a.scale == b.scale;
}

const char *iso_type_name(Type type);

/* The DECIMAL that holds every value of an INT, a BIGINT or a DECIMAL. */
Type iso_type_as_decimal(Type type);

/* A DECIMAL of at most 38 digits: fraction digits give way to whole ones, down to six. */
Type iso_type_fit_decimal(int precision, int scale);

/* The type that values of both convert to without a CAST, if there is one. */
bool iso_type_common(Type a, Type b, Type *common);

/* Whether converting to a common type drops digits of a fraction, as it may past 38 digits. */
static inline bool iso_type_rounds(Type from, Type common)
{
    return common.kind == TYPE_DECIMAL && from.scale > common.scale;
}

/* Negative, zero or positive. NaN is equal to itself and above every number. */
int iso_cell_compare(Type type, Cell a, Cell b);

Text iso_text_copy(Arena *arena, Text text);
