/* Element sets as their readers find them. */
#pragma once

#include "harness/core/memory.h"
#include "harness/spatial/sgp4/elements.h"

#include <stdint.h>

typedef struct {
    int32_t number;  /* in the catalogue */
    int64_t epoch;   /* in microseconds of UTC */
    Elements values; /* as they are published: in turns a day and in degrees */
    double drag;
    int part, line; /* as in Reading */
} ElementSet;

/* "25544", or in Alpha-5 "A0001" for 100001. */
bool assay_catalogue_number_parse(const char *text, int32_t *number, Error *error);
/* Refuses one that is not SGP4's. */
bool assay_ephemeris_type_check(const char *text, Error *error);
/* Refuses values that no orbit has. */
bool assay_element_set_check(const ElementSet *set, Error *error);
