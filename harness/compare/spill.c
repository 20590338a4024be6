/* One file holds a run of rows for each write. A run has the parts in order, and an index says where. */
#include "harness/compare/spill.h"

#include "harness/compare/pairing.h"
#include "harness/core/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Followed by its cells. Each is its kind, its text's length, and its column and its text with their NULs. */
typedef struct {
    int64_t count, line;
    uint64_t cells;
} RowHeader;

typedef struct {
    off_t starts[SPILL_PARTS + 1];
} Run;

struct Spill {
    char *dir;
    int fd;
    off_t size;
    Run *runs;
    size_t run_count, run_capacity;
};

Spill *assay_spill_open(const char *dir, Error *error)
{
    OWNED char *path = assay_format("%s/assay-spill-XXXXXX", dir);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0) {
        assay_error_set(error, "cannot make a file in %s for rows that do not fit in memory: %m", dir);
        return NULL;
    }
    unlink(path);
    Spill *spill = assay_alloc(1, sizeof *spill);
    *spill = (Spill){.dir = assay_copy(dir), .fd = fd};
    return spill;
}

void assay_spill_close(Spill *spill)
{
    if (!spill)
        return;
    close(spill->fd);
    free(spill->dir);
    free(spill->runs);
    free(spill);
}

static void pack_row(const RowSet *rows, const Row *row, Buffer *out)
{
    RowHeader header = {row->count, row->line, 0};
    size_t start = out->length;
    assay_buffer_append(out, &header, sizeof header);
    Cell cell;
    for (size_t at = 0; assay_rows_next_cell(rows, row, &at, &cell); header.cells++) {
        assay_buffer_append(out, &(char){(char)cell.kind}, 1);
        assay_buffer_append(out, &(uint32_t){cell.length}, sizeof(uint32_t));
        assay_buffer_append(out, cell.column, strlen(cell.column) + 1);
        assay_buffer_append(out, cell.text, cell.length + 1);
    }
    memcpy(out->bytes + start, &header, sizeof header);
}

static const char *unpack_row(const char *at, RowSet *rows)
{
    RowHeader header;
    memcpy(&header, at, sizeof header);
    for (at += sizeof header; header.cells-- > 0;) {
        uint32_t length;
        memcpy(&length, at + 1, sizeof length);
        const char *column = at + 1 + sizeof length, *text = column + strlen(column) + 1;
        assay_rows_cell(rows, column, (CellKind)*at, text, length);
        at = text + length + 1;
    }
    assay_rows_end(rows, header.count, header.line);
    return at;
}

bool assay_spill_write(Spill *spill, const RowSet *rows, const Strings *free_columns, Error *error)
{
    /* A list of rows for each part, by their index plus one. */
    OWNED size_t *first = assay_alloc(SPILL_PARTS, sizeof *first);
    OWNED size_t *next = assay_alloc(assay_rows_distinct(rows), sizeof *next);
    for (size_t i = assay_rows_distinct(rows); i-- > 0;) {
        const Row *row = assay_rows_at(rows, i);
        size_t part = assay_row_split(rows, row, free_columns, NULL).high % SPILL_PARTS;
        next[i] = first[part];
        first[part] = row->count ? i + 1 : first[part];
    }
    spill->runs = assay_grow(spill->runs, &spill->run_capacity, spill->run_count + 1, sizeof(Run));
    Run *run = &spill->runs[spill->run_count++];
    run->starts[0] = spill->size;
    OWNED_BUFFER packed = {0};
    for (size_t part = 0; part < SPILL_PARTS; part++) {
        packed.length = 0;
        for (size_t i = first[part]; i; i = next[i - 1])
            pack_row(rows, assay_rows_at(rows, i - 1), &packed);
        if (!assay_write_all(spill->fd, packed.bytes, packed.length))
            return assay_fail(error, "cannot write to %s the rows that do not fit in memory: %m", spill->dir);
        run->starts[part + 1] = spill->size += (off_t)packed.length;
    }
    return true;
}

bool assay_spill_read(const Spill *spill, size_t part, RowSet *rows, Error *error)
{
    OWNED char *packed = NULL;
    size_t capacity = 0;
    for (const Run *run = spill->runs; run < spill->runs + spill->run_count; run++) {
        size_t size = run->starts[part + 1] - run->starts[part];
        if (size == 0)
            continue;
        packed = assay_grow(packed, &capacity, size, 1);
        if (pread(spill->fd, packed, size, run->starts[part]) != (ssize_t)size)
            return assay_fail(error, "cannot read back the rows that were put in %s: %m", spill->dir);
        for (const char *at = packed; at < packed + size;)
            at = unpack_row(at, rows);
    }
    return true;
}
