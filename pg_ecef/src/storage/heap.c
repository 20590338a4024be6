/* Reads heap pages directly: visibility once for a page, and only the wanted columns of each tuple. */
#include "storage/reader.h"

#include "access/heapam.h"
#include "access/htup_details.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "utils/memutils.h"

/* The rules are those of a sequential scan. The tuples stay in place for as long as the page is pinned. */
static int find_visible(EcefReader *reader, Buffer buffer, EcefStamping *stamping, HeapTupleData *tuples)
{
    Page page = BufferGetPage(buffer);
    BlockNumber block = BufferGetBlockNumber(buffer);
    int count = 0;

    LockBuffer(buffer, BUFFER_LOCK_SHARE);
#if PG_VERSION_NUM < 170000
    TestForOldSnapshot(reader->snapshot, reader->storage, page);
#endif
    bool all_visible = PageIsAllVisible(page) && !reader->snapshot->takenDuringRecovery;
    bool tracked = !all_visible && CheckForSerializableConflictOutNeeded(reader->storage, reader->snapshot);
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

        bool visible = all_visible || HeapTupleSatisfiesVisibility(tuple, reader->snapshot, buffer);
        if (tracked)
            HeapCheckForSerializableConflictOut(visible, reader->storage, tuple, buffer, reader->snapshot);
        count += visible;
    }
    if (stamping)
        ecef_stamping_add(stamping, buffer, tuples, count);
    LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
    return count;
}

static void count_returned(Relation storage, int tuples)
{
    if (storage->pgstat_info)
#if PG_VERSION_NUM >= 160000
        storage->pgstat_info->counts.tuples_returned += tuples;
#else
        storage->pgstat_info->t_counts.t_tuples_returned += tuples;
#endif
}

const char *ecef_read_pages(EcefReader *reader, EcefStamping *stamping, EcefPageVisitor visit)
{
    HeapTupleData tuples[MaxHeapTuplesPerPage + 1];
    MemoryContext caller = MemoryContextSwitchTo(reader->scratch);
    const char *problem = NULL;

    for (BlockNumber block = reader->first; block < reader->first + reader->blocks && !problem; block++) {
        if (!visit && !ecef_stamping_needs(stamping, block))
            continue;
        CHECK_FOR_INTERRUPTS();
        Buffer buffer =
            ReadBufferExtended(reader->storage, MAIN_FORKNUM, block, RBM_NORMAL, reader->strategy);
        int visible = find_visible(reader, buffer, stamping, tuples);

        if (visit) {
            count_returned(reader->storage, visible);
            problem = visit(reader, tuples, visible);
        }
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
    int last = 0;

    for (int c = 0; c < reader->column_count; c++)
        last = reader->columns[c].wanted ? Max(last, reader->columns[c].attnum) : last;
    for (int attnum = 1; attnum <= last; attnum++) {
        take_column(RelationGetDescr(reader->storage), tuples, count, attnum - 1, offsets, values, nulls);
        for (EcefReadColumn *column = reader->columns; column < reader->columns + reader->column_count;
             column++) {
            if (!column->wanted || column->attnum != attnum)
                continue;
            ecef_builder_append(&column->builder, values, nulls, count);
            if (column->builder.overflowed)
                return ECEF_VALUES_TOO_LARGE;
        }
    }
    return NULL;
}
