/*
 * Reads TimescaleDB's compressed chunks. Each stored tuple is a batch of rows: their count, one value for
 * each segmenting column, and an encoded list for each other column.
 */
#include "storage/reader.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "storage/codecs.h"
#include "storage/unpack.h"

#define UNKNOWN_FORMAT "a compressed chunk has a format that pg_ecef does not know"

/* TimescaleDB's own decoder, where its version offers one to SQL. It takes the encodings of floats and such.
 */
static Oid find_general_decoder(void)
{
    List *name = list_make2(makeString("_timescaledb_functions"), makeString("compressed_data_to_array"));
    FuncCandidateList found = FuncnameGetCandidates(name, 2, NIL, false, false, false, true);

    return found && !found->next && ecef_function_symbol(found->oid, "timescaledb") ? found->oid : InvalidOid;
}

static bool decode_by_timescaledb(Datum compressed, Form_pg_attribute attribute, uint32 rows, Datum **values,
                                  bool **nulls)
{
    Oid decoder = find_general_decoder();
    FmgrInfo function;
    int count;

    if (!OidIsValid(decoder))
        return false;

    /* It learns the element type from its second argument's expression. */
    Const *typed = makeNullConst(attribute->atttypid, -1, InvalidOid);
    FuncExpr *call = makeFuncExpr(decoder, InvalidOid, list_make2(typed, typed), InvalidOid, InvalidOid,
                                  COERCE_EXPLICIT_CALL);
    fmgr_info(decoder, &function);
    fmgr_info_set_expr((Node *)call, &function);
    deconstruct_array(DatumGetArrayTypeP(FunctionCall2(&function, compressed, 0)), attribute->atttypid,
                      attribute->attlen, attribute->attbyval, attribute->attalign, values, nulls, &count);
    return (uint32)count == rows;
}

static const char *read_column(EcefReader *reader, const EcefReadColumn *column, HeapTuple batch, uint32 rows)
{
    TupleDesc table = RelationGetDescr(reader->table), storage = RelationGetDescr(reader->storage);
    Form_pg_attribute attribute = TupleDescAttr(table, column->attnum - 1);
    bool segmenting = TupleDescAttr(storage, column->stored_attnum - 1)->atttypid == attribute->atttypid;
    Datum *values = palloc(rows * sizeof *values);
    bool *nulls = palloc(rows * sizeof *nulls);
    bool is_null;
    Datum stored = heap_getattr(batch, column->stored_attnum, storage, &is_null);

    if (segmenting || is_null) {
        /* A batch has no list for a column that was added after it, so the column's default applies. */
        if (!segmenting)
            stored = getmissingattr(table, column->attnum, &is_null);
        for (uint32 row = 0; row < rows; row++)
            values[row] = stored;
        memset(nulls, is_null, rows);
    } else {
        const struct varlena *list = ecef_unpack(stored);

        if (!ecef_codec_decode(list, attribute, rows, values, nulls) &&
            !decode_by_timescaledb(PointerGetDatum(list), attribute, rows, &values, &nulls))
            return UNKNOWN_FORMAT;
    }
    return ecef_builder_append(column->builder, values, nulls, rows) ? NULL : ECEF_VALUES_TOO_LARGE;
}

const char *ecef_read_compressed_page(EcefReader *reader, HeapTupleData *tuples, int count)
{
    AttrNumber count_attnum = get_attnum(RelationGetRelid(reader->storage), "_ts_meta_count");

    if (count_attnum == InvalidAttrNumber)
        return UNKNOWN_FORMAT;
    for (int i = 0; i < count; i++) {
        bool is_null;
        int32 rows = DatumGetInt32(
            heap_getattr(&tuples[i], count_attnum, RelationGetDescr(reader->storage), &is_null));

        CHECK_FOR_INTERRUPTS();
        if (is_null || rows <= 0 || rows > PG_INT16_MAX)
            return UNKNOWN_FORMAT;
        for (int c = 0; c < reader->column_count; c++) {
            const char *problem = read_column(reader, &reader->columns[c], &tuples[i], rows);
            if (problem)
                return problem;
        }
        MemoryContextReset(reader->scratch);
    }
    return NULL;
}
