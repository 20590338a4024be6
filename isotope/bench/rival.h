/* simdjson, doing the decoder's job. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    RIVAL_STRING,
    RIVAL_INTEGER,
    RIVAL_DOUBLE,
    RIVAL_BOOLEAN,
    RIVAL_OBJECT
} RivalKind;

typedef struct {
    const char *name;
    RivalKind kind;
    int parent; /* or -1 */
} RivalField;

/* The sum of the fields' bits, and for strings of their lengths once unescaped; 0 on any error. It asks for
 * each field `by_name`, or else goes through the keys. */
uint64_t rival_decode(const char *lines, size_t length, const RivalField *fields, int count, bool by_name);

const char *rival_name(void);

#ifdef __cplusplus
}
#endif
