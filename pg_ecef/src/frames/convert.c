/* ST_ECEF_To_ECI and ST_ECI_To_ECEF, a row at a time. */
#include "frames/convert.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "frames/geometry.h"
#include "frames/orientation.h"
#include "kernels/steps.h"

/* The arguments of a call. It lives in fn_extra, since the frame and polar motion seldom change. */
typedef struct Call {
    const EcefFrame *frame;
    int way;
    double xp, yp;
    EcefConversion conversion;
    TimestampTz epoch;
    double dut1;
} Call;

static void check_srid(int32 srid, const Call *call, const char *function)
{
    int expected = call->conversion.from_srid;
    bool inverse = call->conversion.way & ECEF_SPIN_INVERSE;

    if (srid != expected)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s: geometry has SRID %d, but %s needs SRID %d", function, srid,
                       inverse ? call->frame->name : "ECEF", expected),
                inverse
                    ? errhint("Name the geometry's frame: ICRF is 900001, J2000 900002 and TEME 900003.")
                    : errhint("Use ST_Transform(geom, 4978), or ST_SetSRID if it is Earth-fixed already."));
}

/* NULL if it is unknown. One form has no such argument. */
static const EcefFrame *frame_argument(FunctionCallInfo fcinfo)
{
    const text *name = PG_NARGS() == 6 ? PG_GETARG_TEXT_PP(2) : NULL;

    return name ? ecef_frame_find(VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name)) : &ecef_frames[0];
}

static const EcefFrame *checked_frame(FunctionCallInfo fcinfo, const char *function)
{
    const EcefFrame *frame = frame_argument(fcinfo);

    if (!frame)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s: unknown frame \"%s\"", function, text_to_cstring(PG_GETARG_TEXT_PP(2))),
                errhint("The frames are ICRF, J2000 and TEME."));
    return frame;
}

static EcefEop eop_arguments(FunctionCallInfo fcinfo)
{
    int last = PG_NARGS() - 1;

    return (EcefEop){PG_GETARG_FLOAT8(last - 2), PG_GETARG_FLOAT8(last - 1), PG_GETARG_FLOAT8(last)};
}

static Call *read_arguments(FunctionCallInfo fcinfo, int form, const char *function)
{
    const EcefFrame *frame = checked_frame(fcinfo, function);
    EcefEop given = eop_arguments(fcinfo);
    int way = (form & ECEF_SPIN_INVERSE) | (form & ECEF_FORM_BY_SERIES ? ecef_take_from_series(&given) : 0);
    Call *call = fcinfo->flinfo->fn_extra;

    if (!call)
        call = fcinfo->flinfo->fn_extra = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof *call);
    call->epoch = PG_GETARG_TIMESTAMPTZ(1);
    call->dut1 = given.dut1;
    ecef_check_epoch(call->epoch, function);
    ecef_eop_check(given, function);
    if (call->frame != frame || call->way != way || call->xp != given.xp || call->yp != given.yp) {
        ecef_conversion_init(&call->conversion, frame, way, given.xp, given.yp);
        call->frame = frame;
        call->way = way;
        call->xp = given.xp;
        call->yp = given.yp;
    }
    return call;
}

static EcefVector convert_vertex(EcefVector vertex, void *context)
{
    Call *call = context;

    return ecef_conversion_apply(&call->conversion, vertex, call->epoch, call->dut1);
}

static Datum convert(FunctionCallInfo fcinfo, int form)
{
    const char *function = form & ECEF_SPIN_INVERSE ? "ST_ECI_To_ECEF" : "ST_ECEF_To_ECI";
    const struct varlena *geometry = PG_GETARG_VARLENA_PP(0);
    Call *call = read_arguments(fcinfo, form, function);

    check_srid(ecef_geometry_srid((const uint8 *)VARDATA_ANY(geometry)), call, function);
    PG_RETURN_POINTER(ecef_geometry_map(geometry, call->conversion.to_srid, convert_vertex, call, function));
}

PG_FUNCTION_INFO_V1(ecef_to_eci);
Datum ecef_to_eci(PG_FUNCTION_ARGS)
{
    return convert(fcinfo, 0);
}

PG_FUNCTION_INFO_V1(eci_to_ecef);
Datum eci_to_ecef(PG_FUNCTION_ARGS)
{
    return convert(fcinfo, ECEF_SPIN_INVERSE);
}

PG_FUNCTION_INFO_V1(ecef_to_eci_by_series);
Datum ecef_to_eci_by_series(PG_FUNCTION_ARGS)
{
    return convert(fcinfo, ECEF_FORM_BY_SERIES);
}

PG_FUNCTION_INFO_V1(eci_to_ecef_by_series);
Datum eci_to_ecef_by_series(PG_FUNCTION_ARGS)
{
    return convert(fcinfo, ECEF_FORM_BY_SERIES | ECEF_SPIN_INVERSE);
}

bool ecef_conversion_accepts(FunctionCallInfo fcinfo)
{
    PGFunction function = fcinfo->flinfo->fn_addr;
    const EcefFrame *frame = frame_argument(fcinfo);
    TimestampTz epoch = PG_GETARG_TIMESTAMPTZ(1);
    EcefEop given = eop_arguments(fcinfo);

    if (function == ecef_to_eci_by_series || function == eci_to_ecef_by_series)
        ecef_take_from_series(&given);
    return frame && epoch >= ECEF_FIRST_EPOCH && epoch <= ECEF_LAST_EPOCH && ecef_eop_is_possible(given) &&
           ecef_geometry_srid((const uint8 *)VARDATA_ANY(PG_GETARG_VARLENA_PP(0))) ==
               (function == eci_to_ecef || function == eci_to_ecef_by_series ? frame->srid : ECEF_SRID);
}

PG_FUNCTION_INFO_V1(ecef_from_series);
Datum ecef_from_series(FunctionCallInfo fcinfo pg_attribute_unused())
{
    PG_RETURN_FLOAT8((EcefWord){.i = ECEF_FROM_SERIES}.f);
}
