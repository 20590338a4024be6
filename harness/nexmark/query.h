/* A query: its SQL, its pipeline if it has one, its tables, and what the "-- @" lines of its file say. */
#pragma once

#include "harness/nexmark/events/origin.h"
#include "harness/nexmark/sql/literal.h"
#include "harness/nexmark/sql/script.h"
#include "harness/runner/suite.h"

/* It lasts as long as the command. Each json_object maps names to texts. */
typedef struct {
    Workload base;
    QueryFile file;       /* a variant has that of its query */
    const char *pipeline; /* the path of its .tsx file, or NULL */
    Script script;        /* its query, and the views, functions and settings that this needs */
    Script lean;          /* the same for the least state; its `query` is NULL if there is none */
    SourceTable **tables; /* that it reads */
    size_t table_count, table_capacity;
    Origin origin;            /* of its events, with all three of the auction's streams if it reads any */
    bool is_tuned;            /* --param has set a parameter */
    bool is_unofficial;       /* @unofficial */
    bool needs_rows;          /* a digest of its answer need not repeat, so timed runs write it */
    json_object *params;      /* @param NAME = VALUE */
    json_object *variants;    /* @variant: names to parameters */
    json_object *settings;    /* @set KEY = VALUE, for Flink */
    json_object *clock;       /* @clock: the columns of a result that depends on the clock; empty otherwise */
    json_object *trigger;     /* @trigger: how to trace a live result to its event */
    json_object *live_params; /* @live: shorter windows, so that a live run has enough triggers */
} Query;

/* Declares `table`. */
#define FOR_EACH_TABLE(query)                                                                                \
    for (SourceTable *const *place = (query)->tables, *table;                                                \
         place < (query)->tables + (query)->table_count && (table = *place); place++)

/* Starts a query from its file's directives. NULL on error. */
Query *assay_query_new(const QueryFile *file, Error *error);

/* Whether the user wrote it or changed it, so that an engine might refuse it. */
bool assay_query_is_custom(const Query *query);
bool assay_query_reads(const Query *query, const SourceTable *table);
/* The events in the tables that it reads. */
int64_t assay_query_events(const Query *query);
/* The size of its processing-time windows; 0 if it has none. */
int64_t assay_query_clock_ms(const Query *query);

/*
 * Appends SQL with the query's parameters in it. Two more kinds are always there: ${watermark}, the delay of
 * the auction's, and ${TABLE.COLUMN}, the most that a time in that column is ahead of its row's.
 */
bool assay_query_expand(const Query *query, const char *sql, Dialect dialect, Buffer *out, Error *error);
/* Appends the table's CREATE TABLE, with a connector's options. */
bool assay_query_define(const Query *query, const SourceTable *table, json_object *options, Buffer *out,
                        Error *error);
