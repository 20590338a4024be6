/* Offers the batch executor to PostgreSQL's planner. Times here are estimates in nanoseconds. */
#pragma once

#include "postgres.h"

#include "nodes/extensible.h"
#include "nodes/pathnodes.h"

#include "compiler/code.h"
#include "query.h"

void ecef_planner_install(void);

/* leaves.c */

/* The relations that PostgreSQL's own path for a table would scan. */
typedef struct EcefLeaves {
    List *leaves, *batch_filters; /* as in EcefQuery */
    Relids tables;
    double heap_rows;
    double batch_rows,
        skipped_rows; /* of the compressed batches that pass their filters, and of the others */
} EcefLeaves;

bool ecef_leaves_find(PlannerInfo *root, Path *path, EcefLeaves *found);

/* False for another access method, or for compressed chunks of a version of TimescaleDB that it does not
 * know. */
bool ecef_leaves_are_readable(List *leaves, bool has_uuid);

/* The paths whose rows this one passes on unchanged, or NIL. */
List *ecef_path_sources(Path *path);

/* How many rows a path decompresses, or -1 if it is of another kind. */
double ecef_path_rows_decompressed(PlannerInfo *root, const Path *path);

bool ecef_path_uses_index(Path *path);

/* readings.c */

typedef enum EcefReadingKind {
    ECEF_READING_TABLE,
    ECEF_READING_PLAN,     /* PostgreSQL's plan for the relation gives its rows */
    ECEF_READING_FUNCTION, /* a scalar one in FROM, whose call takes the place of its column */
    ECEF_READING_JOIN
} EcefReadingKind;

/* How a node would come by a relation's rows. */
typedef struct EcefReading {
    RelOptInfo *rel;
    EcefReadingKind kind;
    List *restrictions; /* a relation's own, or those of a join */
    const char *problem;
    double time; /* with nothing done to the rows but joining them */
    double rows; /* that the steps take: those read from a table, or a join's pairs */

    EcefLeaves leaves; /* of a table */
    bool uses_index;   /* PostgreSQL's plan for it does */
    Path *path;        /* of a plan, unless that is a subquery's */

    struct EcefReading *streamed, *held;
    JoinType type;
} EcefReading;

/* Whether the query makes points, or reads a relation with points or three floats. No other is looked at. */
bool ecef_query_has_positions(PlannerInfo *root);

/* Whether one of its paths takes values from another relation. */
bool ecef_is_probed(const RelOptInfo *rel);

/* These note what the planner knows only at that moment. */
void ecef_readings_note_table(PlannerInfo *root, RelOptInfo *rel);
void ecef_readings_note_join(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
                             JoinType type, List *restrictions);

/* The fastest, or one with a problem. */
EcefReading *ecef_reading_of(PlannerInfo *root, RelOptInfo *rel);

/* For a table whose paths are still being added. `path` is one of PostgreSQL's. */
EcefReading *ecef_reading_of_table(PlannerInfo *root, RelOptInfo *rel, Path *path);

/* Those that read no column too. */
List *ecef_clauses_of(List *restrictions);

/* The call, if the relation is a scalar function; or NULL. */
Node *ecef_scalar_function(PlannerInfo *root, Index relation);

/* shape.c */

/* A query in the executor's terms, with what the plan node needs of the planner's. */
typedef struct EcefShape {
    EcefQuery *query;
    const EcefReading *reading;
    List *
        results; /* the columns, or keys and aggregates, that the node produces, as the planner writes them */
    List *quals; /* what PostgreSQL's evaluator then tests */
    List *order; /* for ECEF_PRIVATE_ORDER */
    List *plans; /* the EcefReadings that are sources of that kind */
    double kept; /* how many rows a ranking leaves, or 0 */
    double window_time, stock_window_time; /* for a subquery whose window it takes */
    const char *problem;
} EcefShape;

EcefShape ecef_shape_of_aggregation(PlannerInfo *root, const EcefReading *input, RelOptInfo *grouped,
                                    List *having);
EcefShape ecef_shape_of_selection(PlannerInfo *root, const EcefReading *reading);

/* ranking.c */

/* What lies above a relation needs only the first `limit` rows by `rank` among those with equal keys. */
typedef struct EcefWish {
    List *keys, *limit;
    Node *rank;
    bool descending;
} EcefWish;

/* The limit is NIL if all rows are needed. */
EcefWish ecef_wish_for(PlannerInfo *root, const RelOptInfo *rel);

/* Whether it is the built-in order of its type, or the reverse. */
bool ecef_sort_is_natural(const SortGroupClause *column, bool *descending);

/* estimates.c */

double ecef_time_to_evaluate(Node *expression);

/* For a table's or a join's path, in one process. */
double ecef_time_of_stock(PlannerInfo *root, Path *path);
double ecef_time_to_read(const RelOptInfo *table, const EcefLeaves *leaves);
double ecef_time_of_steps(const EcefProgram *program);

/* The same work with the parallel workers that would be worth starting. */
double ecef_time_in_parallel(double time);

/* choice.c: these return NULL once a path is offered, or why the part is left alone. */

const char *ecef_offer_selection(PlannerInfo *root, RelOptInfo *rel);
const char *ecef_offer_aggregation(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped, List *having);

/* path.c */

extern const CustomPathMethods ecef_path_methods;

/* The caller sets its costs. `stock` stays below it, to be run if the executor meets what it cannot do. */
Path *ecef_path_create(PlannerInfo *root, RelOptInfo *rel, Path *stock, const EcefShape *shape, double time,
                       bool with_workers);

/* The same scan, for a Gather that PostgreSQL adds. */
Path *ecef_path_create_partial(const Path *whole, int workers);

/* The time that it was created with, or -1 for another path. */
double ecef_path_time(const Path *path);

/* How many nodes this process has planned. */
uint64 ecef_nodes_planned(void);

/* reasons.c */

void ecef_reasons_install(void);

/* Notes the outcome for a part of a query. A path that is offered counts as lost until it becomes a plan. */
void ecef_reasons_note(PlannerInfo *root, const RelOptInfo *rel, const char *part, const char *problem);
void ecef_reasons_note_plan(PlannerInfo *root, const RelOptInfo *rel);

/* limit.c */

/* Whether a few rows may be enough, and some path gives them in the wanted order. */
bool ecef_limit_can_stop_scan(PlannerInfo *root, const RelOptInfo *rel);

/*
 * PostgreSQL's plan if that gives sorted groups and may stop early, or NULL. A later row or group that would
 * raise an error does no harm there. So the node must hand back to that plan, and sort its groups before it
 * computes with them: this sets the shape's order, and ecef_limit_pathkeys describes it.
 */
Path *ecef_limit_find_sorted_plan(PlannerInfo *root, RelOptInfo *grouped, Path *cheapest, EcefShape *shape);
List *ecef_limit_pathkeys(PlannerInfo *root);

/* harmless.c */

/* The numbers of the Params, in this query and those around it, whose subqueries cannot fail. */
List *ecef_harmless_subqueries(PlannerInfo *root);

/* Whether no row that the tables can hold makes one of these RestrictInfos fail. */
bool ecef_filters_are_harmless(List *restrictions);
