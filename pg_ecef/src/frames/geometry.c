/* Builds PostGIS geometries: a point, or a copy of any shape with its vertices moved. */
#include "frames/geometry.h"

#include "miscadmin.h"

#define FLAG_M 0x02
#define FLAG_BOX 0x04
#define FLAG_EXTENDED 0x10

#define TYPE_LINE 2
#define TYPE_POLYGON 3
#define TYPE_CIRCULAR_STRING 8
#define TYPE_TRIANGLE 14

typedef struct Walk {
    char *at;
    const char *end;
    uint8 flags;
    int dimensions;
    EcefVertexMap map;
    void *context;
    const char *function;
} Walk;

static void set_srid(uint8 *body, int32 srid)
{
    body[0] = (srid >> 16) & 0x1F;
    body[1] = (srid >> 8) & 0xFF;
    body[2] = srid & 0xFF;
}

struct varlena *ecef_geometry_make_point(EcefVector v, int32 srid)
{
    struct varlena *geometry = palloc(VARHDRSZ + sizeof(EcefStoredPoint));
    EcefStoredPoint point = {{0}, ECEF_GEOMETRY_Z | ECEF_GEOMETRY_VERSION_2, ECEF_GEOMETRY_POINT, 1, v.x, v.y,
                             v.z};

    set_srid(point.srid, srid);
    SET_VARSIZE(geometry, VARHDRSZ + sizeof point);
    memcpy(VARDATA(geometry), &point, sizeof point);
    return geometry;
}

static void *take(Walk *walk, size_t bytes)
{
    char *start = walk->at;

    if (bytes > (size_t)(walk->end - start))
        ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("%s: geometry ends early", walk->function));
    walk->at += bytes;
    return start;
}

static void map_vertices(Walk *walk, uint32 count)
{
    if (count > 0 && !(walk->flags & ECEF_GEOMETRY_Z))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s: geometry has no Z coordinate", walk->function),
                errhint("A position needs x, y and z, in metres."));
    for (uint32 i = 0; i < count; i++) {
        EcefVector *vertex = take(walk, walk->dimensions * sizeof(double));
        *vertex = walk->map(*vertex, walk->context);
    }
}

static void map_shape(Walk *walk)
{
    const uint32 *head = take(walk, 2 * sizeof(uint32));
    uint32 type = head[0], count = head[1];

    check_stack_depth();
    if (type == ECEF_GEOMETRY_POINT || type == TYPE_LINE || type == TYPE_CIRCULAR_STRING ||
        type == TYPE_TRIANGLE) {
        map_vertices(walk, count);
    } else if (type == TYPE_POLYGON) {
        const uint32 *ring_sizes = take(walk, TYPEALIGN(sizeof(double), count * sizeof(uint32)));
        for (uint32 i = 0; i < count; i++)
            map_vertices(walk, ring_sizes[i]);
    } else {
        for (uint32 i = 0; i < count; i++)
            map_shape(walk);
    }
}

struct varlena *ecef_geometry_map(const struct varlena *geometry, int32 srid, EcefVertexMap map,
                                  void *context, const char *function)
{
    char *body = VARDATA_ANY(geometry);
    Walk walk = {body, body + VARSIZE_ANY_EXHDR(geometry), .map = map, .context = context,
                 .function = function};

    walk.flags = ((const uint8 *)take(&walk, 4))[3];
    walk.dimensions = 2 + ((walk.flags & ECEF_GEOMETRY_Z) != 0) + ((walk.flags & FLAG_M) != 0);
    if ((walk.flags & ECEF_GEOMETRY_VERSION_2) && (walk.flags & FLAG_EXTENDED))
        take(&walk, sizeof(uint64));
    size_t head = walk.at - body;

    /* The stored box would be stale. PostGIS computes one where it is missing. */
    if (walk.flags & FLAG_BOX)
        take(&walk, 2 * sizeof(float) * walk.dimensions);
    size_t shape = walk.end - walk.at;

    struct varlena *copy = palloc(VARHDRSZ + head + shape);
    uint8 *copy_body = (uint8 *)VARDATA(copy);
    SET_VARSIZE(copy, VARHDRSZ + head + shape);
    memcpy(copy_body, body, head);
    memcpy(copy_body + head, walk.at, shape);
    set_srid(copy_body, srid);
    copy_body[3] &= ~FLAG_BOX;

    walk.at = (char *)copy_body + head;
    walk.end = walk.at + shape;
    map_shape(&walk);
    return copy;
}
