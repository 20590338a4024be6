/*
 * Reads PostgreSQL's own paths. They already say which chunks and partitions survive pruning, which chunks
 * are compressed and where their batches are, so pg_ecef needs nothing from TimescaleDB's catalog.
 */
#include "planner/planner.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_extension.h"
#include "nodes/extensible.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"

/* Starting a scan again, as for each probe of an index, takes as long as fetching about this many rows. */
#define ROWS_PER_RESCAN 20

#define ROWS_PER_BATCH 1000

/* The releases of TimescaleDB 2 whose compressed chunks and paths have been checked. */
#define FIRST_MINOR_VERSION 18
#define LAST_MINOR_VERSION 28

static bool is_custom(const Path *path, const char *name)
{
    return IsA(path, CustomPath) && strcmp(((const CustomPath *)path)->methods->CustomName, name) == 0;
}

/*
 * The scan of the stored batches, if the path decompresses a chunk. Up to 2.21, ColumnarScan names a scan of
 * the hypercore access method, which has no child.
 */
static Path *batches_of(const Path *path)
{
    bool decompresses = is_custom(path, "ColumnarScan") || is_custom(path, "DecompressChunk");
    List *children = decompresses ? ((const CustomPath *)path)->custom_paths : NIL;

    return list_length(children) == 1 ? linitial(children) : NULL;
}

/* Older versions leave a compressed chunk with the count of its empty heap. */
static double rows_stored(const Path *path)
{
    const Path *batches = batches_of(path);

    return batches && path->parent->tuples < batches->parent->tuples
               ? batches->parent->tuples * ROWS_PER_BATCH
               : path->parent->tuples;
}

bool ecef_leaves_are_readable(List *leaves)
{
    bool compressed = false, is_null;
    ScanKeyData name;
    ListCell *cell;

    foreach (cell, leaves)
        compressed |= linitial_oid(lfirst(cell)) != lsecond_oid(lfirst(cell));
    if (!compressed)
        return true;

    Relation extensions = table_open(ExtensionRelationId, AccessShareLock);
    ScanKeyInit(&name, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
                CStringGetDatum("timescaledb"));
    SysScanDesc scan = systable_beginscan(extensions, ExtensionNameIndexId, true, NULL, 1, &name);
    HeapTuple row = systable_getnext(scan);
    const char *version = row ? TextDatumGetCString(heap_getattr(row, Anum_pg_extension_extversion,
                                                                 RelationGetDescr(extensions), &is_null))
                              : "";
    long minor = strncmp(version, "2.", 2) == 0 ? strtol(version + 2, NULL, 10) : 0;

    systable_endscan(scan);
    table_close(extensions, AccessShareLock);
    return minor >= FIRST_MINOR_VERSION && minor <= LAST_MINOR_VERSION;
}

/* The paths whose rows this one passes on unchanged, or NIL. */
static List *sources_of(Path *path)
{
    switch (nodeTag(path)) {
    case T_AppendPath:
        return ((AppendPath *)path)->subpaths;
    case T_MergeAppendPath:
        return ((MergeAppendPath *)path)->subpaths;
    case T_ProjectionPath:
        return list_make1(((ProjectionPath *)path)->subpath);
    case T_SortPath:
    case T_IncrementalSortPath:
        return list_make1(((SortPath *)path)->subpath);
    case T_GatherPath:
        return list_make1(((GatherPath *)path)->subpath);
    case T_GatherMergePath:
        return list_make1(((GatherMergePath *)path)->subpath);
    case T_MaterialPath:
        return list_make1(((MaterialPath *)path)->subpath);
    case T_MemoizePath:
        return list_make1(((MemoizePath *)path)->subpath);
    default:
        if (is_custom(path, "ChunkAppend") || is_custom(path, "ConstraintAwareAppend") ||
            is_custom(path, ecef_path_methods.CustomName))
            return ((CustomPath *)path)->custom_paths;
        return NIL;
    }
}

static bool is_heap_scan(const Path *path)
{
    return path->pathtype == T_SeqScan || path->pathtype == T_IndexScan ||
           path->pathtype == T_IndexOnlyScan || path->pathtype == T_BitmapHeapScan;
}

bool ecef_leaves_find(PlannerInfo *root, Path *path, List **leaves, double *rows)
{
    Path *batches = batches_of(path);
    ListCell *cell;

    if (batches || is_heap_scan(path)) {
        Oid table = planner_rt_fetch(path->parent->relid, root)->relid;
        Oid storage = batches ? planner_rt_fetch(batches->parent->relid, root)->relid : table;

        *leaves = lappend(*leaves, list_make2_oid(table, storage));
        *rows += rows_stored(path);
        return true;
    }

    List *sources = sources_of(path);
    foreach (cell, sources)
        if (!ecef_leaves_find(root, lfirst(cell), leaves, rows))
            return false;
    return sources != NIL;
}

/*
 * Filters on the segmenting columns and on each batch's range spare whole batches, as an index would.
 * TimescaleDB can take a range that touches every batch for one that touches none, so we ask the statistics.
 */
static double share_of_batches(PlannerInfo *root, const Path *batches)
{
    List *filters = extract_actual_clauses(batches->parent->baserestrictinfo, false);

    if (batches->param_info)
        return Min(1, batches->rows / Max(1, batches->parent->tuples));

    /* TimescaleDB has taken the batches off the planner's list, where the estimate looks for them. */
    RelOptInfo **place = &root->simple_rel_array[batches->parent->relid], *listed = *place;
    *place = batches->parent;
    double share = clauselist_selectivity(root, filters, 0, JOIN_INNER, NULL);
    *place = listed;
    return share;
}

/* The pairs that a hash join or a merge join forms before its other filters. */
static double pairs_formed(const JoinPath *join, List *equalities)
{
    double pairs = join->outerjoinpath->parent->rows * join->innerjoinpath->parent->rows;
    ListCell *cell;

    foreach (cell, equalities)
        if (lfirst_node(RestrictInfo, cell)->norm_selec >= 0)
            pairs *= lfirst_node(RestrictInfo, cell)->norm_selec;
    return pairs;
}

double ecef_path_rows_fetched(PlannerInfo *root, Path *path)
{
    double rows = 0;
    ListCell *cell;

    if (batches_of(path))
        return rows_stored(path) * share_of_batches(root, batches_of(path));
    if (IsA(path, IndexPath) || IsA(path, BitmapHeapPath)) {
        Cost cost;
        Selectivity share;
        cost_bitmap_tree_node(IsA(path, IndexPath) ? path : ((BitmapHeapPath *)path)->bitmapqual, &cost,
                              &share);
        return path->parent->tuples * share;
    }
    if (IsA(path, NestPath) || IsA(path, HashPath) || IsA(path, MergePath)) {
        const JoinPath *join = (JoinPath *)path;
        double outer = ecef_path_rows_fetched(root, join->outerjoinpath),
               inner = ecef_path_rows_fetched(root, join->innerjoinpath);

        if (IsA(path, NestPath))
            return outer + join->outerjoinpath->parent->rows * (inner + ROWS_PER_RESCAN);
        return outer + inner +
               pairs_formed(join, IsA(path, HashPath) ? ((HashPath *)path)->path_hashclauses
                                                      : ((MergePath *)path)->path_mergeclauses);
    }
    if (path->pathtype == T_SeqScan)
        return path->parent->tuples;

    List *sources = sources_of(path);
    foreach (cell, sources)
        rows += ecef_path_rows_fetched(root, lfirst(cell));
    return rows;
}
