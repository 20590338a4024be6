/* Numbers distinct byte strings from 0, so that kernels compare and group texts as integers. */
#pragma once

#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

typedef struct EcefDictionary {
    MemoryContext memory;
    struct codes_hash *codes;
    struct varlena **texts; /* by code */
    uint32 count, capacity;
    uint32 latest; /* the last code returned: neighbouring rows often repeat a text */
    size_t bytes;
} EcefDictionary;

EcefDictionary *ecef_dictionary_create(MemoryContext memory);
uint32 ecef_dictionary_code(EcefDictionary *dictionary, const char *bytes, size_t length);

/* Forgets all but the first `count` texts. */
void ecef_dictionary_truncate(EcefDictionary *dictionary, uint32 count);
