/* What a running server offers: its extensions, their settings, and compression. */
#pragma once

#include "harness/spatial/server/db.h"
#include "harness/spatial/server/installation.h"

#define ENABLE_SETTING "pg_ecef.enable"
#define CACHE_SETTING "pg_ecef.cache_size"
#define USE_CACHE_SETTING "pg_ecef.cache"
#define DEVICE_SETTING "pg_ecef.device"
#define DISPATCH_SETTING "timescaledb.gpu_min_batch_rows"

typedef struct {
    char *postgres;             /* the version */
    char *versions[EXTENSIONS]; /* NULL for one that is not created in the database */
    char *search_path;          /* finds every one of them */
    Strings settings;           /* the names of all that exist */
    bool can_compress;
    bool has_frames;   /* ST_ECEF_To_ECI exists, whichever extension brought it */
    bool has_executor; /* ENABLE_SETTING exists */
    bool has_dispatch; /* DISPATCH_SETTING exists */
    bool has_cache;    /* CACHE_SETTING exists, which takes preloading */
} Features;

bool assay_features_read(Features *features, const char *dsn, Error *error);
void assay_features_free(Features *features);

bool assay_features_has_setting(const Features *features, const char *name);

/* Makes the session load pg_ecef's library, on a server that does not preload it. */
bool assay_features_activate(const Features *features, PGconn *db, Error *error);
