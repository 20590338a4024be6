/* The guards of PostGIS's functions and of our own, which look at the stored form of a geometry. */
#include "compiler/guards.h"

#include "frames/convert.h"
#include "frames/geometry.h"

enum {
    TYPE_LINE = 2,
    TYPE_POLYGON = 3,
    TYPE_MULTIPOINT = 4,
    TYPE_MULTILINE = 5
};

enum {
    FLAG_M = 0x02,
    FLAG_BOX = 0x04,
    FLAG_EXTENDED = 0x10
};

typedef struct Outline {
    int32 srid;
    bool has_z;
    int dimensions;
    uint32 type, count; /* of vertices, rings or parts */
    const char *rest;
} Outline;

static Outline outline_at(FunctionCallInfo fcinfo, int position)
{
    const uint8 *body = (const uint8 *)VARDATA_ANY(PG_GETARG_VARLENA_PP(position)), flags = body[3];
    Outline outline = {.srid = ecef_geometry_srid(body), .has_z = flags & ECEF_GEOMETRY_Z};
    const char *at = (const char *)body + 4;

    outline.dimensions = 2 + outline.has_z + ((flags & FLAG_M) != 0);
    if ((flags & ECEF_GEOMETRY_VERSION_2) && (flags & FLAG_EXTENDED))
        at += sizeof(uint64);
    if (flags & FLAG_BOX)
        at += 2 * sizeof(float) * outline.dimensions;
    memcpy(&outline.type, at, sizeof(uint32));
    memcpy(&outline.count, at + sizeof(uint32), sizeof(uint32));
    outline.rest = at + 2 * sizeof(uint32);
    return outline;
}

static bool accepts_point(const EcefGuard *guard pg_attribute_unused(), FunctionCallInfo call)
{
    return outline_at(call, 0).type == ECEF_GEOMETRY_POINT;
}

static bool rings_are_closed(const Outline *polygon)
{
    size_t vertex = polygon->dimensions * sizeof(double);
    const char *ring = polygon->rest + TYPEALIGN(sizeof(double), polygon->count * sizeof(uint32));

    for (uint32 i = 0, size; i < polygon->count; i++, ring += size * vertex) {
        memcpy(&size, polygon->rest + i * sizeof size, sizeof size);
        if (size < 4 || memcmp(ring, ring + (size - 1) * vertex, vertex) != 0)
            return false;
    }
    return true;
}

/* PostGIS refuses curves and open rings. Between two shapes that are not points it has more ways to fail. */
static bool is_measurable_from_point(const Outline *shape)
{
    return shape->type == ECEF_GEOMETRY_POINT || shape->type == TYPE_LINE || shape->type == TYPE_MULTIPOINT ||
           shape->type == TYPE_MULTILINE || (shape->type == TYPE_POLYGON && rings_are_closed(shape));
}

/* (geometry, geometry [, limit]) */
static bool accepts_distance(const EcefGuard *guard pg_attribute_unused(), FunctionCallInfo fcinfo)
{
    Outline a = outline_at(fcinfo, 0), b = outline_at(fcinfo, 1);

    return a.srid == b.srid && !(PG_NARGS() > 2 && PG_GETARG_FLOAT8(2) < 0) &&
           ((a.type == ECEF_GEOMETRY_POINT && is_measurable_from_point(&b)) ||
            (b.type == ECEF_GEOMETRY_POINT && is_measurable_from_point(&a)));
}

const EcefGuardRow ecef_postgis_guards[] = {
    {"LWGEOM_x_point", accepts_point, 0},
    {"LWGEOM_y_point", accepts_point, 0},
    {"LWGEOM_z_point", accepts_point, 0},
    {"LWGEOM_get_srid", NULL, 0},
    {"LWGEOM_set_srid", NULL, 0},
    {"LWGEOM_getTYPE", NULL, 0},
    {"geometry_geometrytype", NULL, 0},
    {"LWGEOM_isempty", NULL, 0},
    {"LWGEOM_makepoint", NULL, 0},
    {"ST_PointZ", NULL, 0},
    {"ST_3DDistance", accepts_distance, 0},
    {"LWGEOM_dwithin3d", accepts_distance, 0},
    {"ST_Distance", accepts_distance, 0},
    {"LWGEOM_dwithin", accepts_distance, 0},
    {"gserialized_distance_nd", accepts_distance, 0},
    {NULL, NULL, 0},
};

static bool accepts_conversion(const EcefGuard *guard pg_attribute_unused(), FunctionCallInfo call)
{
    Outline shape = outline_at(call, 0);

    return (shape.has_z || shape.count == 0) && ecef_conversion_accepts(call);
}

const EcefGuardRow ecef_frame_guards[] = {
    {"ecef_to_eci", accepts_conversion, 0},
    {"eci_to_ecef", accepts_conversion, 0},
    {"ecef_to_eci_by_series", accepts_conversion, 0},
    {"eci_to_ecef_by_series", accepts_conversion, 0},
    {NULL, NULL, 0},
};
