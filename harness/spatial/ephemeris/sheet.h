/* The rows of delimited text, one at a time. */
#pragma once

#include "harness/core/memory.h"

#include <csv.h>

#define SHEET_DELIMITERS ",;\t|"
#define SHEET_MOST_TITLE_ROWS 100

typedef struct {
    Strings cells; /* of the current row, trimmed */
    int line;      /* on which that row starts */
    bool broken;   /* that row never ends, or is too long to be one */

    /* Private. */
    struct csv_parser parser;
    const char *rest;
    int lines_read;
    bool row_ended;
} Sheet;

/* Every line of `text` ends with "\n". It must outlive the sheet. */
void assay_sheet_open(Sheet *sheet, const char *text, char delimiter);

/* Passes over rows with nothing in them. False at the end, and at a broken row. */
bool assay_sheet_next(Sheet *sheet);

void assay_sheet_close(Sheet *sheet);
/* Opens a zeroed sheet at the row that has this heading among others, whatever their delimiter. */
bool assay_sheet_find(Sheet *sheet, const char *text, const char *heading);

/* The first cell of the current row with this text, in any case; or -1. */
int assay_sheet_column(const Sheet *sheet, const char *heading);
/* "" for one that the row lacks. */
const char *assay_sheet_cell(const Sheet *sheet, int column);
/* Refuses a row with text beyond so many cells. */
bool assay_sheet_fits(const Sheet *sheet, size_t width, Error *error);
/* After the last row: refuses a broken one, and sets its line. */
bool assay_sheet_check(const Sheet *sheet, int *line, Error *error);
#define OWNED_SHEET __attribute__((cleanup(assay_sheet_close))) Sheet
