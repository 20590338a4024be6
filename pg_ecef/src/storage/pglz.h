/* Decompresses PostgreSQL's own format. */
#pragma once

#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

/* The decoder may read this far past its input. */
#define ECEF_PGLZ_MARGIN (1 + 8 * 3 + 16)

/* NULL if the value is damaged, which PostgreSQL's decoder will then report. */
struct varlena *ecef_pglz_decompress(const struct varlena *packed);
