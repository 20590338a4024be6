/* Loads and saves result files. */
#include "harness/compare/jsonl.h"

#include "harness/compare/value.h"
#include "harness/core/files.h"
#include "harness/core/lines.h"

#include <sys/stat.h>

static bool load_file(RowSet *rows, const char *path, NumberReading numbers, Error *error)
{
    OWNED_LINES lines = {0};
    OWNED_RECORD record = {.numbers = numbers};
    if (!assay_lines_open(&lines, path, error))
        return false;
    while (assay_lines_next(&lines)) {
        if (!assay_record_parse(&record, lines.text, lines.length, error))
            return assay_lines_blame(&lines, error);
        assay_record_add_to(&record, rows, lines.number);
    }
    return assay_lines_check(&lines, error);
}

bool assay_jsonl_load(RowSet *rows, const char *path, NumberReading numbers, Error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return load_file(rows, path, numbers, error);
    OWNED_STRINGS names = {0};
    bool ok = assay_dir_list(path, "", &names, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        OWNED char *part = assay_format("%s/%s", path, names.items[i]);
        ok = load_file(rows, part, numbers, error);
    }
    return ok;
}

bool assay_jsonl_save(const RowSet *rows, const char *path, Error *error)
{
    AtomicFile file;
    if (!assay_atomic_open(&file, path, error))
        return false;
    OWNED_BUFFER line = {0};
    for (size_t i = 0; i < assay_rows_distinct(rows); i++) {
        const Row *row = assay_rows_at(rows, i);
        line.length = 0;
        assay_row_spell(rows, row, &line);
        for (int64_t copy = 0; copy < row->count; copy++)
            fprintf(file.stream, "%s\n", line.bytes);
        /* A retraction with no row to take back is a wrong answer, and the file must show it. */
        for (int64_t copy = 0; copy > row->count; copy--)
            fprintf(file.stream, "{\"" RETRACTION_KEY "\":true%s%s\n", row->size ? "," : "", line.bytes + 1);
    }
    return assay_atomic_commit(&file, error);
}
