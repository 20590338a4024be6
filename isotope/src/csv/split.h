/* Splits CSV into records and cells. */
#pragma once

#include "csv/settings.h"

typedef struct {
    const CsvFormat *format;
    const char *at, *end; /* a line feed comes last */
    bool in_record;       /* a cell is still to come */
    bool cut_short;       /* the bytes ended within a cell */
    const char *problem;  /* with the record so far */
} CsvSplitter;

typedef struct {
    Text written; /* without the quotes around it */
    bool quoted;
    bool has_escapes; /* or doubled quotes */
} CsvCell;

/* Moves to the start of a record, past any comments. False if there is none. */
bool iso_csv_find_record(CsvSplitter *splitter);

/* While `in_record`. The record's last cell takes its line break with it. */
CsvCell iso_csv_next_cell(CsvSplitter *splitter);

Text iso_csv_cell_text(const CsvFormat *format, CsvCell cell, Arena *arena);

/* For Format.frame. */
size_t iso_csv_frame(const void *context, Text bytes);
