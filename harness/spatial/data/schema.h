/* The schema that one run owns. Nothing outside it is changed, except by assay_schema_keep. */
#pragma once

#include "harness/spatial/server/features.h"

#include <stdint.h>

/* What Assay writes on its schemas and tables. One without it is never dropped. */
#define OWNERSHIP_COMMENT "Made by assay spatial (format 1)"

typedef struct {
    const char *dsn;
    const Features *features;
    uint32_t key; /* in the schema's name, and in an advisory lock that every session of the run holds */
    char name[32];
    PGconn *keeper; /* holds that lock throughout, which tells a live run's schema from an abandoned one */
    struct Cleanup *removal;
} Schema;

/* The schema is dropped by assay_schema_close, or on a signal. */
bool assay_schema_open(Schema *schema, const char *dsn, const Features *features, Error *error);
void assay_schema_close(Schema *schema); /* does nothing to a zeroed one */

/* A new session in which `positions` is the run's table. NULL on error. */
PGconn *assay_schema_connect(const Schema *schema, Error *error);

/* Fails if assay.positions is there and is not Assay's to replace. */
bool assay_schema_can_keep(const Schema *schema, Error *error);

/* Moves the run's table to assay.positions. */
bool assay_schema_keep(const Schema *schema, Error *error);

/* Drops the schemas of this role's runs that were killed, and names each on standard output. */
bool assay_schema_clean(const char *dsn, int *removed, Error *error);
