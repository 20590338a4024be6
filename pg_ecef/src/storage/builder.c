/* Turns datums into a column, and decides which rows are ordinary. */
#include "storage/column.h"

#include "utils/memutils.h"

#include "frames/geometry.h"

#define NO_SRID_YET (-1)
#define FIRST_CAPACITY 1024

void ecef_builder_init(EcefBuilder *builder, EcefType type)
{
    *builder = (EcefBuilder){.shape.type = type, .capacity = FIRST_CAPACITY, .kinds = palloc(FIRST_CAPACITY)};
    for (int word = 0; word < ecef_column_width(type); word++)
        builder->words[word] = palloc(FIRST_CAPACITY * sizeof(EcefWord));
    initStringInfo(&builder->extra);
}

void ecef_builder_start(EcefBuilder *builder, MemoryContext memory)
{
    EcefType type = builder->shape.type;

    builder->shape = (EcefColumnShape){.type = type, .all_ordinary = true, .srid = NO_SRID_YET};
    builder->dictionary = ecef_type_is_coded(type) ? ecef_dictionary_create(memory) : NULL;
    resetStringInfo(&builder->extra);
}

static void reserve(EcefBuilder *builder, uint32 rows)
{
    if (rows <= builder->capacity)
        return;
    builder->capacity = Max(rows, 2 * builder->capacity);
    builder->kinds = repalloc_huge(builder->kinds, builder->capacity);
    for (int word = 0; word < ecef_column_width(builder->shape.type); word++)
        builder->words[word] = repalloc_huge(builder->words[word], builder->capacity * sizeof(EcefWord));
}

/* Returns the offset of an aligned copy with a full header. */
static int64 keep_extra(EcefBuilder *builder, const struct varlena *value)
{
    int offset = builder->extra.len;
    size_t size = VARHDRSZ + VARSIZE_ANY_EXHDR(value);

    appendStringInfoSpaces(&builder->extra, MAXALIGN(size));
    SET_VARSIZE(builder->extra.data + offset, size);
    memcpy(VARDATA(builder->extra.data + offset), VARDATA_ANY(value), size - VARHDRSZ);
    return offset;
}

static void set_aside(EcefBuilder *builder, uint32 row, EcefRowKind kind, EcefWord first)
{
    builder->shape.all_ordinary = false;
    builder->kinds[row] = kind;
    for (int word = 0; word < ecef_column_width(builder->shape.type); word++)
        builder->words[word][row] = word == 0 ? first : (EcefWord){0};
}

static inline bool is_ordinary_point(EcefBuilder *builder, const EcefStoredPoint *point)
{
    if (!point || ECEF_BEYOND(fabs(point->x) + fabs(point->y) + fabs(point->z), ECEF_MAX_COORDINATE))
        return false;
    if (builder->shape.srid == NO_SRID_YET)
        builder->shape.srid = ecef_geometry_srid(point->srid);
    return ecef_geometry_srid(point->srid) == builder->shape.srid;
}

static inline void put_geometry(EcefBuilder *builder, uint32 row, Datum value)
{
    struct varlena *geometry = (struct varlena *)DatumGetPointer(value);

    if (unlikely(VARATT_IS_EXTERNAL(geometry) || VARATT_IS_COMPRESSED(geometry)))
        geometry = pg_detoast_datum_packed(geometry);

    const EcefStoredPoint *point = ecef_geometry_as_point(geometry);
    if (likely(is_ordinary_point(builder, point))) {
        builder->words[0][row].f = point->x;
        builder->words[1][row].f = point->y;
        builder->words[2][row].f = point->z;
    } else if ((size_t)builder->extra.len <= ECEF_MAX_EXTRA_BYTES) {
        set_aside(builder, row, ECEF_ROW_ODD, (EcefWord){.i = keep_extra(builder, geometry)});
    }
}

static void put_scalars(EcefBuilder *builder, uint32 first, const Datum *values, const bool *nulls,
                        uint32 count)
{
    EcefType type = builder->shape.type;
    EcefWord *words = builder->words[0] + first;

    if (type == ECEF_TYPE_INT8 || ecef_type_is_timestamp(type)) {
        memcpy(words, values, count * sizeof *words);
        return;
    }
    for (uint32 i = 0; i < count; i++) {
        if (nulls[i])
            continue;
        /* Compressed batches repeat one datum for many rows. */
        bool repeats = i > 0 && values[i] == values[i - 1] && !nulls[i - 1];
        words[i] = repeats ? words[i - 1] : ecef_word_from_datum(type, values[i], builder->dictionary);
        if (ecef_type_is_float(type) && ECEF_BEYOND(words[i].f, ECEF_MAX_FLOAT))
            set_aside(builder, first + i, ECEF_ROW_ODD, words[i]);
    }
}

bool ecef_builder_append(EcefBuilder *builder, const Datum *values, const bool *nulls, uint32 count)
{
    uint32 first = builder->shape.rows;

    reserve(builder, first + count);
    builder->shape.rows += count;
    memset(builder->kinds + first, ECEF_ROW_ORDINARY, count);

    if (builder->shape.type != ECEF_TYPE_GEOMETRY) {
        put_scalars(builder, first, values, nulls, count);
    } else {
        for (uint32 i = 0; i < count; i++)
            if (!nulls[i])
                put_geometry(builder, first + i, values[i]);
    }
    if (memchr(nulls, true, count))
        for (uint32 i = 0; i < count; i++)
            if (nulls[i])
                set_aside(builder, first + i, ECEF_ROW_NULL, (EcefWord){0});
    return (builder->dictionary ? builder->dictionary->bytes : (size_t)builder->extra.len) <=
           ECEF_MAX_EXTRA_BYTES;
}

static void find_bounds(EcefBuilder *builder)
{
    EcefColumnShape *shape = &builder->shape;
    int64 min = PG_INT64_MAX, max = PG_INT64_MIN;
    bool worthwhile =
        shape->type != ECEF_TYPE_GEOMETRY && !ecef_type_is_float(shape->type) && !builder->dictionary;

    for (uint32 row = 0; worthwhile && row < shape->rows; row++) {
        if (builder->kinds[row] == ECEF_ROW_ORDINARY) {
            min = Min(min, builder->words[0][row].i);
            max = Max(max, builder->words[0][row].i);
        }
    }
    shape->min = min <= max ? min : PG_INT64_MIN;
    shape->max = min <= max ? max : PG_INT64_MAX;
}

void ecef_builder_finish(EcefBuilder *builder, EcefColumn *column)
{
    find_bounds(builder);
    if (builder->dictionary) {
        builder->shape.texts = builder->dictionary->count;
        for (uint32 code = 0; code < builder->shape.texts; code++)
            keep_extra(builder, builder->dictionary->texts[code]);
    }
    builder->shape.extra_bytes = builder->extra.len;

    *column = (EcefColumn){
        .shape = builder->shape,
        .words = {builder->words[0], builder->words[1], builder->words[2]},
        .kinds = builder->shape.all_ordinary ? NULL : builder->kinds,
        .extra = builder->extra.data,
    };
}
