/* Loads segments. Between two of them, and after one is loaded, no relation is open. */
#include "storage/scan.h"

#include "access/table.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "settings.h"
#include "storage/exclusion.h"

/* A block takes as long to read as an index takes for this many rows, with their filters. */
#define INDEXED_ROWS_PER_BLOCK 8

#if PG_VERSION_NUM >= 160000
#define TABLESPACE_OF(relation) ((relation)->rd_locator.spcOid)
#define FILENODE_OF(relation) ((relation)->rd_locator.relNumber)
#else
#define TABLESPACE_OF(relation) ((relation)->rd_node.spcNode)
#define FILENODE_OF(relation) ((relation)->rd_node.relNode)
#endif

void ecef_scan_begin(EcefScan *scan)
{
    EcefReader *reader = &scan->reader;
    ListCell *cell;

    scan->segment_memory =
        AllocSetContextCreate(CurrentMemoryContext, "pg_ecef segment", ALLOCSET_DEFAULT_SIZES);
    scan->ring = GetAccessStrategy(BAS_BULKREAD);
    reader->scratch = AllocSetContextCreate(CurrentMemoryContext, "pg_ecef page", 64 * 1024, 64 * 1024,
                                            ALLOCSET_DEFAULT_MAXSIZE);
    reader->snapshot = scan->snapshot;
    reader->unpacker.memory = scan->segment_memory;
    foreach (cell, scan->query->inputs) {
        const Var *input = lfirst(cell);
        if (input->varno - 1 != scan->side)
            continue;
        scan->inputs[reader->column_count] = foreach_current_index(cell);
        ecef_builder_init(&reader->columns[reader->column_count++].builder,
                          ecef_type_of(input->vartype, input->vartypmod));
    }
}

static EcefColumn *column_at(EcefScan *scan, int position)
{
    return &scan->columns[scan->inputs[position]];
}

static void release_columns(EcefScan *scan)
{
    for (int c = 0; c < scan->reader.column_count; c++) {
        EcefColumn *column = column_at(scan, c);
        if (column->entry)
            ecef_pins_release(scan->pins, column->entry);
        *column = (EcefColumn){0};
        scan->reader.columns[c].wanted = true;
    }
}

static void open_segment(EcefScan *scan, const EcefSegment *segment)
{
    EcefReader *reader = &scan->reader;
    List *leaf = list_nth(scan->query->leaves[scan->side], segment->extent->leaf);

    reader->table = table_open(linitial_oid(leaf), AccessShareLock);
    reader->storage = table_open(lsecond_oid(leaf), AccessShareLock);
    reader->first = segment->first;
    reader->blocks = segment->blocks;
    reader->strategy = segment->extent->blocks > (BlockNumber)NBuffers / 4 ? scan->ring : NULL;
    reader->choice = (EcefChoice){0};
    for (int c = 0; c < reader->column_count; c++) {
        EcefReadColumn *column = &reader->columns[c];
        const char *name = strVal(list_nth(scan->query->input_names, scan->inputs[c]));

        column->attnum = get_attnum(RelationGetRelid(reader->table), name);
        column->stored_attnum = get_attnum(RelationGetRelid(reader->storage), name);
        if (column->attnum <= 0 || column->stored_attnum <= 0)
            scan->problem = "a chunk lacks a column";
    }
    scan->cacheable = scan->pins && ecef_settings.cache && segment->extent->stamps_hold;
    if (scan->cacheable)
        ecef_stamping_begin(&scan->stamping, reader->storage, reader->first, reader->blocks);
}

static EcefCacheKey cache_key(const EcefScan *scan, int position)
{
    const EcefReader *reader = &scan->reader;
    const EcefReadColumn *column = &reader->columns[position];

    return (EcefCacheKey){
        .choice = reader->choice.hash,
        .database = MyDatabaseId,
        .tablespace = TABLESPACE_OF(reader->storage),
        .filenode = FILENODE_OF(reader->storage),
        .first_block = reader->first,
        .attnum = column->stored_attnum,
        .type = TupleDescAttr(RelationGetDescr(reader->table), column->attnum - 1)->atttypid,
    };
}

/* Takes as much of a stamp as the cached columns need. Returns whether there are any. */
static bool stamp_for_cache(EcefScan *scan)
{
    bool any = false, map_moved = false;

    for (int c = 0; c < scan->reader.column_count; c++) {
        EcefCacheKey key = cache_key(scan, c);
        XLogRecPtr map_lsn = scan->stamping.stamp.map_lsn;

        any |= ecef_cache_peek(&key, &map_lsn);
        map_moved |= map_lsn != scan->stamping.stamp.map_lsn;
    }
    ecef_stamping_restart(&scan->stamping, map_moved);
    if (any)
        ecef_read_pages(&scan->reader, &scan->stamping, NULL);
    return any && !scan->stamping.spoiled;
}

/* Returns whether it found all columns. The others are still wanted, and will have their rows in the same
 * order. */
static bool find_cached(EcefScan *scan)
{
    bool complete = true;

    if (!scan->cacheable || !stamp_for_cache(scan))
        return false;
    for (int c = 0; c < scan->reader.column_count; c++) {
        EcefCacheKey key = cache_key(scan, c);
        EcefEntry *entry = ecef_cache_find(scan->pins, &key, scan->stamping.stamp);

        if (entry) {
            ecef_column_open(column_at(scan, c), ecef_entry_data(entry));
            column_at(scan, c)->entry = entry;
        }
        scan->reader.columns[c].wanted = !entry;
        complete &= entry != NULL;
    }
    scan->cache_hits += complete;
    return complete;
}

static void store(EcefScan *scan, int position)
{
    EcefColumn *column = column_at(scan, position);
    EcefCacheKey key = cache_key(scan, position);

    column->entry = ecef_cache_reserve(scan->pins, &key, ecef_column_layout(&column->shape).size);
    if (column->entry) {
        ecef_entry_map(column->entry);
        ecef_column_flatten(column, ecef_entry_data(column->entry));
        ecef_cache_publish(column->entry, scan->stamping.stamp, RelationGetRelid(scan->reader.table),
                           scan->reader.columns[position].attnum);
    }
}

static void read_wanted(EcefScan *scan)
{
    EcefReader *reader = &scan->reader;

    scan->cache_misses++;
    for (int c = 0; c < reader->column_count; c++) {
        ecef_builder_start(&reader->columns[c].builder, scan->segment_memory);
        reader->columns[c].builder.limit = scan->value_limit;
    }
    ecef_stamping_restart(&scan->stamping, true);
    scan->problem =
        ecef_read_pages(reader, scan->cacheable ? &scan->stamping : NULL,
                        reader->storage == reader->table ? ecef_read_heap_page : ecef_read_compressed_page);
    ecef_unpacker_close(&reader->unpacker);
    for (int c = 0; c < reader->column_count && !scan->problem; c++) {
        if (!reader->columns[c].wanted)
            continue;
        ecef_builder_finish(&reader->columns[c].builder, column_at(scan, c));
        if (scan->cacheable && !scan->stamping.spoiled)
            store(scan, c);
    }
}

/* Returns whether it chose a part. Half or more is read whole, which then serves any query from the cache. */
static bool choose_batches(EcefScan *scan, List *filters)
{
    EcefReader *reader = &scan->reader;
    EcefChoice *choice = &reader->choice;
    List *safe = NIL;
    ListCell *cell;

    foreach (cell, filters)
        if (scan->cannot_fail(lfirst(cell)))
            safe = lappend(safe, lfirst(cell));
    if (!safe)
        return false;
    choice->filter = ExecInitQual(safe, NULL);
    choice->context = CreateStandaloneExprContext();
    choice->context->ecxt_scantuple = MakeSingleTupleTableSlot(
        CreateTupleDescCopyConstr(RelationGetDescr(reader->storage)), &TTSOpsHeapTuple);
    if (ecef_read_pages(reader, NULL, ecef_choose_batches) || choice->rows >= choice->other_rows) {
        *choice = (EcefChoice){0};
        return false;
    }
    scan->skipped_rows += choice->other_rows;
    release_columns(scan);
    return true;
}

static void load_segment(EcefScan *scan, List *batch_filters)
{
    if (find_cached(scan))
        return;
    if (choose_batches(scan, batch_filters) && (scan->reader.choice.rows == 0 || find_cached(scan)))
        return;
    read_wanted(scan);
}

bool ecef_scan_next(EcefScan *scan)
{
    EcefSegment segment;

    CHECK_FOR_INTERRUPTS();
    release_columns(scan);
    MemoryContextReset(scan->segment_memory);
    scan->rows = 0;
    if (!ecef_segments_claim(scan->segments, &segment))
        return false;

    MemoryContext caller = MemoryContextSwitchTo(scan->segment_memory);
    scan->ends_relation = segment.first + segment.blocks == segment.extent->blocks;
    open_segment(scan, &segment);
    if (!scan->problem)
        load_segment(scan, list_nth(scan->query->batch_filters[scan->side], segment.extent->leaf));
    table_close(scan->reader.storage, NoLock);
    table_close(scan->reader.table, NoLock);
    for (int c = 0; c < scan->reader.column_count && !scan->problem; c++)
        ecef_column_adopt_texts(column_at(scan, c), scan->dictionary);
    MemoryContextSwitchTo(caller);
    scan->rows = column_at(scan, 0)->shape.rows;
    return !scan->problem;
}

bool ecef_scan_is_beaten_by_index(const EcefScan *scan)
{
    const EcefSegments *segments = scan->segments;
    double budget = 0;

    for (int i = 0; i < segments->extent_count; i++)
        budget += (double)segments->extents[i].blocks * INDEXED_ROWS_PER_BLOCK;
    for (int i = 0; i < segments->extent_count; i++) {
        List *leaf = list_nth(scan->query->leaves[scan->side], segments->extents[i].leaf);

        if (segments->extents[i].blocks > 0 &&
            (linitial_oid(leaf) != lsecond_oid(leaf) ||
             !ecef_table_has_few_matches(linitial_oid(leaf), scan->query, scan->side, scan->snapshot,
                                         &budget)))
            return false;
    }
    return budget > 0;
}
