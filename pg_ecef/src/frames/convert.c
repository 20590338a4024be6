/* ST_ECEF_To_ECI, ST_ECI_To_ECEF and their forms for a state vector, a row at a time. */
#include "frames/convert.h"

#include "access/htup_details.h"
#include "funcapi.h"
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
    TupleDesc state; /* the columns of a state vector */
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

/* Every form ends in the epoch, the frame, dut1, xp and yp, but one has no frame. */
static int frame_position(FunctionCallInfo fcinfo)
{
    return PG_NARGS() > 5 ? PG_NARGS() - 4 : 0;
}

/* NULL if it is unknown. */
static const EcefFrame *frame_argument(FunctionCallInfo fcinfo)
{
    const text *name = frame_position(fcinfo) ? PG_GETARG_TEXT_PP(frame_position(fcinfo)) : NULL;

    return name ? ecef_frame_find(VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name)) : &ecef_frames[0];
}

static const EcefFrame *checked_frame(FunctionCallInfo fcinfo, const char *function)
{
    const EcefFrame *frame = frame_argument(fcinfo);

    if (!frame)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s: unknown frame \"%s\"", function,
                       text_to_cstring(PG_GETARG_TEXT_PP(frame_position(fcinfo)))),
                errhint("The frames are ICRF or GCRF, J2000 or EME2000, TEME, and ITRF."));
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
    call->epoch = PG_GETARG_TIMESTAMPTZ(Max(1, frame_position(fcinfo) - 1));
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

static EcefVector vector_argument(FunctionCallInfo fcinfo, int position, int32 *srid, const char *function)
{
    const EcefStoredPoint *point = ecef_geometry_as_point(PG_GETARG_VARLENA_PP(position));

    if (!point)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s: the %s is not a POINT Z", function, position == 0 ? "position" : "velocity"),
                errhint("Make it with ST_MakePoint(x, y, z), in metres or in metres a second."));
    *srid = ecef_geometry_srid(point->srid);
    return (EcefVector){point->x, point->y, point->z};
}

/* (position, velocity, epoch, frame, dut1, xp, yp). The velocity is turned, and gains that of the frame
 * itself. */
static Datum convert_state(FunctionCallInfo fcinfo, int form)
{
    const char *function = form & ECEF_SPIN_INVERSE ? "ST_ECI_To_ECEF_State" : "ST_ECEF_To_ECI_State";
    Call *call = read_arguments(fcinfo, form | ECEF_FORM_BY_SERIES, function);
    int32 srid, velocity_srid;
    EcefVector position = vector_argument(fcinfo, 0, &srid, function),
               velocity = vector_argument(fcinfo, 1, &velocity_srid, function);

    check_srid(srid, call, function);
    if (velocity_srid != 0)
        check_srid(velocity_srid, call, function);
    if (!call->state) {
        MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);

        get_call_result_type(fcinfo, NULL, &call->state);
        call->state = BlessTupleDesc(call->state);
        MemoryContextSwitchTo(caller);
    }

    EcefVector turned = convert_vertex(velocity, call),
               carried = ecef_conversion_rate(&call->conversion, position, call->epoch, call->dut1);
    EcefVector sum = {turned.x + carried.x, turned.y + carried.y, turned.z + carried.z};
    Datum values[] = {
        PointerGetDatum(ecef_geometry_make_point(convert_vertex(position, call), call->conversion.to_srid)),
        PointerGetDatum(ecef_geometry_make_point(sum, call->conversion.to_srid))};

    return HeapTupleGetDatum(heap_form_tuple(call->state, values, (bool[lengthof(values)]){0}));
}

PG_FUNCTION_INFO_V1(ecef_to_eci_state);
Datum ecef_to_eci_state(PG_FUNCTION_ARGS)
{
    return convert_state(fcinfo, 0);
}

PG_FUNCTION_INFO_V1(eci_to_ecef_state);
Datum eci_to_ecef_state(PG_FUNCTION_ARGS)
{
    return convert_state(fcinfo, ECEF_SPIN_INVERSE);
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
