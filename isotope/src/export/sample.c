/* Reads the first lines of a source's files. */
#include "export/sample.h"

#include <json-c/json.h>
#include <sys/stat.h>
#include <zlib.h>

#include "export/sql.h"
#include "io/files.h"
#include "json/alike.h"

#define SAMPLED_FILES 16
#define SAMPLED_BYTES (1 << 20)

static bool is_sql_time(json_object *value, Type type)
{
    static const char form[] = "0000-00-00 00:00:00";
    const char *text = json_object_get_string(value);

    for (const char *wanted = form; *wanted; wanted++, text++)
        if (*wanted == '0' ? *text < '0' || *text > '9' : *text != *wanted)
            return false;

    size_t digits = *text == '.' ? strspn(++text, "0123456789") : 0;
    return digits <= (size_t)type.precision &&
           strcmp(text + digits, type.kind == TYPE_TIMESTAMP_LTZ ? "Z" : "") == 0;
}

static int column_of(const ExternalTable *table, const char *key)
{
    int found = -1;

    for (int c = 0; c < (int)table->columns.count; c++) {
        const char *name = table->columns.items[c].name;

        if (strcmp(name, key) == 0)
            return c;
        if (iso_json_keys_alike((Text){name, strlen(name)}, (Text){key, strlen(key)}))
            found = c;
    }
    return found;
}

static void note_key(ColumnSample *sample, const char *key, bool exact)
{
    for (size_t k = 0; k < sample->keys.count; k++)
        if (strcmp(sample->keys.items[k], key) == 0)
            return;

    const char *copy = iso_format("%s", key);
    ISO_APPEND(sample->keys, copy);
    if (exact) {
        sample->keys.items[sample->keys.count - 1] = sample->keys.items[0];
        sample->keys.items[0] = copy;
    }
}

static void note_row(const ExternalTable *table, json_object *row, ColumnSample *samples)
{
    if (!json_object_is_type(row, json_type_object))
        return;
    for (struct lh_entry *entry = json_object_get_object(row)->head; entry; entry = entry->next) {
        const char *key = lh_entry_k(entry);
        int c = column_of(table, key);

        if (c < 0 || !lh_entry_v(entry))
            continue;

        const TableColumn *column = &table->columns.items[c];
        note_key(&samples[c], key, strcmp(key, column->name) == 0);
        samples[c].other_times |=
            iso_type_is_timestamp(column->type) && !is_sql_time(lh_entry_v(entry), column->type);
    }
}

/* `more` says whether another value follows on the line. */
static json_object *parse_line(const char *line, bool *more)
{
    json_tokener *tokener = json_tokener_new();
    json_object *value = tokener ? json_tokener_parse_ex(tokener, line, -1) : NULL;
    const char *rest = value ? line + json_tokener_get_parse_end(tokener) : "";

    rest += strspn(rest, " \t\r");
    *more = *rest == '{' || *rest == '[';
    if (tokener)
        json_tokener_free(tokener);
    return value;
}

static void note_file(const ExternalTable *table, const char *path, char *text, ColumnSample *samples)
{
    gzFile file = gzopen(path, "rbe");
    int length = file ? gzread(file, text, SAMPLED_BYTES) : 0;

    gzclose(file);
    text[length < 0 ? 0 : length] = '\0';
    for (const char *line; (line = strsep(&text, "\n"));) {
        bool more;
        json_object *rows = parse_line(line, &more);

        note_row(table, rows, samples);
        for (size_t i = 0; json_object_is_type(rows, json_type_array) && i < json_object_array_length(rows);
             i++)
            note_row(table, json_object_array_get_idx(rows, i), samples);
        json_object_put(rows);
        if (more)
            iso_sql_refuse(iso_format("%s, which has several objects on a line outside an array", path));
    }
}

const ColumnSample *iso_sample_files(const char *path, const ExternalTable *table)
{
    ColumnSample *samples = ISO_NEW_ARRAY(ColumnSample, table->columns.count);
    char *text = iso_alloc(SAMPLED_BYTES + 1);
    FileList files = {0};
    struct stat status;

    if (stat(path, &status) == 0 && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        iso_files_list(path, &files);
    for (size_t f = 0; f < files.count && f < SAMPLED_FILES; f++)
        note_file(table, files.items[f].path, text, samples);
    iso_free(text);
    return samples;
}
