/* A table that queries read: what its CREATE TABLE says, where its rows are, and what reading them has shown.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    COLUMN_INTEGER,
    COLUMN_DECIMAL,
    COLUMN_FLOAT,
    COLUMN_BOOLEAN,
    COLUMN_TEXT, /* also what JSON holds as text, such as a date */
    COLUMN_TIME,
    COLUMN_ZONED_TIME,
    COLUMN_NESTED,
} ColumnKind;

typedef struct {
    const char *name, *type;
    ColumnKind kind;
    bool filled;    /* some row has a value for it */
    double largest; /* the magnitude of a float; or how many milliseconds a time is ahead of its row's */
} Column;

/* It and its texts last as long as the command. */
typedef struct {
    const char *name;
    const char *definition; /* between the parentheses */
    Column *columns;        /* those that are stored */
    size_t count, capacity;
    const Column *time; /* the one that the watermark is for; NULL if there is none, or it is computed */
    bool has_watermark;
    int64_t delay_ms; /* of the watermark; -1 if unknown */
    bool is_auction;  /* one of the suite's three streams */
    bool is_lookup;   /* it is read once, from a file, and its rows are no events */
    size_t number;    /* among all the tables of the run */

    /* Its rows: the user's files until they are checked, then JSON Lines that every engine reads alike. */
    const char **files;
    size_t file_count;
    bool is_csv, needs_rewriting;
    char delimiter; /* 0 if it was not stated */
    const char *null_literal;
    const char *path, *topic;
    int partitions;

    /* From the last time that it was played. */
    int64_t rows, bytes, newest_ms;
    int64_t disorder_ms; /* the most that an event is older than an earlier one */
    uint64_t digest;     /* of a user's table */
    double read_ms;      /* the time that merely reading it takes; 0 until that is known */
} SourceTable;
