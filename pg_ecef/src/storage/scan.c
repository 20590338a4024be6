/*
 * Walks the relations of one side in segments: fixed ranges of blocks, of about 100,000 rows. A segment is
 * the unit of caching, so a write to a large table costs only the segments that it touches.
 */
#include "storage/scan.h"

#include "access/table.h"
#include "access/tableam.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "port/pg_bitutils.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "settings.h"

/* This size and the powers of two up to SEGMENTS_PER_MAP_PAGE divide a page of the visibility map. */
#define SEGMENTS_PER_MAP_PAGE 32
#define SEGMENT_BLOCKS (ECEF_BLOCKS_PER_MAP_PAGE / SEGMENTS_PER_MAP_PAGE)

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
    reader->scratch = AllocSetContextCreate(CurrentMemoryContext, "pg_ecef page", 64 * 1024, 64 * 1024,
                                            ALLOCSET_DEFAULT_MAXSIZE);
    reader->snapshot = scan->snapshot;
    foreach (cell, scan->query->inputs) {
        const Var *input = lfirst(cell);
        if (input->varno - 1 != scan->side)
            continue;

        EcefBuilder *builder = palloc(sizeof *builder);
        ecef_builder_init(builder, ecef_type_of(input->vartype, input->vartypmod));
        scan->inputs[reader->column_count] = foreach_current_index(cell);
        reader->columns[reader->column_count++].builder = builder;
    }
}

static EcefColumn *column_at(EcefScan *scan, int position)
{
    return &scan->columns[scan->inputs[position]];
}

static void release_segment(EcefScan *scan)
{
    for (int c = 0; c < scan->reader.column_count; c++) {
        EcefColumn *column = column_at(scan, c);
        if (column->entry)
            ecef_pins_release(scan->pins, column->entry);
        column->entry = NULL;
    }
    MemoryContextReset(scan->segment_memory);
    scan->rows = 0;
}

static void close_leaf(EcefScan *scan)
{
    EcefReader *reader = &scan->reader;

    if (!reader->table)
        return;
    table_close(reader->storage, NoLock);
    table_close(reader->table, NoLock);
    if (reader->strategy)
        FreeAccessStrategy(reader->strategy);
    reader->strategy = NULL;
    reader->table = reader->storage = NULL;
}

/* A compressed block stands for as many rows as the TOAST blocks that it points to. */
static BlockNumber compressed_segment_blocks(Relation storage, BlockNumber blocks)
{
    uint64 total = blocks;

    if (OidIsValid(storage->rd_rel->reltoastrelid)) {
        Relation toast = table_open(storage->rd_rel->reltoastrelid, AccessShareLock);
        total += RelationGetNumberOfBlocks(toast);
        table_close(toast, AccessShareLock);
    }

    uint32 wanted = Max(1, (uint64)SEGMENT_BLOCKS / 2 * blocks / Max(total, 1));
    return wanted > SEGMENT_BLOCKS / 4 ? SEGMENT_BLOCKS
                                       : Min(pg_prevpower2_32(wanted), SEGMENTS_PER_MAP_PAGE);
}

static bool find_columns(EcefScan *scan)
{
    EcefReader *reader = &scan->reader;

    for (int c = 0; c < reader->column_count; c++) {
        EcefReadColumn *column = &reader->columns[c];
        const char *name = strVal(list_nth(scan->query->input_names, scan->inputs[c]));

        column->attnum = get_attnum(RelationGetRelid(reader->table), name);
        column->stored_attnum = get_attnum(RelationGetRelid(reader->storage), name);
        if (column->attnum <= 0 || column->stored_attnum <= 0)
            return false;
    }
    return true;
}

/*
 * The default of an added column lives in the catalog, where no stamp sees it. If the ADD COLUMN rolls back,
 * the next one gets the same attribute number. It holds the strongest lock until it ends.
 */
static bool may_be_altered(const EcefReader *reader)
{
    return CheckRelationLockedByMe(reader->table, AccessExclusiveLock, false);
}

static void open_leaf(EcefScan *scan, List *leaf)
{
    EcefReader *reader = &scan->reader;
    const EcefQuery *query = scan->query;
    List *filters = ecef_query_is_join(query) ? query->side_filters[scan->side] : query->filters;

    reader->table = table_open(linitial_oid(leaf), AccessShareLock);
    reader->storage = table_open(lsecond_oid(leaf), AccessShareLock);
    scan->next_block = scan->block_count = 0;
    if (reader->storage->rd_tableam != GetHeapamTableAmRoutine() || !RelationIsScannable(reader->table) ||
        !find_columns(scan)) {
        scan->problem = "a relation is not an ordinary heap";
        return;
    }

    MemoryContext caller = MemoryContextSwitchTo(scan->segment_memory);
    bool excluded = ecef_table_is_excluded(reader->table, query, filters);
    MemoryContextSwitchTo(caller);
    if (excluded)
        return;

    pgstat_count_heap_scan(reader->storage);
    scan->block_count = ecef_blocks_in_use(reader->storage);
    scan->segment_blocks = reader->storage == reader->table
                               ? SEGMENT_BLOCKS
                               : compressed_segment_blocks(reader->storage, scan->block_count);
    if (scan->block_count > (BlockNumber)NBuffers / 4)
        reader->strategy = GetAccessStrategy(BAS_BULKREAD);
    scan->cacheable = scan->pins && ecef_settings.cache && !may_be_altered(reader);
}

static EcefCacheKey cache_key(const EcefScan *scan, int position)
{
    const EcefReader *reader = &scan->reader;
    const EcefReadColumn *column = &reader->columns[position];

    return (EcefCacheKey){
        .database = MyDatabaseId,
        .tablespace = TABLESPACE_OF(reader->storage),
        .filenode = FILENODE_OF(reader->storage),
        .first_block = scan->next_block,
        .attnum = column->stored_attnum,
        .type = TupleDescAttr(RelationGetDescr(reader->table), column->attnum - 1)->atttypid,
    };
}

static bool find_cached(EcefScan *scan, EcefStamp stamp)
{
    bool complete = true;

    for (int c = 0; c < scan->reader.column_count; c++) {
        EcefCacheKey key = cache_key(scan, c);
        EcefEntry *entry = ecef_cache_find(scan->pins, &key, stamp);

        if (entry) {
            ecef_column_open(column_at(scan, c), ecef_entry_data(entry));
            column_at(scan, c)->entry = entry;
        }
        complete &= entry != NULL;
    }
    if (!complete)
        release_segment(scan);
    return complete;
}

static void store(EcefScan *scan, EcefStamp stamp)
{
    for (int c = 0; c < scan->reader.column_count; c++) {
        EcefColumn *column = column_at(scan, c);
        EcefCacheKey key = cache_key(scan, c);

        column->entry = ecef_cache_reserve(scan->pins, &key, ecef_column_layout(&column->shape).size);
        if (column->entry) {
            ecef_column_flatten(column, ecef_entry_data(column->entry));
            ecef_cache_publish(column->entry, stamp, RelationGetRelid(scan->reader.table),
                               scan->reader.columns[c].attnum);
        }
    }
}

static void read_segment(EcefScan *scan, BlockNumber blocks)
{
    EcefReader *reader = &scan->reader;

    for (int c = 0; c < reader->column_count; c++)
        ecef_builder_start(reader->columns[c].builder, scan->segment_memory);
    scan->problem =
        ecef_read_pages(reader, scan->next_block, blocks,
                        reader->storage == reader->table ? ecef_read_heap_page : ecef_read_compressed_page);
    for (int c = 0; c < reader->column_count && !scan->problem; c++)
        ecef_builder_finish(reader->columns[c].builder, column_at(scan, c));
}

static void load_segment(EcefScan *scan, BlockNumber blocks)
{
    Relation storage = scan->reader.storage;
    EcefStamp stamp = {0};

    if (scan->cacheable) {
        stamp = ecef_stamp_take(storage, scan->next_block, blocks);
        if (find_cached(scan, stamp)) {
            scan->cache_hits++;
            return;
        }
    }
    scan->cache_misses++;
    read_segment(scan, blocks);
    if (scan->cacheable && !scan->problem &&
        ecef_stamp_proves(stamp, ecef_stamp_take(storage, scan->next_block, blocks)))
        store(scan, stamp);
}

bool ecef_scan_next(EcefScan *scan)
{
    List *leaves = scan->query->leaves[scan->side];

    do {
        CHECK_FOR_INTERRUPTS();
        release_segment(scan);
        if (scan->next_block >= scan->block_count) {
            close_leaf(scan);
            if (scan->next_leaf == list_length(leaves))
                return false;
            open_leaf(scan, list_nth(leaves, scan->next_leaf++));
            continue;
        }

        BlockNumber blocks = Min(scan->segment_blocks, scan->block_count - scan->next_block);
        load_segment(scan, blocks);
        scan->next_block += blocks;
        scan->rows = column_at(scan, 0)->shape.rows;
    } while (scan->rows == 0 && !scan->problem);
    if (scan->problem)
        return false;

    MemoryContext caller = MemoryContextSwitchTo(scan->segment_memory);
    for (int c = 0; c < scan->reader.column_count; c++)
        ecef_column_adopt_texts(column_at(scan, c), scan->dictionary);
    MemoryContextSwitchTo(caller);
    return true;
}

void ecef_scan_end(EcefScan *scan)
{
    release_segment(scan);
    close_leaf(scan);
}
