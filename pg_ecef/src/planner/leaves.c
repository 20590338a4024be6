/*
 * Reads PostgreSQL's own paths. They already say which chunks and partitions survive pruning, which chunks
 * are compressed and where their batches are, so pg_ecef needs nothing from TimescaleDB's catalog.
 */
#include "planner/planner.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_extension.h"
#include "nodes/extensible.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"

#define ROWS_PER_BATCH 1000

/* The releases of TimescaleDB 2 whose compressed chunks and paths have been checked. */
#define FIRST_MINOR_VERSION 18
#define LAST_MINOR_VERSION 28

/* These have an encoding of UUIDs, and no decoder for it that can be called from outside. */
#define FIRST_WITH_UUIDS 22
#define FIRST_WITH_DECODER 25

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

static bool is_heap(Oid relation)
{
    Relation table = table_open(relation, AccessShareLock);
    bool heap = table->rd_tableam == GetHeapamTableAmRoutine() && RelationIsScannable(table);

    table_close(table, NoLock);
    return heap;
}

bool ecef_leaves_are_readable(List *leaves, bool has_uuid)
{
    bool compressed = false, is_null;
    ScanKeyData name;
    ListCell *cell;

    foreach (cell, leaves) {
        if (!is_heap(lsecond_oid(lfirst(cell))))
            return false;
        compressed |= linitial_oid(lfirst(cell)) != lsecond_oid(lfirst(cell));
    }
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
    return minor >= FIRST_MINOR_VERSION && minor <= LAST_MINOR_VERSION &&
           !(has_uuid && minor >= FIRST_WITH_UUIDS && minor < FIRST_WITH_DECODER);
}

List *ecef_path_sources(Path *path)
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
        if (is_custom(path, "ChunkAppend") || is_custom(path, "ConstraintAwareAppend"))
            return ((CustomPath *)path)->custom_paths;
        return ecef_path_time(path) >= 0 ? list_truncate(list_copy(((CustomPath *)path)->custom_paths), 1)
                                         : NIL;
    }
}

static bool is_heap_scan(const Path *path)
{
    return path->pathtype == T_SeqScan || path->pathtype == T_IndexScan ||
           path->pathtype == T_IndexOnlyScan || path->pathtype == T_BitmapHeapScan;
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

double ecef_path_rows_decompressed(PlannerInfo *root, const Path *path)
{
    return batches_of(path) ? rows_stored(path) * share_of_batches(root, batches_of(path)) : -1;
}

static List *filters_of_batches(const Path *batches)
{
    List *filters = NIL;
    ListCell *cell;

    foreach (cell, batches ? extract_actual_clauses(batches->parent->baserestrictinfo, false) : NIL)
        if (!contain_subplans(lfirst(cell)) && !contain_volatile_functions(lfirst(cell)))
            filters = lappend(filters, copyObjectImpl(lfirst(cell)));
    fix_opfuncids((Node *)filters);
    return filters;
}

static void add_leaf(EcefLeaves *found, Oid table, Oid storage, List *batch_filters)
{
    found->leaves = lappend(found->leaves, list_make2_oid(table, storage));
    found->batch_filters = lappend(found->batch_filters, batch_filters);
}

/*
 * TimescaleDB leaves out the heap of a chunk that is wholly compressed now. A snapshot from before its
 * recompression still sees rows there, so every chunk's heap is a leaf.
 */
bool ecef_leaves_find(PlannerInfo *root, Path *path, EcefLeaves *found)
{
    Path *batches = batches_of(path);
    ListCell *cell;

    if (batches || is_heap_scan(path)) {
        Oid table = planner_rt_fetch(path->parent->relid, root)->relid;

        if (batches)
            add_leaf(found, table, planner_rt_fetch(batches->parent->relid, root)->relid,
                     filters_of_batches(batches));
        if (!bms_is_member((int)path->parent->relid, found->tables))
            add_leaf(found, table, table, NIL);
        found->tables = bms_add_member(found->tables, (int)path->parent->relid);

        double decompressed = batches ? ecef_path_rows_decompressed(root, path) : 0;
        found->batch_rows += decompressed;
        *(batches ? &found->skipped_rows : &found->heap_rows) += rows_stored(path) - decompressed;
        return true;
    }

    List *sources = ecef_path_sources(path);
    foreach (cell, sources)
        if (!ecef_leaves_find(root, lfirst(cell), found))
            return false;
    return sources != NIL;
}

bool ecef_path_uses_index(Path *path)
{
    ListCell *cell;

    if (IsA(path, BitmapHeapPath) || (IsA(path, IndexPath) && ((IndexPath *)path)->indexclauses))
        return true;
    foreach (cell, ecef_path_sources(path))
        if (ecef_path_uses_index(lfirst(cell)))
            return true;
    return false;
}
