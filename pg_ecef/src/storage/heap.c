/* Reads heap pages directly: visibility once for a page, and only the wanted columns of each tuple. */
#include "storage/reader.h"

#include "access/heapam.h"
#include "access/htup_details.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"

/* The rules are those of a sequential scan. The tuples stay in place for as long as the page is pinned. */
static int find_visible(EcefReader *reader, Buffer buffer, HeapTupleData *tuples)
{
    Page page = BufferGetPage(buffer);
    BlockNumber block = BufferGetBlockNumber(buffer);
    int count = 0;

    LockBuffer(buffer, BUFFER_LOCK_SHARE);
#if PG_VERSION_NUM < 170000
    TestForOldSnapshot(reader->snapshot, reader->storage, page);
#endif
    bool all_visible = PageIsAllVisible(page) && !reader->snapshot->takenDuringRecovery;
    OffsetNumber last = PageGetMaxOffsetNumber(page);

    for (OffsetNumber offset = FirstOffsetNumber; offset <= last; offset++) {
        ItemId item = PageGetItemId(page, offset);
        HeapTuple tuple = &tuples[count];

        if (!ItemIdIsNormal(item))
            continue;
        tuple->t_data = (HeapTupleHeader)PageGetItem(page, item);
        tuple->t_len = ItemIdGetLength(item);
        tuple->t_tableOid = RelationGetRelid(reader->storage);
        ItemPointerSet(&tuple->t_self, block, offset);
        __builtin_prefetch((char *)tuple->t_data + SizeofHeapTupleHeader);
        count += all_visible || HeapTupleSatisfiesVisibility(tuple, reader->snapshot, buffer);
    }
    LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
    return count;
}

BlockNumber ecef_blocks_in_use(Relation storage)
{
    BlockNumber count = RelationGetNumberOfBlocks(storage);

    for (bool blank = true; blank && count > 0; count -= blank) {
        CHECK_FOR_INTERRUPTS();
        Buffer buffer = ReadBuffer(storage, count - 1);

        LockBuffer(buffer, BUFFER_LOCK_SHARE);
        blank = PageIsNew(BufferGetPage(buffer));
        UnlockReleaseBuffer(buffer);
    }
    return count;
}

const char *ecef_read_pages(EcefReader *reader, BlockNumber first, BlockNumber count, EcefPageVisitor visit)
{
    HeapTupleData tuples[MaxHeapTuplesPerPage + 1];
    MemoryContext caller = MemoryContextSwitchTo(reader->scratch);
    const char *problem = NULL;

    for (BlockNumber block = first; block < first + count && !problem; block++) {
        CHECK_FOR_INTERRUPTS();
        Buffer buffer =
            ReadBufferExtended(reader->storage, MAIN_FORKNUM, block, RBM_NORMAL, reader->strategy);
        int visible = find_visible(reader, buffer, tuples);

        if (reader->storage->pgstat_info)
            reader->storage->pgstat_info
                ->
#if PG_VERSION_NUM >= 160000
                counts.tuples_returned
#else
                t_counts.t_tuples_returned
#endif
                += visible;
        problem = visit(reader, tuples, visible);
        ReleaseBuffer(buffer);
        MemoryContextReset(reader->scratch);
    }
    MemoryContextSwitchTo(caller);
    return problem;
}

/*
 * Takes one attribute from every tuple, and moves each tuple's offset past it. Going attribute by attribute
 * keeps the branches on its length and alignment predictable.
 */
static pg_attribute_always_inline void take_attribute(const HeapTupleData *tuples, int count, int index,
                                                      bool by_value, int length, char alignment,
                                                      NullableDatum missing, uint32 *offsets, Datum *values,
                                                      bool *nulls)
{
    for (int i = 0; i < count; i++) {
        HeapTupleHeader header = tuples[i].t_data;
        const char *data = (const char *)header + header->t_hoff;

        if (unlikely(index >= HeapTupleHeaderGetNatts(header))) {
            values[i] = missing.value;
            nulls[i] = missing.isnull;
        } else if (unlikely((header->t_infomask & HEAP_HASNULL) && att_isnull(index, header->t_bits))) {
            values[i] = 0;
            nulls[i] = true;
        } else {
            uint32 offset = att_align_pointer(offsets[i], alignment, length, data + offsets[i]);
            values[i] = fetch_att(data + offset, by_value, length);
            nulls[i] = false;
            offsets[i] = att_addlength_pointer(offset, length, data + offset);
        }
    }
}

static void take_column(TupleDesc description, const HeapTupleData *tuples, int count, int index,
                        uint32 *offsets, Datum *values, bool *nulls)
{
    Form_pg_attribute attribute = TupleDescAttr(description, index);
    int length = attribute->attlen;
    char alignment = attribute->attalign;
    NullableDatum missing;

    missing.value = getmissingattr(description, index + 1, &missing.isnull);
    if (length == 8 && attribute->attbyval && alignment == TYPALIGN_DOUBLE)
        take_attribute(tuples, count, index, true, 8, TYPALIGN_DOUBLE, missing, offsets, values, nulls);
    else if (length == 4 && attribute->attbyval && alignment == TYPALIGN_INT)
        take_attribute(tuples, count, index, true, 4, TYPALIGN_INT, missing, offsets, values, nulls);
    else if (length == -1)
        take_attribute(tuples, count, index, false, -1, alignment, missing, offsets, values, nulls);
    else
        take_attribute(tuples, count, index, attribute->attbyval, length, alignment, missing, offsets, values,
                       nulls);
}

const char *ecef_read_heap_page(EcefReader *reader, HeapTupleData *tuples, int count)
{
    uint32 offsets[MaxHeapTuplesPerPage] = {0};
    Datum values[MaxHeapTuplesPerPage];
    bool nulls[MaxHeapTuplesPerPage];
    int remaining = reader->column_count;

    for (int index = 0; remaining > 0; index++) {
        take_column(RelationGetDescr(reader->storage), tuples, count, index, offsets, values, nulls);
        for (int c = 0; c < reader->column_count; c++) {
            if (reader->columns[c].attnum != index + 1)
                continue;
            remaining--;
            if (!ecef_builder_append(reader->columns[c].builder, values, nulls, count))
                return ECEF_VALUES_TOO_LARGE;
        }
    }
    return NULL;
}
