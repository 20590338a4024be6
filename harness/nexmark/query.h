/* A query: its Flink SQL, its pipeline, and the facts that the SQL file's "-- @" lines give about both. */
#pragma once

#include "common/options.h"
#include "harness/core/json.h"
#include "harness/core/memory.h"
#include "harness/nexmark/events/event.h"

/* Each json_object maps names to texts. */
typedef struct {
    char *name;
    char *file;     /* the name of its files, which a variant shares with its query */
    char *pipeline; /* the path of the .tsx file */
    char *sql;
    bool reads[STREAM_COUNT];
    bool is_users;            /* from a folder that --queries names */
    bool is_tuned;            /* --param has set a parameter */
    bool is_variant;          /* another query with other parameters; it runs only when asked for */
    json_object *params;      /* @param NAME = VALUE */
    json_object *settings;    /* @set KEY = VALUE, for Flink */
    json_object *clock;       /* @clock: the columns of a result that depends on the clock; empty otherwise */
    json_object *trigger;     /* @trigger: how to trace a live result to its event */
    json_object *live_params; /* @live: shorter windows, so that a live run has enough triggers */
} Query;

typedef struct {
    char *dir; /* suites/nexmark */
    Query *queries;
    size_t count, capacity;
} Catalog;

bool assay_catalog_load(Catalog *catalog, Error *error);
void assay_catalog_free(Catalog *catalog);

/* Keeps the named queries, in that order; a folder stands for the queries in it. With no names, keeps all but
 * the variants with no file in `expected`. */
bool assay_catalog_select(Catalog *catalog, const TextList *given, const char *expected, Error *error);

/* Applies --param: NAME=VALUE to each query that has NAME, and QUERY.NAME=VALUE to that query. */
bool assay_catalog_set_params(Catalog *catalog, const PairList *params, Error *error);

/* Whether the user wrote it or changed it, so that an engine might refuse it. */
bool assay_query_is_custom(const Query *query);

bool assay_query_uses_clock(const Query *query);

/* The size of its processing-time windows; 0 if it has none. */
int64_t assay_query_clock_ms(const Query *query);
void assay_query_free(Query *query);

typedef struct {
    const char *name, *sql, *pipeline; /* the last two are paths */
    bool is_users;
} QueryFiles;

/* Adds the query, and its variants. */
bool assay_query_read(Catalog *catalog, const QueryFiles *files, Error *error);
