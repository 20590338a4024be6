/* Recognizes SQL types, and converts their values to and from words. */
#include "storage/types.h"

#include "access/htup_details.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "fmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

StaticAssertDecl(SIZEOF_DATUM == 8, "pg_ecef needs a 64-bit server");

static char *function_text(HeapTuple function, AttrNumber column)
{
    bool is_null;
    Datum value = SysCacheGetAttr(PROCOID, function, column, &is_null);

    return is_null ? "" : TextDatumGetCString(value);
}

/* Only a superuser creates C functions, so no user's function of the same name passes for one. */
const char *ecef_function_symbol(Oid function, const char *library)
{
    HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
    const char *symbol = NULL;

    if (!HeapTupleIsValid(tuple))
        return NULL;
    if (((Form_pg_proc)GETSTRUCT(tuple))->prolang == ClanguageId &&
        strstr(function_text(tuple, Anum_pg_proc_probin), library))
        symbol = function_text(tuple, Anum_pg_proc_prosrc);
    ReleaseSysCache(tuple);
    return symbol;
}

/* A column declared as something other than POINT Z holds nothing for the kernels. */
static bool may_hold_points(Oid type, int32 typmod)
{
    const int32 shape_and_dimensions = 0xFF, any_z = 0x02, point_z = 0x06;
    Oid input, parameter;

    getTypeInputInfo(type, &input, &parameter);
    const char *symbol = ecef_function_symbol(input, "postgis");
    if (!symbol || strcmp(symbol, "LWGEOM_in") != 0)
        return false;
    return typmod < 0 || (typmod & shape_and_dimensions) == any_z ||
           (typmod & shape_and_dimensions) == point_z;
}

EcefType ecef_type_of(Oid type, int32 typmod)
{
    static const struct {
        Oid oid;
        EcefType type;
    } built_in[] = {
        {BOOLOID, ECEF_TYPE_BOOL},
        {INT2OID, ECEF_TYPE_INT2},
        {INT4OID, ECEF_TYPE_INT4},
        {INT8OID, ECEF_TYPE_INT8},
        {DATEOID, ECEF_TYPE_DATE},
        {FLOAT4OID, ECEF_TYPE_FLOAT4},
        {FLOAT8OID, ECEF_TYPE_FLOAT8},
        {TIMESTAMPOID, ECEF_TYPE_TIMESTAMP},
        {TIMESTAMPTZOID, ECEF_TYPE_TIMESTAMPTZ},
        {TEXTOID, ECEF_TYPE_TEXT},
        {VARCHAROID, ECEF_TYPE_TEXT},
        {UUIDOID, ECEF_TYPE_UUID},
        {NUMERICOID, ECEF_TYPE_NUMERIC},
    };

    type = getBaseTypeAndTypmod(type, &typmod);
    for (size_t i = 0; i < lengthof(built_in); i++)
        if (built_in[i].oid == type)
            return built_in[i].type;
    if (type == BPCHAROID && typmod >= 0)
        return ECEF_TYPE_PADDED;
    if (type_is_enum(type))
        return ECEF_TYPE_ENUM;
    if (get_typlen(type) != -1 || get_typtype(type) == TYPTYPE_PSEUDO)
        return ECEF_TYPE_NONE;
    return may_hold_points(type, typmod) ? ECEF_TYPE_GEOMETRY : ECEF_TYPE_OPAQUE;
}

static EcefWord float_word(double value)
{
    return (EcefWord){.f = isnan(value) ? NAN : value};
}

EcefWord ecef_word_from_datum(EcefType type, Datum datum, EcefDictionary *dictionary)
{
    switch (type) {
    case ECEF_TYPE_BOOL:
        return (EcefWord){.i = DatumGetBool(datum)};
    case ECEF_TYPE_INT2:
        return (EcefWord){.i = DatumGetInt16(datum)};
    case ECEF_TYPE_INT4:
    case ECEF_TYPE_DATE:
    case ECEF_TYPE_ENUM:
        return (EcefWord){.i = DatumGetInt32(datum)};
    case ECEF_TYPE_FLOAT4:
        return float_word(DatumGetFloat4(datum));
    case ECEF_TYPE_FLOAT8:
        return float_word(DatumGetFloat8(datum));
    case ECEF_TYPE_UUID:
        return (EcefWord){.i = ecef_dictionary_code(dictionary, DatumGetPointer(datum), UUID_LEN)};
    case ECEF_TYPE_SPAN:
        return (EcefWord){.i =
                              DatumGetIntervalP(datum)->day * USECS_PER_DAY + DatumGetIntervalP(datum)->time};
    case ECEF_TYPE_TEXT:
    case ECEF_TYPE_PADDED:
    case ECEF_TYPE_NUMERIC:
    case ECEF_TYPE_OPAQUE: {
        const struct varlena *text = PG_DETOAST_DATUM_PACKED(datum);
        return (EcefWord){.i = ecef_dictionary_code(dictionary, VARDATA_ANY(text), VARSIZE_ANY_EXHDR(text))};
    }
    default:
        return (EcefWord){.i = DatumGetInt64(datum)};
    }
}

Datum ecef_word_to_datum(EcefType type, EcefWord word, const EcefDictionary *dictionary)
{
    switch (type) {
    case ECEF_TYPE_ENUM:
        return ObjectIdGetDatum((Oid)word.i);
    case ECEF_TYPE_FLOAT4:
        return Float4GetDatum((float4)word.f);
    case ECEF_TYPE_FLOAT8:
        return Float8GetDatum(word.f);
    case ECEF_TYPE_UUID:
        return PointerGetDatum(VARDATA(dictionary->texts[word.i]));
    case ECEF_TYPE_SPAN: {
        Interval *span = palloc(sizeof *span);
        *span = (Interval){.time = word.i % USECS_PER_DAY, .day = (int32)(word.i / USECS_PER_DAY)};
        return IntervalPGetDatum(span);
    }
    case ECEF_TYPE_TEXT:
    case ECEF_TYPE_PADDED:
    case ECEF_TYPE_NUMERIC:
    case ECEF_TYPE_OPAQUE:
        return PointerGetDatum(dictionary->texts[word.i]);
    default:
        return Int64GetDatum(word.i);
    }
}
