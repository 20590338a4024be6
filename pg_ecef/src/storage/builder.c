/* Turns datums into a column, and decides which rows are ordinary. */
#include "storage/builder.h"

#include "utils/memutils.h"

#include "frames/geometry.h"
#include "simd.h"

#define NO_SRID_YET (-1)
#define FIRST_CAPACITY 1024

void ecef_builder_init(EcefBuilder *builder, EcefType type)
{
    *builder = (EcefBuilder){.shape.type = type,
                             .limit = ECEF_MAX_EXTRA_BYTES,
                             .capacity = FIRST_CAPACITY,
                             .kinds = palloc(FIRST_CAPACITY)};
    for (int word = 0; word < ecef_column_width(type); word++)
        builder->words[word] = palloc(FIRST_CAPACITY * sizeof(EcefWord));
    initStringInfo(&builder->extra);
}

void ecef_builder_start_in(EcefBuilder *builder, EcefDictionary *dictionary)
{
    builder->shape =
        (EcefColumnShape){.type = builder->shape.type, .all_ordinary = true, .srid = NO_SRID_YET};
    builder->dictionary = dictionary;
    builder->owns_dictionary = builder->overflowed = false;
    resetStringInfo(&builder->extra);
}

void ecef_builder_start(EcefBuilder *builder, MemoryContext memory)
{
    bool coded = ecef_type_is_coded(builder->shape.type);

    ecef_builder_start_in(builder, coded ? ecef_dictionary_create(memory) : NULL);
    builder->owns_dictionary = coded;
}

uint32 ecef_builder_extend(EcefBuilder *builder, uint32 count)
{
    uint32 first = builder->shape.rows;

    builder->shape.rows += count;
    if (builder->shape.rows > builder->capacity) {
        builder->capacity = Max(builder->shape.rows, builder->capacity + builder->capacity / 2);
        builder->kinds = repalloc_huge(builder->kinds, builder->capacity);
        for (int word = 0; word < ecef_column_width(builder->shape.type); word++)
            builder->words[word] = repalloc_huge(builder->words[word], builder->capacity * sizeof(EcefWord));
    }
    memset(builder->kinds + first, ECEF_ROW_ORDINARY, count);
    return first;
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

static inline bool takes_srid(EcefBuilder *builder, int32 srid)
{
    if (builder->shape.srid == NO_SRID_YET)
        builder->shape.srid = srid;
    return srid == builder->shape.srid;
}

static inline bool is_too_far(const EcefStoredPoint *point)
{
    return ECEF_BEYOND(fabs(point->x) + fabs(point->y) + fabs(point->z), ECEF_MAX_COORDINATE);
}

static inline void put_geometry(EcefBuilder *builder, uint32 row, Datum value)
{
    struct varlena *geometry = (struct varlena *)DatumGetPointer(value);

    if (unlikely(VARATT_IS_EXTERNAL(geometry) || VARATT_IS_COMPRESSED(geometry)))
        geometry = pg_detoast_datum_packed(geometry);

    const EcefStoredPoint *point = ecef_geometry_as_point(geometry);
    if (likely(point && !is_too_far(point) && takes_srid(builder, ecef_geometry_srid(point->srid)))) {
        builder->words[0][row].f = point->x;
        builder->words[1][row].f = point->y;
        builder->words[2][row].f = point->z;
    } else {
        set_aside(builder, row, ECEF_ROW_ODD, (EcefWord){.i = keep_extra(builder, geometry)});
        builder->overflowed = (size_t)builder->extra.len > builder->limit;
    }
}

/* Copies values whose datums are their words, and returns whether they were. */
static bool copy_words(EcefType type, EcefWord *words, const Datum *values, uint32 count)
{
    bool beyond = false;

    if (type == ECEF_TYPE_INT4 || type == ECEF_TYPE_DATE) {
        for (uint32 i = 0; i < count; i++)
            words[i].i = DatumGetInt32(values[i]);
        return true;
    }
    if (type != ECEF_TYPE_INT8 && type != ECEF_TYPE_FLOAT8 && !ecef_type_is_timestamp(type))
        return false;
    memcpy(words, values, count * sizeof *words);
    for (uint32 i = 0; type == ECEF_TYPE_FLOAT8 && i < count; i++)
        beyond |= ECEF_BEYOND(words[i].f, ECEF_MAX_FLOAT);
    return !beyond;
}

static void put_scalars(EcefBuilder *builder, uint32 first, const Datum *values, const bool *nulls,
                        uint32 count)
{
    EcefType type = builder->shape.type;
    EcefWord *words = builder->words[0] + first;

    if (copy_words(type, words, values, count))
        return;
    for (uint32 i = 0; i < count && !builder->overflowed; i++) {
        if (nulls && nulls[i])
            continue;
        /* Compressed batches repeat one datum for many rows. */
        bool repeats = i > 0 && values[i] == values[i - 1] && !(nulls && nulls[i - 1]);
        words[i] = repeats ? words[i - 1] : ecef_word_from_datum(type, values[i], builder->dictionary);
        if (ecef_type_is_float(type) && ECEF_BEYOND(words[i].f, ECEF_MAX_FLOAT))
            set_aside(builder, first + i, ECEF_ROW_ODD, words[i]);
        builder->overflowed = builder->owns_dictionary && builder->dictionary->bytes > builder->limit;
    }
}

void ecef_builder_append(EcefBuilder *builder, const Datum *values, const bool *nulls, uint32 count)
{
    uint32 first = ecef_builder_extend(builder, count);

    if (nulls && !memchr(nulls, true, count))
        nulls = NULL;
    if (builder->shape.type != ECEF_TYPE_GEOMETRY) {
        put_scalars(builder, first, values, nulls, count);
    } else {
        for (uint32 i = 0; i < count && !builder->overflowed; i++)
            if (!nulls || !nulls[i])
                put_geometry(builder, first + i, values[i]);
    }
    for (uint32 i = 0; nulls && i < count; i++)
        if (nulls[i])
            set_aside(builder, first + i, ECEF_ROW_NULL, (EcefWord){0});
}

ECEF_SIMD void ecef_builder_repeat(EcefBuilder *builder, Datum value, bool is_null, uint32 count)
{
    if (count == 0)
        return;
    ecef_builder_append(builder, &value, &is_null, 1);

    uint32 first = ecef_builder_extend(builder, count - 1);
    memset(builder->kinds + first, builder->kinds[first - 1], count - 1);
    for (int word = 0; word < ecef_column_width(builder->shape.type); word++) {
        int64 *words = &builder->words[word][first].i, repeated = words[-1];
        for (uint32 i = 0; i < count - 1; i++)
            words[i] = repeated;
    }
}

bool ecef_builder_append_points(EcefBuilder *builder, const char *first, size_t stride, uint32 count)
{
    const size_t head = 1 + offsetof(EcefStoredPoint, x);
    const EcefStoredPoint *model =
        stride == 1 + sizeof *model && VARATT_IS_SHORT(first) && !VARATT_IS_EXTERNAL(first)
            ? ecef_geometry_as_point((const struct varlena *)first)
            : NULL;

    if (!model || !takes_srid(builder, ecef_geometry_srid(model->srid)))
        return false;

    uint32 row = ecef_builder_extend(builder, count);
    EcefWord *x = builder->words[0] + row, *y = builder->words[1] + row, *z = builder->words[2] + row;
    for (uint32 i = 0; i < count; i++) {
        const char *stored = first + i * stride;
        const EcefStoredPoint *point = (const EcefStoredPoint *)(stored + 1);

        if (unlikely(memcmp(stored, first, head) != 0 || is_too_far(point))) {
            builder->shape.rows = row;
            return false;
        }
        x[i].f = point->x;
        y[i].f = point->y;
        z[i].f = point->z;
    }
    return true;
}

/* For a geometry that is not ordinary here or there. */
static void copy_geometry(EcefBuilder *builder, uint32 row, const EcefColumn *column, uint32 from)
{
    bool is_null;
    Datum geometry = ecef_column_datum(column, from, NULL, &is_null);

    if (!builder->overflowed)
        put_geometry(builder, row, geometry);
    pfree(DatumGetPointer(geometry));
}

void ecef_builder_gather(EcefBuilder *builder, const EcefColumn *column, const uint32 *rows, uint32 count)
{
    uint32 first = ecef_builder_extend(builder, count);
    bool is_geometry = builder->shape.type == ECEF_TYPE_GEOMETRY;
    bool moves = is_geometry && !takes_srid(builder, column->shape.srid);

    for (int word = 0; word < ecef_column_width(builder->shape.type); word++) {
        EcefWord *words = builder->words[word] + first;
        const EcefWord *source = column->words[word];

        for (uint32 i = 0; i < count; i++)
            words[i] = source[rows[i]];
        for (uint32 i = 0; column->recode && i < count; i++)
            words[i].i = column->recode[words[i].i];
    }
    for (uint32 i = 0; (column->kinds || moves) && i < count; i++) {
        EcefRowKind kind = column->kinds ? column->kinds[rows[i]] : ECEF_ROW_ORDINARY;

        if (is_geometry && (kind == ECEF_ROW_ODD || (kind == ECEF_ROW_ORDINARY && moves)))
            copy_geometry(builder, first + i, column, rows[i]);
        else if (kind != ECEF_ROW_ORDINARY)
            set_aside(builder, first + i, kind, builder->words[0][first + i]);
    }
}

void ecef_builder_reorder(EcefBuilder *builder, const uint32 *order)
{
    uint32 rows = builder->shape.rows;
    EcefWord *spare =
        MemoryContextAllocHuge(GetMemoryChunkContext(builder->kinds), builder->capacity * sizeof *spare);

    for (int word = 0; word < ecef_column_width(builder->shape.type); word++) {
        EcefWord *ordered = spare;

        spare = builder->words[word];
        for (uint32 row = 0; row < rows; row++)
            ordered[row] = spare[order[row]];
        builder->words[word] = ordered;
    }
    if (!builder->shape.all_ordinary) {
        const uint8 *kinds = memcpy(spare, builder->kinds, rows);

        for (uint32 row = 0; row < rows; row++)
            builder->kinds[row] = kinds[order[row]];
    }
    pfree(spare);
}

size_t ecef_builder_bytes(const EcefBuilder *builder)
{
    return builder->capacity * (ecef_column_width(builder->shape.type) * sizeof(EcefWord) + 1) +
           builder->extra.len;
}

ECEF_SIMD static void find_bounds(EcefBuilder *builder)
{
    EcefColumnShape *shape = &builder->shape;
    int64 min = PG_INT64_MAX, max = PG_INT64_MIN;
    const EcefWord *words = builder->words[0];
    const uint8 *kinds = builder->kinds;
    bool worthwhile =
        shape->type != ECEF_TYPE_GEOMETRY && !ecef_type_is_float(shape->type) && !builder->owns_dictionary;
    size_t rows = worthwhile ? shape->rows : 0;

    for (size_t row = 0; row < rows; row++) {
        int64 counts = -(int64)(kinds[row] == ECEF_ROW_ORDINARY), word = words[row].i & counts;
        int64 for_min = word | (PG_INT64_MAX & ~counts), for_max = word | (PG_INT64_MIN & ~counts);

        min = Min(min, for_min);
        max = Max(max, for_max);
    }
    shape->min = min <= max ? min : PG_INT64_MIN;
    shape->max = min <= max ? max : PG_INT64_MAX;
}

void ecef_builder_finish(EcefBuilder *builder, EcefColumn *column)
{
    find_bounds(builder);
    if (builder->owns_dictionary) {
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
