/* Encodes positions in COPY's binary format, with each point as PostGIS's extended WKB. */
#include "harness/spatial/data/copy.h"

#include "harness/core/progress.h"

#include <endian.h>
#include <string.h>

#define SEND_BYTES (1 << 20)
#define COLUMNS 4
#define POSTGRES_EPOCH_UNIX_MICROS 946684800000000LL

#define WKB_BIG_ENDIAN 0
#define WKB_POINT_WITH_Z_AND_SRID 0xA0000001
#define WKB_POINT_BYTES (1 + 4 + 4 + 3 * 8)
#define SRID_ECEF 4978

typedef struct {
    PGconn *db;
    Buffer pending;
    int64_t rows, size; /* without a size, it shows no progress */
} Stream;

static void put_integer(Buffer *out, uint64_t value, size_t bytes)
{
    uint64_t big_endian = htobe64(value);
    assay_buffer_append(out, (const char *)&big_endian + sizeof big_endian - bytes, bytes);
}

static void put_integer_field(Buffer *out, uint64_t value, size_t bytes)
{
    put_integer(out, bytes, 4);
    put_integer(out, value, bytes);
}

static void put_text_field(Buffer *out, const char *text)
{
    put_integer(out, strlen(text), 4);
    assay_buffer_append(out, text, strlen(text));
}

static void put_point_field(Buffer *out, const double point[3])
{
    put_integer(out, WKB_POINT_BYTES, 4);
    put_integer(out, WKB_BIG_ENDIAN, 1);
    put_integer(out, WKB_POINT_WITH_Z_AND_SRID, 4);
    put_integer(out, SRID_ECEF, 4);
    for (int axis = 0; axis < 3; axis++) {
        uint64_t bits;
        memcpy(&bits, &point[axis], sizeof bits);
        put_integer(out, bits, sizeof bits);
    }
}

static bool send_pending(Stream *stream)
{
    if (stream->size) {
        OWNED char *label = assay_format("loading %lld rows", (long long)stream->size);

        assay_progress_bar(label, (double)stream->rows / (double)stream->size);
    }

    int length = (int)stream->pending.length;
    stream->pending.length = 0;
    return PQputCopyData(stream->db, stream->pending.bytes, length) == 1;
}

static bool put_row(const Position *position, void *context)
{
    Stream *stream = context;
    Buffer *out = &stream->pending;
    put_integer(out, COLUMNS, 2);
    put_integer_field(out, position->unix_micros - POSTGRES_EPOCH_UNIX_MICROS, 8);
    put_integer_field(out, position->object_id, 4);
    put_text_field(out, assay_orbit_class_name(position->class));
    put_point_field(out, position->ecef);
    stream->rows++;
    return out->length < SEND_BYTES || send_pending(stream);
}

static bool begin(Stream *stream, Error *error)
{
    static const char signature[] = "PGCOPY\n\377\r\n"; /* with its NUL */

    if (!assay_db_run(stream->db, error,
                      "COPY positions (time, object_id, orbit, geom) FROM STDIN (FORMAT binary)"))
        return false;
    assay_buffer_append(&stream->pending, signature, sizeof signature);
    put_integer(&stream->pending, 0, 8); /* no flags, and no header extension */
    return true;
}

static bool end(Stream *stream, bool sent, Error *error)
{
    put_integer(&stream->pending, UINT16_MAX, 2);
    sent = sent && send_pending(stream);
    assay_buffer_free(&stream->pending);
    PQputCopyEnd(stream->db, sent ? NULL : "the rows could not be sent");

    OWNED_RESULT *result = PQgetResult(stream->db);
    OWNED_RESULT *more = PQgetResult(stream->db);

    return (PQresultStatus(result) == PGRES_COMMAND_OK && !more) || assay_db_blame(stream->db, result, error);
}

bool assay_copy_dataset(PGconn *db, const Dataset *dataset, Error *error)
{
    Stream stream = {.db = db, .size = dataset->rows};

    return begin(&stream, error) && end(&stream, assay_dataset_walk(dataset, put_row, &stream), error);
}

bool assay_copy_positions(PGconn *db, const Position *positions, size_t count, Error *error)
{
    Stream stream = {.db = db};
    bool sent = true;

    if (!begin(&stream, error))
        return false;
    for (size_t i = 0; i < count && sent; i++)
        sent = put_row(&positions[i], &stream);
    return end(&stream, sent, error);
}
