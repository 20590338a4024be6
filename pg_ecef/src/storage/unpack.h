/* Detoasts the lists of a compressed batch. */
#pragma once

#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

/* Keeps a TOAST table and a scan of its index open, which take longer to open than a list takes to fetch. */
typedef struct EcefUnpacker {
    MemoryContext memory; /* the caller sets this, and zeroes the rest */
    struct EcefToast *toast;
} EcefUnpacker;

/* The value in full, with a 4-byte header and on an 8-byte boundary, as its layout assumes. */
const struct varlena *ecef_unpack(EcefUnpacker *unpacker, Datum stored);
void ecef_unpacker_close(EcefUnpacker *unpacker);
