/* The SQL types that kernels understand, and how their values become words. */
#pragma once

#include "postgres.h"

#include "kernels/steps.h"
#include "storage/dictionary.h"

typedef enum EcefType {
    ECEF_TYPE_NONE,
    ECEF_TYPE_BOOL,
    ECEF_TYPE_INT2,
    ECEF_TYPE_INT4,
    ECEF_TYPE_INT8,
    ECEF_TYPE_DATE,
    ECEF_TYPE_TIMESTAMP,
    ECEF_TYPE_TIMESTAMPTZ,
    ECEF_TYPE_SPAN, /* a difference of two times, in microseconds; no column has it */
    ECEF_TYPE_ENUM,
    ECEF_TYPE_FLOAT4,
    ECEF_TYPE_FLOAT8,
    ECEF_TYPE_TEXT,
    ECEF_TYPE_PADDED, /* char(n): within one column, equal values have equal bytes */
    ECEF_TYPE_UUID,
    ECEF_TYPE_NUMERIC, /* equal values have equal bytes if they have one scale */
    ECEF_TYPE_OPAQUE,  /* any other type of variable length */
    ECEF_TYPE_GEOMETRY
} EcefType;

EcefType ecef_type_of(Oid type, int32 typmod);

static inline bool ecef_type_is_integer(EcefType type)
{
    return type >= ECEF_TYPE_INT2 && type <= ECEF_TYPE_INT8;
}

static inline bool ecef_type_is_float(EcefType type)
{
    return type == ECEF_TYPE_FLOAT4 || type == ECEF_TYPE_FLOAT8;
}

static inline bool ecef_type_is_timestamp(EcefType type)
{
    return type == ECEF_TYPE_TIMESTAMP || type == ECEF_TYPE_TIMESTAMPTZ;
}

/* Whether words of this type are codes in a dictionary. */
static inline bool ecef_type_is_coded(EcefType type)
{
    return type >= ECEF_TYPE_TEXT && type <= ECEF_TYPE_OPAQUE;
}

/* Whether words of this type sort as its values do. */
static inline bool ecef_type_is_ordered(EcefType type)
{
    return (type >= ECEF_TYPE_BOOL && type <= ECEF_TYPE_SPAN) || ecef_type_is_float(type);
}

/* Whether two values of this type are equal exactly when their words are, in a bytewise collation. */
static inline bool ecef_type_is_canonical(EcefType type)
{
    return (type >= ECEF_TYPE_BOOL && type <= ECEF_TYPE_ENUM) || type == ECEF_TYPE_TEXT ||
           type == ECEF_TYPE_UUID;
}

/* For any type but geometry. All NaNs become one. */
EcefWord ecef_word_from_datum(EcefType type, Datum datum, EcefDictionary *dictionary);
Datum ecef_word_to_datum(EcefType type, EcefWord word, const EcefDictionary *dictionary);

/* The C symbol of a function, if its library's name holds `library`; else NULL. */
const char *ecef_function_symbol(Oid function, const char *library);
