/* Loads and saves result files. */
#include "harness/compare/jsonl.h"

#include "harness/compare/value.h"
#include "harness/core/files.h"
#include "harness/core/lines.h"

#include <string.h>
#include <sys/stat.h>

/* Takes the array's punctuation off a line. False if it has nothing else. */
static bool unwrap(Lines *lines)
{
    size_t opening = strspn(lines->text, " \t[");
    char *text = lines->buffer + (lines->text - lines->buffer) + opening;
    for (lines->length -= opening; lines->length && strchr(",]", text[lines->length - 1]);)
        text[--lines->length] = '\0';
    lines->text = text;
    return lines->length > 0;
}

static bool load_file(Answer *answer, const char *path, const CompareRules *rules, bool takes_array,
                      Error *error)
{
    OWNED_LINES lines = {0};
    OWNED_RECORD record = {.rules = rules};
    if (!assay_lines_open(&lines, path, error))
        return false;
    for (bool in_array = false; assay_lines_next(&lines);) {
        in_array |= takes_array && lines.number == 1 && *lines.text == '[';
        if (in_array && !unwrap(&lines))
            continue;
        if (!assay_record_parse(&record, lines.text, lines.length, error))
            return assay_lines_blame(&lines, error);
        if (answer && !assay_answer_add(answer, &record, lines.number, error))
            return false;
    }
    return assay_lines_check(&lines, error);
}

static bool list_files(const char *path, Strings *files, Error *error)
{
    if (!assay_dir_exists(path)) {
        assay_strings_add(files, "%s", path);
        return true;
    }
    OWNED_STRINGS names = {0};
    bool ok = assay_dir_list(path, "", &names, error);
    for (size_t i = 0; i < names.count; i++)
        assay_strings_add(files, "%s/%s", path, names.items[i]);
    return ok;
}

static bool load(Answer *answer, const char *path, const CompareRules *rules, bool takes_array, Error *error)
{
    OWNED_STRINGS files = {0};
    bool ok = list_files(path, &files, error);
    struct stat status;
    for (size_t i = 0; answer && i < files.count; i++)
        assay_answer_expect(answer, stat(files.items[i], &status) == 0 ? status.st_size : 0);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = load_file(answer, files.items[i], rules, takes_array, error);
    return ok;
}

bool assay_jsonl_load(Answer *answer, const char *path, const CompareRules *rules, Error *error)
{
    return load(answer, path, rules, false, error);
}

bool assay_jsonl_load_output(Answer *answer, const char *path, const CompareRules *rules, Error *error)
{
    return load(answer, path, rules, true, error);
}

static bool save_part(void *context, const RowSet *rows, Error *error)
{
    const AtomicFile *file = context;
    OWNED_BUFFER line = {0};
    for (size_t i = 0; i < assay_rows_distinct(rows); i++) {
        const Row *row = assay_rows_at(rows, i);
        line.length = 0;
        assay_row_spell(rows, row, &line);
        for (int64_t copy = 0; copy < row->count; copy++)
            fprintf(file->stream, "%s\n", line.bytes);
        /* A retraction with no row to take back is a wrong answer, and the file must show it. */
        for (int64_t copy = 0; copy > row->count; copy--)
            fprintf(file->stream, "{\"" RETRACTION_KEY "\":true%s%s\n", row->size ? "," : "", line.bytes + 1);
    }
    return fflush(file->stream) == 0 || assay_fail(error, "cannot write %s: %m", file->path);
}

bool assay_jsonl_save(Answer *answer, const char *path, Error *error)
{
    AtomicFile file = {0};
    bool ok = assay_atomic_open(&file, path, error) && assay_answer_visit(answer, save_part, &file, error) &&
              assay_atomic_commit(&file, error);
    assay_atomic_discard(&file);
    return ok;
}
