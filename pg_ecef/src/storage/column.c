/* Reads columns, and moves them to and from their flat form. */
#include "storage/column.h"

#include "frames/geometry.h"

void ecef_column_adopt_texts(EcefColumn *column, EcefDictionary *dictionary)
{
    const char *text = column->extra;
    bool same = true;

    if (column->shape.texts == 0)
        return;

    int64 *recode = palloc(column->shape.texts * sizeof *recode);
    column->shape.min = PG_INT64_MAX;
    column->shape.max = 0;
    for (uint32 code = 0; code < column->shape.texts; code++) {
        recode[code] = ecef_dictionary_code(dictionary, VARDATA(text), VARSIZE(text) - VARHDRSZ);
        same &= recode[code] == code;
        column->shape.min = Min(column->shape.min, recode[code]);
        column->shape.max = Max(column->shape.max, recode[code]);
        text += MAXALIGN(VARSIZE(text));
    }
    column->recode = same ? NULL : recode;
}

Datum ecef_column_datum(const EcefColumn *column, uint32 row, const EcefDictionary *dictionary, bool *is_null)
{
    EcefRowKind kind = column->kinds ? column->kinds[row] : ECEF_ROW_ORDINARY;
    EcefWord word = column->words[0][row];

    *is_null = kind == ECEF_ROW_NULL;
    if (*is_null)
        return 0;
    if (column->shape.type != ECEF_TYPE_GEOMETRY) {
        if (column->recode)
            word.i = column->recode[word.i];
        return ecef_word_to_datum(column->shape.type, word, dictionary);
    }
    if (kind == ECEF_ROW_ODD) {
        /* Some PostGIS functions write to their argument, and the column may be shared. */
        return PointerGetDatum(PG_DETOAST_DATUM_COPY(PointerGetDatum(column->extra + word.i)));
    }

    EcefVector point = {word.f, column->words[1][row].f, column->words[2][row].f};
    return PointerGetDatum(ecef_geometry_make_point(point, column->shape.srid));
}

EcefFlatLayout ecef_column_layout(const EcefColumnShape *shape)
{
    EcefFlatLayout layout = {.size = CACHELINEALIGN(sizeof *shape)};

    for (int word = 0; word < ecef_column_width(shape->type); word++) {
        layout.words[word] = layout.size;
        layout.size += CACHELINEALIGN(shape->rows * sizeof(EcefWord));
    }
    layout.kinds = layout.size;
    layout.extra = layout.kinds + (shape->all_ordinary ? 0 : CACHELINEALIGN(shape->rows));
    layout.size = layout.extra + shape->extra_bytes;
    return layout;
}

void ecef_column_flatten(const EcefColumn *column, char *flat)
{
    const EcefColumnShape *shape = &column->shape;
    EcefFlatLayout layout = ecef_column_layout(shape);

    memcpy(flat, shape, sizeof *shape);
    for (int word = 0; word < ecef_column_width(shape->type); word++)
        memcpy(flat + layout.words[word], column->words[word], shape->rows * sizeof(EcefWord));
    if (column->kinds)
        memcpy(flat + layout.kinds, column->kinds, shape->rows);
    memcpy(flat + layout.extra, column->extra, shape->extra_bytes);
}

void ecef_column_open(EcefColumn *column, const char *flat)
{
    const EcefColumnShape *shape = (const EcefColumnShape *)flat;
    EcefFlatLayout layout = ecef_column_layout(shape);

    *column = (EcefColumn){
        .shape = *shape,
        .kinds = shape->all_ordinary ? NULL : (const uint8 *)flat + layout.kinds,
        .extra = flat + layout.extra,
    };
    for (int word = 0; word < ecef_column_width(shape->type); word++)
        column->words[word] = (const EcefWord *)(flat + layout.words[word]);
}
