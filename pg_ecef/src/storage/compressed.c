/*
 * Reads TimescaleDB's compressed chunks. Each stored tuple is a batch of rows: their count, one value for
 * each segmenting column, and an encoded list for each other column.
 */
#include "storage/reader.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "storage/codecs.h"

#define UNKNOWN_FORMAT "a compressed chunk has a format that pg_ecef does not know"

/* TimescaleDB's own decoder, where its version offers one to SQL. It takes the encoding of UUIDs. */
static Oid find_general_decoder(void)
{
    List *name = list_make2(makeString("_timescaledb_functions"), makeString("compressed_data_to_array"));
    FuncCandidateList found = FuncnameGetCandidates(name, 2, NIL, false, false, false, true);

    return found && !found->next && ecef_function_symbol(found->oid, "timescaledb") ? found->oid : InvalidOid;
}

static bool decode_by_timescaledb(Datum compressed, Form_pg_attribute attribute, uint32 rows,
                                  EcefBuilder *builder)
{
    Datum *values;
    bool *nulls;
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
                      attribute->attlen, attribute->attbyval, attribute->attalign, &values, &nulls, &count);
    ecef_builder_append(builder, values, nulls, count);
    return (uint32)count == rows;
}

static const char *read_column(EcefReader *reader, EcefReadColumn *column, HeapTuple batch, uint32 rows)
{
    TupleDesc table = RelationGetDescr(reader->table), storage = RelationGetDescr(reader->storage);
    Form_pg_attribute attribute = TupleDescAttr(table, column->attnum - 1);
    bool segmenting = TupleDescAttr(storage, column->stored_attnum - 1)->atttypid == attribute->atttypid;
    bool is_null;
    Datum stored = heap_getattr(batch, column->stored_attnum, storage, &is_null);

    if (segmenting || is_null) {
        /* A batch has no list for a column that was added after it, so the column's default applies. */
        if (!segmenting)
            stored = getmissingattr(table, column->attnum, &is_null);
        ecef_builder_repeat(&column->builder, stored, is_null, rows);
    } else {
        const struct varlena *list = ecef_unpack(&reader->unpacker, stored);

        if (!ecef_codec_decode(list, attribute, rows, &column->builder) &&
            !decode_by_timescaledb(PointerGetDatum(list), attribute, rows, &column->builder))
            return UNKNOWN_FORMAT;
    }
    return column->builder.overflowed ? ECEF_VALUES_TOO_LARGE : NULL;
}

static AttrNumber find_count(const EcefReader *reader)
{
    return get_attnum(RelationGetRelid(reader->storage), "_ts_meta_count");
}

/* 0 if the batch does not say. */
static uint32 rows_in(const EcefReader *reader, HeapTuple batch, AttrNumber attnum)
{
    bool is_null = true;
    Datum rows = attnum ? heap_getattr(batch, attnum, RelationGetDescr(reader->storage), &is_null) : 0;

    return is_null || DatumGetUInt32(rows) > PG_INT16_MAX ? 0 : DatumGetUInt32(rows);
}

static bool is_chosen(EcefChoice *choice, HeapTuple batch)
{
    if (!choice->filter)
        return true;
    ExecStoreHeapTuple(batch, choice->context->ecxt_scantuple, false);
    return ExecQualAndReset(choice->filter, choice->context);
}

const char *ecef_choose_batches(EcefReader *reader, HeapTupleData *tuples, int count)
{
    EcefChoice *choice = &reader->choice;
    AttrNumber count_attnum = find_count(reader);

    for (HeapTuple batch = tuples; batch < tuples + count; batch++) {
        uint32 rows = rows_in(reader, batch, count_attnum);
        bool chosen = is_chosen(choice, batch);

        if (rows == 0)
            return UNKNOWN_FORMAT;
        *(chosen ? &choice->rows : &choice->other_rows) += rows;
        choice->hash = ecef_hash(choice->hash, chosen + 1) | 1;
    }
    return NULL;
}

const char *ecef_read_compressed_page(EcefReader *reader, HeapTupleData *tuples, int count)
{
    AttrNumber count_attnum = find_count(reader);

    for (HeapTuple batch = tuples; batch < tuples + count; batch++) {
        uint32 rows = rows_in(reader, batch, count_attnum);

        CHECK_FOR_INTERRUPTS();
        if (rows == 0)
            return UNKNOWN_FORMAT;
        if (!is_chosen(&reader->choice, batch))
            continue;
        for (int c = 0; c < reader->column_count; c++) {
            const char *problem =
                reader->columns[c].wanted ? read_column(reader, &reader->columns[c], batch, rows) : NULL;
            if (problem)
                return problem;
        }
        MemoryContextReset(reader->scratch);
    }
    return NULL;
}
