/* Where this machine keeps the PostgreSQL programs and extensions that a private server is made from. */
#pragma once

#include "harness/core/error.h"

#include <sys/types.h>

#define TIMESCALEDB_VARIABLE "ASSAY_TIMESCALEDB"
#define COMMUNITY_EDITION_ADVICE                                                                             \
    "install TimescaleDB Community for this PostgreSQL, or name its DESTDIR tree in " TIMESCALEDB_VARIABLE

typedef enum {
    EXTENSION_POSTGIS,
    EXTENSION_TIMESCALEDB,
    EXTENSION_PG_ECEF,
    EXTENSIONS
} Extension;

const char *assay_extension_name(Extension extension);

/*
 * Each of these gives the root of a DESTDIR tree, for the caller to free: "" for the system's own folders.
 * The offline bundle is one tree with everything, and a cluster ready to copy in data/.
 * NULL if the thing is missing, with the fix in `error`.
 */
char *assay_installation_postgres(Error *error);
char *assay_installation_extension(Extension extension, Error *error);

/* The default version in the extension's control file, for the caller to free. */
char *assay_installation_version(const char *tree, Extension extension);

/* Copies a tree over `destination`, for `owner` alone (0: for us). The source may be closed to that user. */
bool assay_installation_copy(const char *tree, const char *destination, uid_t owner, Error *error);
