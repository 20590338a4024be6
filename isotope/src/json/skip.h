/* Steps over an object or an array in an indexed line. */
#pragma once

#include <stdint.h>

typedef struct {
    const char *bytes;
    const uint16_t *token; /* the first that is not behind; it never passes the line feed */
} Skipper;

/* The end of the well-formed value at `at`. NULL if it is not, or if it nests too deep for this. */
const char *iso_json_skip_value(Skipper *skipper, const char *at);
