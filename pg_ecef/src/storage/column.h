/*
 * One column of some rows, as arrays of words: three for a point, else one.
 *
 * A row is ordinary if kernels can take it: not NULL, bounded, and for a geometry a POINT Z in the column's
 * SRID. The column keeps enough of the other rows to give their datums back.
 */
#pragma once

#include "postgres.h"

#include "storage/types.h"

#define ECEF_MAX_WORDS 3

typedef enum EcefRowKind {
    ECEF_ROW_ORDINARY,
    ECEF_ROW_NULL,
    ECEF_ROW_ODD
} EcefRowKind;

/* What describes a column, in memory and at the head of its flat form. */
typedef struct EcefColumnShape {
    EcefType type;
    uint32 rows;
    bool all_ordinary;
    int32 srid;
    int64 min, max; /* bounds on the ordinary rows' words, as integers */
    uint32 texts;
    size_t extra_bytes;
} EcefColumnShape;

typedef struct EcefColumn {
    EcefColumnShape shape;
    const EcefWord *words[ECEF_MAX_WORDS];
    const uint8 *kinds; /* EcefRowKind, unless all are ordinary */
    const char *extra;  /* aligned varlenas: the texts in order of code, or the odd geometries */

    const int64 *recode;     /* from this column's codes to the query's, unless they are the same */
    struct EcefEntry *entry; /* its flat form in shared memory, if it has one */
} EcefColumn;

static inline int ecef_column_width(EcefType type)
{
    return type == ECEF_TYPE_GEOMETRY ? ECEF_MAX_WORDS : 1;
}

/* The word of an ordinary row that is no point, with a text in the query's code. */
static inline int64 ecef_column_word(const EcefColumn *column, uint32 row)
{
    return column->recode ? column->recode[column->words[0][row].i] : column->words[0][row].i;
}

static inline bool ecef_row_is_ordinary(const EcefColumn *column, uint32 row)
{
    return !column->kinds || column->kinds[row] == ECEF_ROW_ORDINARY;
}

/* Sets column->recode and the bounds, adding the column's texts to the query's dictionary. */
void ecef_column_adopt_texts(EcefColumn *column, EcefDictionary *dictionary);

Datum ecef_column_datum(const EcefColumn *column, uint32 row, const EcefDictionary *dictionary,
                        bool *is_null);

/* The flat form is one block without pointers, for shared memory and the device. */
typedef struct EcefFlatLayout {
    size_t words[ECEF_MAX_WORDS], kinds, extra, size;
} EcefFlatLayout;

EcefFlatLayout ecef_column_layout(const EcefColumnShape *shape);
void ecef_column_flatten(const EcefColumn *column, char *flat);
void ecef_column_open(EcefColumn *column, const char *flat);
