/*
 * Reads and writes PostGIS's stored geometries. PostGIS installs no headers, but the format is what its
 * tables hold, so it is stable: after the varlena header come the SRID in three bytes, a byte of flags,
 * optional extended flags and box, and then the shape.
 */
#pragma once

#include "postgres.h"

#include "fmgr.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "kernels/rotation.h"

#define ECEF_GEOMETRY_Z 0x01
#define ECEF_GEOMETRY_VERSION_2 0x40
#define ECEF_GEOMETRY_POINT 1

/* A POINT Z as PostGIS 3 stores it, after the varlena header. */
typedef struct pg_attribute_packed() EcefStoredPoint
{
    uint8 srid[3];
    uint8 flags;
    uint32 type;
    uint32 count;
    double x, y, z;
}
EcefStoredPoint;

static inline int32 ecef_geometry_srid(const uint8 *body)
{
    return (body[0] & 0x1F) << 16 | body[1] << 8 | body[2];
}

/* The body of a detoasted geometry if it is a POINT Z with nothing else to it, or NULL. */
static inline const EcefStoredPoint *ecef_geometry_as_point(const struct varlena *geometry)
{
    const EcefStoredPoint *point = (const EcefStoredPoint *)VARDATA_ANY(geometry);

    if (VARSIZE_ANY_EXHDR(geometry) != sizeof *point ||
        point->flags != (ECEF_GEOMETRY_Z | ECEF_GEOMETRY_VERSION_2) || point->type != ECEF_GEOMETRY_POINT)
        return NULL;
    return point;
}

struct varlena *ecef_geometry_make_point(EcefVector v, int32 srid);

typedef EcefVector (*EcefVertexMap)(EcefVector vertex, void *context);

/* A copy with every vertex mapped. Raises an error in the name of `function` for a vertex without z. */
struct varlena *ecef_geometry_map(const struct varlena *geometry, int32 srid, EcefVertexMap map,
                                  void *context, const char *function);
