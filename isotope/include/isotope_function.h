/* A scalar SQL function in C. Its shared library defines `isotope_function`; docs/functions.md says how a
 * script finds it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ISO_FUNCTION_VERSION 1

typedef struct {
    bool is_null;
    /* BOOLEAN (0 or 1) and the integers; a DATE in days, and a TIME or a timestamp in milliseconds */
    int64_t integer;
    double real;       /* FLOAT and DOUBLE */
    const char *bytes; /* STRING, in UTF-8, and BYTES. No zero byte follows them */
    size_t length;
} IsoValue;

typedef struct IsoCall IsoCall;
struct IsoCall {
    /* Memory for a result's bytes, which the engine frees. It does not return if there is none. */
    char *(*allocate)(IsoCall *call, size_t length);
};

typedef struct {
    int version;           /* ISO_FUNCTION_VERSION */
    const char *arguments; /* their SQL types, such as "STRING, INT"; "" for none */
    const char *result;
    bool sees_nulls; /* otherwise a null argument makes the result null, without a call */

    /* Fills in `result`, which starts as zero. Returns NULL, or a message that ends the job. It is called
     * from many threads at once, and must always give the same result for the same arguments. */
    const char *(*compute)(IsoCall *call, const IsoValue *arguments, IsoValue *result);
} IsoFunction;

extern __attribute__((visibility("default"))) const IsoFunction isotope_function;

#ifdef __cplusplus
}
#endif
