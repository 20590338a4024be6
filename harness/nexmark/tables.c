/* Finds a table's files: in --input, where its options say, or beside its definition. */
#include "harness/nexmark/tables.h"
#include "harness/core/resources.h"

#include "harness/core/files.h"
#include "harness/nexmark/sql/create_table.h"

#include <string.h>
#include <strings.h>

#define MAX_FILES 1000

static const char *const auction_names[STREAM_COUNT] = {"person", "auction", "bid"};

static void add(Tables *tables, SourceTable *table)
{
    table->number = tables->count;
    tables->items = assay_keep_growing(tables->items, &tables->capacity, tables->count + 1, sizeof table);
    tables->items[tables->count++] = table;
}

/* DIR/NAME with one of the usual endings, or NULL. */
static const char *find_by_name(const char *dir, const char *name)
{
    static const char *const endings[] = {"jsonl",  "jsonl.gz", "json",   "json.gz",
                                          "ndjson", "csv",      "csv.gz", "tsv"};
    for (size_t i = 0; dir && i < COUNT_OF(endings); i++) {
        OWNED char *path = assay_format("%s/%s.%s", dir, name, endings[i]);
        if (assay_file_exists(path))
            return KEEP_FORMAT("%s", path);
    }
    return NULL;
}

static void set_file(SourceTable *table, const char *path)
{
    const char *ending = strchr(basename(path), '.');
    assay_table_set_file(table, path);
    table->is_csv = ending && (strcasestr(ending, ".csv") || strcasestr(ending, ".tsv"));
}

bool assay_tables_open(Tables *tables, Error *error)
{
    OWNED char *path =
        assay_resource_require("suites/nexmark/tables.sql", "the installation is incomplete", error);
    QueryFiles files = {0};
    if (!path || !assay_query_files_read(&files, path, false, error) ||
        !assay_script_read(&tables->suite, files.items, error))
        return false;
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++) {
        const SqlStatement *definition = assay_script_find(&tables->suite, auction_names[stream]);
        SourceTable *table = definition ? assay_table_parse(definition, assay_json_lasting(), error) : NULL;
        if (!table)
            return definition ? false : assay_fail(error, "%s has no table %s", path, auction_names[stream]);
        const char *found = find_by_name(tables->input, table->name);
        if (tables->input)
            set_file(table, found ? found : KEEP_FORMAT("%s/%s.jsonl", tables->input, table->name));
        table->is_auction = true;
        add(tables, table);
    }
    return true;
}

/* As in Flink, a folder stands for the files in it, but for those that start with a dot or an underscore. */
static bool set_folder(SourceTable *table, const char *dir, Error *error)
{
    OWNED_STRINGS names = {0};
    if (!assay_dir_list(dir, "", &names, error))
        return false;
    const char **files = KEEP_NEW(names.count, const char *);
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i] != '_')
            files[count++] = KEEP_FORMAT("%s/%s", dir, names.items[i]);
    if (count == 0 || count > MAX_FILES)
        return assay_fail(error, "%s has %zu files, and a table takes from 1 to %d", dir, count, MAX_FILES);
    set_file(table, files[0]);
    table->files = files;
    table->file_count = count;
    table->needs_rewriting = count > 1;
    return true;
}

/* The engines read a converted copy, so an option that the conversion does not follow would be lost. */
static bool follow_csv_options(SourceTable *table, json_object *options, Error *error)
{
    json_object_object_foreach (options, key, value) {
        const char *text = json_object_get_string(value);
        if (strcmp(key, "csv.field-delimiter") == 0)
            table->delimiter = (char)(strcmp(text, "\\t") == 0 ? '\t' : *text);
        else if (strcmp(key, "csv.null-literal") == 0)
            table->null_literal = KEEP_FORMAT("%s", text);
        else if (strncmp(key, "csv.", strlen("csv.")) == 0 && strcmp(key, "csv.ignore-parse-errors") != 0 &&
                 strcasecmp(text, "false") != 0 &&
                 !(strcmp(key, "csv.quote-character") == 0 && strcmp(text, "\"") == 0))
            return assay_fail(error, "the harness converts CSV for all engines, and does not follow '%s'",
                              key);
    }
    return true;
}

static bool follow_options(SourceTable *table, const char *dir, json_object *options, Error *error)
{
    const char *path = assay_json_text(options, "path"), *format = assay_json_text(options, "format");

    path += strncmp(path, "file://", strlen("file://")) == 0 ? strlen("file://") : 0;
    const char *beside = KEEP_FORMAT("%s/%s", dir, path);
    path = *path != '/' && (assay_file_exists(beside) || !assay_file_exists(path)) ? beside
                                                                                   : KEEP_FORMAT("%s", path);
    if (format && strcmp(format, "json") != 0 && strcmp(format, "csv") != 0)
        return assay_fail(error, "its format is %s, and the harness reads json and csv", format);
    if (!assay_dir_exists(path))
        set_file(table, path);
    else if (!set_folder(table, path, error))
        return false;
    table->is_csv = format ? strcmp(format, "csv") == 0 : table->is_csv;
    return true;
}

/* The suite's side input has no file until the run writes one. */
static bool find_files(const Tables *tables, SourceTable *table, const QueryFile *file, json_object *options,
                       Error *error)
{
    OWNED char *data = assay_format("%s/data", file->dir);
    const char *found = find_by_name(tables->input, table->name);
    if (!follow_csv_options(table, options, error))
        return false;
    if (!found && assay_json_text(options, "path"))
        return follow_options(table, file->dir, options, error);
    found = found ? found : find_by_name(file->dir, table->name);
    found = found ? found : find_by_name(data, table->name);
    if (found)
        set_file(table, found);
    return found || !file->is_users ||
           assay_fail(
               error,
               "it has no rows; give it a 'path', or put %s.jsonl or %s.csv beside this file or in --input",
               table->name, table->name);
}

static bool is_same(const SourceTable *a, const SourceTable *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->definition, b->definition) == 0 &&
           a->is_lookup == b->is_lookup && a->delimiter == b->delimiter &&
           (a->null_literal && b->null_literal ? strcmp(a->null_literal, b->null_literal) == 0
                                               : a->null_literal == b->null_literal) &&
           (a->is_auction || a->path == b->path ||
            (assay_file_is_same(a->path, b->path) && a->file_count == b->file_count));
}

/* Parameters stay in the definition, since a live run may change them. */
static bool expand_options(json_object *options, json_object *values, Error *error)
{
    const char *path = assay_json_text(options, "path");
    OWNED_BUFFER quoted = {0};
    OWNED_BUFFER expanded = {0};
    if (!path)
        return true;
    assay_sql_quote(path, '\'', &quoted);
    if (!assay_sql_expand(quoted.bytes, values, DIALECT_FLINK, &expanded, error))
        return false;
    OWNED char *text = assay_sql_unquote(assay_sql_token(expanded.bytes));
    assay_json_set_text(options, "path", text);
    return true;
}

bool assay_tables_bind(Tables *tables, Query *query, const SqlStatement *definition, bool is_versioned,
                       json_object *values, Error *error)
{
    OWNED_JSON *options = json_object_new_object();
    SourceTable *table = assay_table_parse(definition, options, error);
    if (!table)
        return false;
    table->is_lookup = is_versioned && !table->has_watermark;
    bool is_given = find_by_name(tables->input, table->name);
    if (!((is_given || expand_options(options, values, error)) &&
          find_files(tables, table, &definition->file, options, error)))
        return assay_fail_within(error, "%s:%d: the table %s", definition->file.path, definition->line,
                                 table->name);
    size_t known = definition->file.is_users ? STREAM_COUNT : 0;
    while (known < tables->count && !is_same(tables->items[known], table))
        known++;
    if (known == tables->count)
        add(tables, table);
    query->tables =
        assay_keep_growing(query->tables, &query->table_capacity, query->table_count + 1, sizeof table);
    query->tables[query->table_count++] = tables->items[known];
    return true;
}
