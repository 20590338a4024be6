/* The rows of delimited text, one at a time. */
#pragma once

#include "harness/core/memory.h"

#include <csv.h>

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
#define OWNED_SHEET __attribute__((cleanup(assay_sheet_close))) Sheet
