/* Compiles the functions of PostGIS and pg_ecef on points. Whatever would make them raise an error defers the
 * row. */
#include "compiler/compiler.h"

#include "frames/orientation.h"

/* Above this, PostGIS changes the SRID that it is given. */
#define LARGEST_SRID 998999

enum {
    PART_X,
    PART_Y,
    PART_Z,
    PART_SRID
};

static EcefValue point_argument(EcefCompiler *c, const EcefCall *call, int position)
{
    EcefValue point = ecef_compile_argument(c, call, position);

    c->code->spatial = true;
    return point.type == ECEF_TYPE_GEOMETRY ? point : ecef_refuse(c, "a spatial type other than geometry");
}

static void require_same_srid(EcefCompiler *c, int first, int second)
{
    ecef_emit(c, ECEF_OP_RANGE, first, second, second);
}

static EcefValue compile_part(EcefCompiler *c, const EcefCall *call)
{
    EcefValue point = point_argument(c, call, 0);
    const int parts[] = {point.reg, point.y, point.z, point.srid};

    return ecef_scalar(call->result, parts[call->variant]);
}

/* The variant is the number of dimensions. */
static EcefValue compile_distance(EcefCompiler *c, const EcefCall *call)
{
    EcefValue a = point_argument(c, call, 0), b = point_argument(c, call, 1);

    require_same_srid(c, a.srid, b.srid);
    if (call->variant == 2)
        a.z = b.z = ecef_emit_float(c, 0);
    return ecef_scalar(ECEF_TYPE_FLOAT8, ecef_emit(c, ECEF_OP_DISTANCE, a.reg, a.y, a.z, b.reg, b.y, b.z));
}

static EcefValue compile_within(EcefCompiler *c, const EcefCall *call)
{
    int distance = compile_distance(c, call).reg, limit = ecef_compile_argument(c, call, 2).reg;

    ecef_emit(c, ECEF_OP_REQUIRE, ecef_emit(c, ECEF_OP_LE_F, ecef_emit_float(c, 0), limit));
    return ecef_scalar(ECEF_TYPE_BOOL, ecef_emit(c, ECEF_OP_LE_F, distance, limit));
}

static int srid_argument(EcefCompiler *c, const EcefCall *call, int position)
{
    int srid = ecef_compile_argument(c, call, position).reg;

    ecef_require_range(c, srid, 0, LARGEST_SRID);
    return srid;
}

static EcefValue compile_set_srid(EcefCompiler *c, const EcefCall *call)
{
    EcefValue point = point_argument(c, call, 0);

    point.srid = srid_argument(c, call, 1);
    return point;
}

/* (x, y, z), and an SRID if the variant is 4: the number of arguments that makes a POINT Z. */
static EcefValue compile_make_point(EcefCompiler *c, const EcefCall *call)
{
    int coordinates[3];

    if (list_length(call->args) != call->variant)
        return ecef_refuse(c, "a point that is not a POINT Z");
    for (int i = 0; i < 3; i++) {
        coordinates[i] = ecef_compile_argument(c, call, i).reg;
        ecef_emit(c, ECEF_OP_BOUND, coordinates[i], ecef_emit_float(c, ECEF_MAX_COORDINATE));
    }
    return (EcefValue){
        .type = ECEF_TYPE_GEOMETRY,
        .reg = coordinates[0],
        .y = coordinates[1],
        .z = coordinates[2],
        .srid = call->variant == 4 ? srid_argument(c, call, 3) : ecef_emit_int(c, 0),
    };
}

static EcefValue multiply(EcefCompiler *c, const EcefMatrix *matrix, EcefValue point)
{
    EcefValue product = point;
    int *coordinates[] = {&product.reg, &product.y, &product.z};

    for (int i = 0; i < 3 && matrix->needed; i++)
        *coordinates[i] = ecef_emit(c, ECEF_OP_DOT, ecef_emit_float(c, matrix->row[i][0]),
                                    ecef_emit_float(c, matrix->row[i][1]),
                                    ecef_emit_float(c, matrix->row[i][2]), point.reg, point.y, point.z);
    return product;
}

/*
 * The frame and the polar motion must be constant. Sets `dut1` to a register. Returns false if the row
 * function would reject the arguments.
 */
static bool read_conversion(EcefCompiler *c, const EcefCall *call, EcefConversion *conversion, int *dut1)
{
    const EcefFrame *frame = &ecef_frames[0];
    int last = list_length(call->args) - 1, way = call->variant & ECEF_SPIN_INVERSE;
    Node *dut1_argument = list_nth(call->args, last - 2);
    bool dut1_varies = !ecef_is_constant(dut1_argument);
    EcefEop given = {0};
    double *values[] = {&given.dut1, &given.xp, &given.yp};
    Datum datum;

    if (last == 5 && ecef_constant_argument(c, call, 2, &datum)) {
        const text *name = DatumGetTextPP(datum);
        frame = ecef_frame_find(VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name));
    }
    for (int i = dut1_varies; i < (int)lengthof(values); i++)
        if (ecef_constant_argument(c, call, last - 2 + i, &datum))
            *values[i] = DatumGetFloat8(datum);
    if (call->variant & ECEF_FORM_BY_SERIES)
        way |= ecef_take_from_series(&given);
    if (!frame || !ecef_eop_is_possible(given))
        return false;

    /* The forms that read the series take a domain over float8. */
    if (IsA(dut1_argument, RelabelType))
        dut1_argument = (Node *)((RelabelType *)dut1_argument)->arg;
    *dut1 = dut1_varies ? ecef_compile_expression(c, dut1_argument).reg : ecef_emit_float(c, given.dut1);
    ecef_conversion_init(conversion, frame, way, given.xp, given.yp);
    return true;
}

/* The steps are those of ecef_conversion_apply. The variant is the form of the SQL function. */
static EcefValue compile_conversion(EcefCompiler *c, const EcefCall *call)
{
    EcefValue point = point_argument(c, call, 0);
    int epoch = ecef_compile_argument(c, call, 1).reg, dut1;
    EcefConversion conversion;

    if (!read_conversion(c, call, &conversion, &dut1))
        return ecef_refuse(c, "an unknown frame or impossible Earth-orientation values");
    require_same_srid(c, point.srid, ecef_emit_int(c, conversion.from_srid));
    ecef_require_range(c, epoch, ECEF_FIRST_EPOCH, ECEF_LAST_EPOCH);
    ecef_emit(c, ECEF_OP_BOUND, dut1, ecef_emit_float(c, ECEF_MAX_DUT1));

    if (conversion.from_srid == conversion.to_srid)
        return point;

    int extra_turns = ecef_emit(c, ECEF_OP_MUL_F, dut1, ecef_emit_float(c, conversion.turns_per_second));
    point = multiply(c, &conversion.before, point);
    point.reg = ecef_emit_step(c, (EcefStep){.op = ECEF_OP_SPIN,
                                             .in = {point.reg, point.y, point.z, epoch, extra_turns},
                                             .immediate = conversion.way});
    point.y = point.reg + 1;
    point.z = point.reg + 2;
    point.srid = ecef_emit_int(c, conversion.to_srid);
    return multiply(c, &conversion.after, point);
}

const EcefFunction ecef_postgis_functions[] = {
    {"LWGEOM_x_point", compile_part, PART_X},
    {"LWGEOM_y_point", compile_part, PART_Y},
    {"LWGEOM_z_point", compile_part, PART_Z},
    {"LWGEOM_get_srid", compile_part, PART_SRID},
    {"LWGEOM_set_srid", compile_set_srid, 0},
    {"LWGEOM_makepoint", compile_make_point, 3},
    {"ST_PointZ", compile_make_point, 4},
    {"ST_3DDistance", compile_distance, 3},
    {"LWGEOM_dwithin3d", compile_within, 3},
    {"ST_Distance", compile_distance, 2},
    {"gserialized_distance_nd", compile_distance, 3},
    {"LWGEOM_dwithin", compile_within, 2},
    {NULL, NULL, 0},
};

const EcefFunction ecef_frame_functions[] = {
    {"ecef_to_eci", compile_conversion, 0},
    {"eci_to_ecef", compile_conversion, ECEF_SPIN_INVERSE},
    {"ecef_to_eci_by_series", compile_conversion, ECEF_FORM_BY_SERIES},
    {"eci_to_ecef_by_series", compile_conversion, ECEF_FORM_BY_SERIES | ECEF_SPIN_INVERSE},
    {NULL, NULL, 0},
};
