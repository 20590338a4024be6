/* Folds lines of output into the table that they leave, and compares two tables as JSON. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    char *line;
    char *key; /* equal for two spellings of one row */
} TableRow;

/* Zero is an empty table. */
typedef struct {
    TableRow *rows; /* in the order of their inserts */
    size_t count;
    char *stray; /* the first row that was retracted and was not there */
} FinalTable;

void table_add_lines(FinalTable *table, const char *lines);

/* A file, or all under a folder whose names do not start with a dot. A path that is not there has no rows. */
void table_add_path(FinalTable *table, const char *path);

/* Says how they differ, if they do. Unless `ordered`, it sorts both. */
bool table_equals(FinalTable *actual, FinalTable *expected, bool ordered, FILE *report);

void table_free(FinalTable *table);
