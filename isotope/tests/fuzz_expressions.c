/* Fuzzes the parsing, binding and running of expressions, one to a line, over values at the ends of each
 * type. */
#include <stdlib.h>
#include <string.h>

#include "expr/program.h"
#include "value/escape.h"

#define ROWS 5

/* Each letter names a column. The last row is null. */
static const struct {
    const char *names;
    Type type;
    const char *values[ROWS - 1];
} types[] = {
    {"ijk", {.kind = TYPE_INT}, {"0", "-1", "2147483647", "-2147483648"}},
    {"bc", {.kind = TYPE_BIGINT}, {"3", "-1", "9223372036854775807", "-9223372036854775808"}},
    {"de", {.kind = TYPE_DOUBLE}, {"2.675", "NaN", "1.7e308", "-4.9e-324"}},
    {"mn", {TYPE_DECIMAL, .precision = 10, .scale = 2}, {"0", "-0.45", "99999999.99", "1"}},
    {"w",
     {TYPE_DECIMAL, .precision = 38, .scale = 10},
     {"1e-10", "-1", "9999999999999999999999999999.9999999999", "2.5"}},
    {"srx", {.kind = TYPE_STRING}, {"", "a,ß😀%\\", " -12.5e3 ", "2020-02-29 1:2:3"}},
    {"tu",
     {TYPE_TIMESTAMP, .precision = 3},
     {"0001-01-01", "1969-12-31 23:59:59.999", "2020-02-29", "9999-12-31 23:59:59"}},
    {"f", {.kind = TYPE_FLOAT}, {"1.1", "NaN", "3.4e38", "-1e-45"}},
    {"h", {.kind = TYPE_TINYINT}, {"0", "-1", "127", "-128"}},
    {"y", {.kind = TYPE_BYTES}, {"", "a", "ß", "{\"a\":[1,null]}"}},
    {"a", {.kind = TYPE_DATE}, {"0001-01-01", "1969-12-31", "2020-02-29", "9999-12-31"}},
    {"o", {TYPE_TIME, .precision = 3}, {"00:00:00", "12:00:00.5", "01:02:03", "23:59:59.999"}},
    {"z",
     {TYPE_TIMESTAMP_LTZ, .precision = 9},
     {"0001-01-01", "1969-12-31 23:59:59.999999999", "2020-02-29", "9999-12-31 23:59:59"}},
    {"pq", {.kind = TYPE_BOOLEAN}, {"true", "false", "false", "true"}},
};

typedef struct {
    Scope scope;
    const char *text;
    int row; /* whose values stand in for the columns as constants; -1 for none */
    Vector columns[26];
    Arena arena;
} Trial;

/* Columns of one type start at different values, so that unlike ones meet. */
static Expr *value_at(size_t type, const char *letter, int row)
{
    const char *text =
        row < ROWS - 1 ? types[type].values[(row + letter - types[type].names) % (ROWS - 1)] : "";
    Value value = {.cell.text = {text, strlen(text)}};
    if (row == ROWS - 1)
        return iso_expr_constant(types[type].type, NULL_VALUE);
    return iso_expr_cast(iso_expr_constant(TYPE_OF(STRING), value), types[type].type, false);
}

static Expr *find_column(Scope *scope, const char *qualifier, const char *name)
{
    Trial *trial = (Trial *)scope;
    for (size_t type = 0; !qualifier && strlen(name) == 1 && type < ISO_LENGTH(types); type++) {
        const char *letter = strchr(types[type].names, *name);
        if (!letter)
            continue;
        if (trial->row >= 0)
            return value_at(type, letter, trial->row);
        Vector *column = &trial->columns[*name - 'a'];
        if (!column->cells) {
            *column = iso_vector_in(&trial->arena, types[type].type, ROWS);
            for (int row = 0; row < ROWS; row++)
                iso_vector_set(*column, types[type].type, row, value_at(type, letter, row)->value);
        }
        return iso_expr_column(*name - 'a', types[type].type);
    }
    iso_raise(ISO_ERROR_PLAN, "no such column");
}

/* Printing a value reads all of it. */
static void evaluate(void *context)
{
    Trial *trial = context;
    Expr *expr = iso_expr_cast(iso_expr_bind(iso_parse_expression(trial->text), &trial->scope),
                               TYPE_OF(STRING), false);
    if (trial->row < 0)
        iso_program_run(iso_program_new(&expr, 1), &(Batch){.count = ROWS, .columns = trial->columns}, 0);
}

/* These may rightly make strings of hundreds of megabytes, so they run only on constants, which have a lower
 * limit. */
static bool may_be_huge(const char *text)
{
    return strcasestr(text, "REPEAT") || strcasestr(text, "PAD");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A plan or a script is refused before that. */
    if (iso_utf8_valid_prefix((Text){(const char *)data, size}) < size)
        return 0;

    char *lines = strndup((const char *)data, size);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        Heap heap;
        iso_heap_init(&heap);
        Trial trial = {{.column = find_column}, line, .row = may_be_huge(line) ? (int)(size % ROWS) : -1};
        IsoError error;
        if (!iso_try(&heap, &error, evaluate, &trial) &&
            (error.status == ISO_ERROR_SYSTEM || !*error.message))
            abort();
        iso_heap_destroy(&heap);
    }
    free(lines);
    return 0;
}
