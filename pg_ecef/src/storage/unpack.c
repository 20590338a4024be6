/*
 * Fetches values from a TOAST table. Batches are stored in turn, so one stretch of its index serves dozens of
 * them. What is out of the ordinary goes to PostgreSQL's own functions.
 */
#include "storage/unpack.h"

#include "access/detoast.h"
#include "access/genam.h"
#include "access/heaptoast.h"
#include "access/relscan.h"
#include "access/table.h"
#include "access/toast_internals.h"
#include "fmgr.h"
#include "storage/bufmgr.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"

#include "storage/pglz.h"

#define WINDOW 256

/* The columns of one batch may be read in another order than they were stored in. */
#define EARLIER_VALUES 8

/* A TOAST table's columns. Its index has the first two. */
enum {
    CHUNK_ID = 1,
    CHUNK_SEQ,
    CHUNK_DATA
};

typedef struct Entry {
    Oid id;
    ItemPointerData place;
} Entry;

typedef struct EcefToast {
    Relation table, *indexes;
    int index_count;
    SnapshotData snapshot;
    ScanKeyData key;
    IndexScanDesc scan;
    Buffer buffer;
    Entry window[WINDOW]; /* consecutive in the index */
    int count;
} EcefToast;

static EcefToast *open_toast(Oid relation)
{
    EcefToast *toast = palloc0(sizeof *toast);

    toast->table = table_open(relation, AccessShareLock);
    int valid = toast_open_indexes(toast->table, AccessShareLock, &toast->indexes, &toast->index_count);
    init_toast_snapshot(&toast->snapshot);
    ScanKeyInit(&toast->key, CHUNK_ID, BTGreaterEqualStrategyNumber, F_OIDGE, 0);
    toast->scan = index_beginscan(toast->table, toast->indexes[valid], &toast->snapshot, 1, 0);
    toast->scan->xs_want_itup = true;
    return toast;
}

void ecef_unpacker_close(EcefUnpacker *unpacker)
{
    EcefToast *toast = unpacker->toast;

    if (!toast)
        return;
    if (BufferIsValid(toast->buffer))
        ReleaseBuffer(toast->buffer);
    index_endscan(toast->scan);
    toast_close_indexes(toast->indexes, toast->index_count, AccessShareLock);
    table_close(toast->table, AccessShareLock);
    unpacker->toast = NULL;
}

static void move_window(EcefToast *toast, Oid id)
{
    ItemPointer place;
    bool is_null;

    toast->key.sk_argument = ObjectIdGetDatum(id - Min(id, EARLIER_VALUES));
    index_rescan(toast->scan, &toast->key, 1, NULL, 0);
    for (toast->count = 0;
         toast->count < WINDOW && (place = index_getnext_tid(toast->scan, ForwardScanDirection));)
        toast->window[toast->count++] =
            (Entry){DatumGetObjectId(
                        index_getattr(toast->scan->xs_itup, CHUNK_ID, toast->scan->xs_itupdesc, &is_null)),
                    *place};
}

/* The first of a value's entries, if the window has them all; or NULL. */
static const Entry *find_entries(const EcefToast *toast, Oid id, int chunks)
{
    int first = 0;

    for (int count = toast->count; count > 0; count /= 2)
        first += toast->window[first + count / 2].id < id ? count - count / 2 : 0;
    return first + chunks <= toast->count && toast->window[first].id == id &&
                   toast->window[first + chunks - 1].id == id
               ? &toast->window[first]
               : NULL;
}

/* The chunks of a visible row are never updated or removed, and a pin keeps them in place. */
static HeapTupleHeader pin_chunk(EcefToast *toast, const ItemPointerData *place)
{
    OffsetNumber offset = place->ip_posid;

    toast->buffer =
        ReleaseAndReadBuffer(toast->buffer, toast->table, BlockIdGetBlockNumber(&place->ip_blkid));
    LockBuffer(toast->buffer, BUFFER_LOCK_SHARE);

    Page page = BufferGetPage(toast->buffer);
    ItemId item = offset <= PageGetMaxOffsetNumber(page) ? PageGetItemId(page, offset) : NULL;
    HeapTupleHeader chunk = item && ItemIdIsNormal(item) ? (HeapTupleHeader)PageGetItem(page, item) : NULL;

    LockBuffer(toast->buffer, BUFFER_LOCK_UNLOCK);
    for (size_t line = 0; chunk && line < ItemIdGetLength(item); line += 64)
        __builtin_prefetch((char *)chunk + line);
    return chunk;
}

static bool read_chunks(EcefToast *toast, Oid id, char *to, size_t left)
{
    int chunks = (int)((left + TOAST_MAX_CHUNK_SIZE - 1) / TOAST_MAX_CHUNK_SIZE);
    const Entry *entries = chunks > 0 ? find_entries(toast, id, chunks) : NULL;

    if (!entries && chunks > 0) {
        move_window(toast, id);
        entries = find_entries(toast, id, chunks);
    }
    for (int number = 0; entries && number < chunks; number++) {
        HeapTupleData chunk = {.t_data = pin_chunk(toast, &entries[number].place)};
        size_t size = Min(left, TOAST_MAX_CHUNK_SIZE);
        Datum values[CHUNK_DATA];
        bool nulls[CHUNK_DATA];

        if (!chunk.t_data)
            return false;
        heap_deform_tuple(&chunk, RelationGetDescr(toast->table), values, nulls);

        const char *data = DatumGetPointer(values[CHUNK_DATA - 1]);
        if (DatumGetObjectId(values[CHUNK_ID - 1]) != id || DatumGetInt32(values[CHUNK_SEQ - 1]) != number ||
            nulls[CHUNK_DATA - 1] || VARATT_IS_EXTERNAL(data) || VARATT_IS_COMPRESSED(data) ||
            VARSIZE_ANY_EXHDR(data) != size)
            return false;
        to = (char *)memcpy(to, VARDATA_ANY(data), size) + size;
        left -= size;
    }
    return left == 0;
}

/* The value as it was stored, with room after it for the decoder; or NULL. */
static struct varlena *fetch(EcefUnpacker *unpacker, const struct varlena *stored)
{
    struct varatt_external pointer;

    if (VARATT_IS_COMPRESSED(stored))
        return memcpy(palloc(VARSIZE(stored) + ECEF_PGLZ_MARGIN), stored, VARSIZE(stored));
    if (!VARATT_IS_EXTERNAL_ONDISK(stored))
        return NULL;
    VARATT_EXTERNAL_GET_POINTER(pointer, stored);

    MemoryContext caller = MemoryContextSwitchTo(unpacker->memory);
    size_t size = VARATT_EXTERNAL_GET_EXTSIZE(pointer);
    struct varlena *value = MemoryContextAlloc(caller, VARHDRSZ + size + ECEF_PGLZ_MARGIN);

    if (!unpacker->toast)
        unpacker->toast = open_toast(pointer.va_toastrelid);
    bool found = RelationGetRelid(unpacker->toast->table) == pointer.va_toastrelid &&
                 read_chunks(unpacker->toast, pointer.va_valueid, VARDATA(value), size);
    MemoryContextSwitchTo(caller);
    if (VARATT_EXTERNAL_IS_COMPRESSED(pointer))
        SET_VARSIZE_COMPRESSED(value, VARHDRSZ + size);
    else
        SET_VARSIZE(value, VARHDRSZ + size);
    return found ? value : NULL;
}

const struct varlena *ecef_unpack(EcefUnpacker *unpacker, Datum stored)
{
    struct varlena *value = fetch(unpacker, (struct varlena *)DatumGetPointer(stored)), *full = NULL;

    if (value && VARATT_IS_COMPRESSED(value) && TOAST_COMPRESS_METHOD(value) == TOAST_PGLZ_COMPRESSION_ID)
        full = ecef_pglz_decompress(value);
    if (!full)
        full = pg_detoast_datum(value ? value : (struct varlena *)DatumGetPointer(stored));
    return (uintptr_t)full % MAXIMUM_ALIGNOF == 0 ? full : pg_detoast_datum_copy(full);
}
