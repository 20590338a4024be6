/* ST_ECEF_To_ECI and ST_ECI_To_ECEF, a row at a time. */
#include "postgres.h"

#include "fmgr.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "frames/geometry.h"
#include "frames/orientation.h"

/* The arguments of a call. It lives in fn_extra, since the frame and polar motion seldom change. */
typedef struct Call {
    const EcefFrame *frame;
    double xp, yp;
    EcefConversion conversion;
    TimestampTz epoch;
    double dut1;
} Call;

static const EcefFrame *checked_frame(const text *name, const char *function)
{
    const EcefFrame *frame = ecef_frame_find(VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name));

    if (!frame)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s: unknown frame \"%s\"", function, text_to_cstring(name)),
                errhint("The frames are ICRF, J2000 and TEME."));
    return frame;
}

static void check_epoch(TimestampTz epoch, const char *function)
{
    if (epoch < ECEF_FIRST_EPOCH || epoch > ECEF_LAST_EPOCH)
        ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
                errmsg("%s: epoch %s is outside the years 1 to 9999", function, timestamptz_to_str(epoch)));
}

static void check_corrections(double dut1, double xp, double yp, const char *function)
{
    if (!(fabs(dut1) <= ECEF_MAX_DUT1))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s: dut1 %g is out of range", function, dut1),
                errhint("dut1 is UT1 minus UTC in seconds, normally between -0.9 and 0.9."));
    if (!isfinite(xp) || !isfinite(yp))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s: polar motion xp and yp must be finite", function));
}

static void check_srid(int32 srid, const Call *call, const char *function)
{
    int expected = call->conversion.from_srid;

    if (srid != expected)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s: geometry has SRID %d, but %s needs SRID %d", function, srid,
                       call->conversion.inverse ? call->frame->name : "ECEF", expected),
                call->conversion.inverse
                    ? errhint("Name the geometry's frame: ICRF is 900001, J2000 900002 and TEME 900003.")
                    : errhint("Use ST_Transform(geom, 4978), or ST_SetSRID if it is Earth-fixed already."));
}

static Call *read_arguments(FunctionCallInfo fcinfo, bool inverse, const char *function)
{
    const EcefFrame *frame = checked_frame(PG_GETARG_TEXT_PP(2), function);
    double xp = PG_GETARG_FLOAT8(4), yp = PG_GETARG_FLOAT8(5);
    Call *call = fcinfo->flinfo->fn_extra;

    if (!call)
        call = fcinfo->flinfo->fn_extra = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof *call);
    call->epoch = PG_GETARG_TIMESTAMPTZ(1);
    call->dut1 = PG_GETARG_FLOAT8(3);
    check_epoch(call->epoch, function);
    check_corrections(call->dut1, xp, yp, function);
    if (call->frame != frame || call->xp != xp || call->yp != yp) {
        ecef_conversion_init(&call->conversion, frame, inverse, xp, yp);
        call->frame = frame;
        call->xp = xp;
        call->yp = yp;
    }
    return call;
}

static EcefVector convert_vertex(EcefVector vertex, void *context)
{
    const Call *call = context;

    return ecef_conversion_apply(&call->conversion, vertex, call->epoch, call->dut1);
}

static Datum convert(FunctionCallInfo fcinfo, bool inverse, const char *function)
{
    const struct varlena *geometry = PG_GETARG_VARLENA_PP(0);
    Call *call = read_arguments(fcinfo, inverse, function);

    check_srid(ecef_geometry_srid((const uint8 *)VARDATA_ANY(geometry)), call, function);
    PG_RETURN_POINTER(ecef_geometry_map(geometry, call->conversion.to_srid, convert_vertex, call, function));
}

PG_FUNCTION_INFO_V1(ecef_to_eci);
Datum ecef_to_eci(PG_FUNCTION_ARGS)
{
    return convert(fcinfo, false, "ST_ECEF_To_ECI");
}

PG_FUNCTION_INFO_V1(eci_to_ecef);
Datum eci_to_ecef(PG_FUNCTION_ARGS)
{
    return convert(fcinfo, true, "ST_ECI_To_ECEF");
}
