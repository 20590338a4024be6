/* Folds lines of output into the table that they leave. differential/final-table.ts is its twin. */
#include "final_table.h"

#include <glob.h>
#include <json-c/json.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SHOWN_ROWS 5

/* json-c would clamp a long integer, so each number becomes a string that starts with a mark. */
static json_object *parse_keeping_numbers(const char *line)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    for (bool quoted = false; *line; line++) {
        if (!quoted && strchr("-0123456789", *line)) {
            int digits = (int)strspn(line, "-+.eE0123456789");
            fprintf(out, "\"\\u0001%.*s\"", digits, line);
            line += digits - 1;
            continue;
        }
        quoted ^= *line == '"';
        if (*line == '\\' && line[1])
            fputc(*line++, out);
        fputc(*line, out);
    }
    fclose(out);
    json_tokener *parser = json_tokener_new_ex(256);
    json_tokener_set_flags(parser, JSON_TOKENER_STRICT);
    json_object *value = json_tokener_parse_ex(parser, text, (int)length + 1);
    json_tokener_free(parser);
    free(text);
    return value;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void print_with_sorted_keys(FILE *out, json_object *value)
{
    if (json_object_is_type(value, json_type_array)) {
        fputc('[', out);
        for (size_t i = 0; i < json_object_array_length(value); i++)
            print_with_sorted_keys(out, json_object_array_get_idx(value, i));
        fputc(']', out);
    } else if (json_object_is_type(value, json_type_object)) {
        const char **names = calloc(json_object_object_length(value) + 1, sizeof *names);
        size_t count = 0;
        for (struct lh_entry *entry = json_object_get_object(value)->head; entry; entry = entry->next)
            names[count++] = lh_entry_k(entry);
        qsort(names, count, sizeof *names, by_text);
        fputc('{', out);
        for (size_t i = 0; i < count; i++) {
            fprintf(out, "%zu:%s", strlen(names[i]), names[i]);
            print_with_sorted_keys(out, json_object_object_get(value, names[i]));
        }
        fputc('}', out);
        free(names);
    } else {
        fprintf(out, "%s,", json_object_to_json_string(value));
    }
}

/* Returns the row that a line inserts or retracts. */
static json_object *unwrap_change(json_object *line, bool *retracts)
{
    json_object *before, *after;
    if (json_object_object_length(line) == 3 && json_object_object_get(line, "op") &&
        json_object_object_get_ex(line, "before", &before) &&
        json_object_object_get_ex(line, "after", &after) && !before != !after) {
        *retracts = !after;
        return after ? after : before;
    }
    *retracts = json_object_get_boolean(json_object_object_get(line, "_retract"));
    if (*retracts)
        json_object_object_del(line, "_retract");
    return line;
}

static char *row_key(const char *line, bool *retracts)
{
    json_object *object = line[0] == '{' ? parse_keeping_numbers(line) : NULL;
    if (!object)
        return strdup(line);
    char *key;
    size_t length;
    FILE *out = open_memstream(&key, &length);
    print_with_sorted_keys(out, unwrap_change(object, retracts));
    fclose(out);
    json_object_put(object);
    return key;
}

/* Takes `line`. */
static void add_change(FinalTable *table, char *line)
{
    bool retracts = false;
    char *key = row_key(line, &retracts);
    if (!retracts) {
        table->rows = reallocarray(table->rows, table->count + 1, sizeof(TableRow));
        table->rows[table->count++] = (TableRow){line, key};
        return;
    }
    size_t after = table->count;
    while (after > 0 && strcmp(table->rows[after - 1].key, key) != 0)
        after--;
    if (after > 0) {
        TableRow *row = &table->rows[after - 1];
        free(row->line);
        free(row->key);
        memmove(row, row + 1, (table->count-- - after) * sizeof *row);
    } else if (!table->stray) {
        table->stray = strdup(line);
    }
    free(key);
    free(line);
}

void table_add_lines(FinalTable *table, const char *lines)
{
    while (*(lines += strspn(lines, "\n"))) {
        size_t length = strcspn(lines, "\n");
        add_change(table, strndup(lines, length));
        lines += length;
    }
}

/* So that part-10 follows part-9. */
static int by_version(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_folder(FinalTable *table, const char *path)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*", path);
    glob_t found;
    if (glob(pattern, GLOB_NOSORT, NULL, &found) != 0)
        return;
    qsort(found.gl_pathv, found.gl_pathc, sizeof(char *), by_version);
    for (size_t i = 0; i < found.gl_pathc; i++)
        table_add_path(table, found.gl_pathv[i]);
    globfree(&found);
}

void table_add_path(FinalTable *table, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    if (S_ISDIR(status.st_mode)) {
        add_folder(table, path);
        return;
    }
    FILE *in = fopen(path, "r");
    if (!in)
        abort();
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, in) > 0;)
        table_add_lines(table, line);
    free(line);
    fclose(in);
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const TableRow *)a)->key, ((const TableRow *)b)->key);
}

static void sort(FinalTable *table)
{
    if (table->count)
        qsort(table->rows, table->count, sizeof(TableRow), by_key);
}

/* Both are sorted. Returns the number of rows that `of` has and `over` lacks. */
static size_t report_surplus(const FinalTable *of, const FinalTable *over, const char *label, FILE *report)
{
    size_t surplus = 0;
    for (size_t i = 0, j = 0; i < of->count; i++) {
        while (j < over->count && by_key(&over->rows[j], &of->rows[i]) < 0)
            j++;
        if (j < over->count && by_key(&over->rows[j], &of->rows[i]) == 0)
            j++;
        else if (surplus++ < SHOWN_ROWS)
            fprintf(report, "  %s %s\n", label, of->rows[i].line);
    }
    if (surplus > SHOWN_ROWS)
        fprintf(report, "  %s %zu more\n", label, surplus - SHOWN_ROWS);
    return surplus;
}

bool table_equals(FinalTable *actual, FinalTable *expected, bool ordered, FILE *report)
{
    if (actual->stray) {
        fprintf(report, "  %s retracts a row that is not there\n", actual->stray);
        return false;
    }
    for (size_t i = 0; ordered && i < actual->count && i < expected->count; i++)
        if (by_key(&actual->rows[i], &expected->rows[i]) != 0) {
            fprintf(report, "  row %zu is %s\n  and should be %s\n", i + 1, actual->rows[i].line,
                    expected->rows[i].line);
            return false;
        }
    sort(actual);
    sort(expected);
    size_t missing = report_surplus(expected, actual, "missing:", report);
    return missing + report_surplus(actual, expected, "extra:  ", report) == 0;
}

void table_free(FinalTable *table)
{
    for (size_t i = 0; i < table->count; i++) {
        free(table->rows[i].line);
        free(table->rows[i].key);
    }
    free(table->rows);
    free(table->stray);
}
