/* Makes the values of one column of a 'datagen' table, or of an item within one. */
#pragma once

#include "format/options.h"
#include "value/type.h"

typedef struct Generator Generator;

/* Reads the options that start with "fields.NAME.". `rows` becomes a sequence's length if that is less. */
const Generator *iso_generator_bind(Options *options, const char *name, Type type, int64_t *rows);

/* What a value is made from. Equal draws give equal values, so rows do not depend on threads or restores. */
typedef struct {
    int64_t row, clock;
    uint64_t random;
    Arena *arena;
} Draw;

Value iso_generate(const Generator *generator, Draw *draw);
