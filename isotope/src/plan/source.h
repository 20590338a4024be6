/* Where rows enter a plan. */
#pragma once

#include "io/external.h"
#include "plan/node.h"

/* A field of a ROW, which is itself a column or such a field. */
typedef struct {
    int parent, field;
} NestedField;

/* Its columns are the table's; then, without names, every field of a ROW at any depth, so that a query reads
 * one as it does a plain column; and last the event time, if that is computed. */
typedef struct {
    Node base;
    const ExternalTable *table;
    const TableReader *reader;
    Expr *time;    /* NULL without a watermark */
    int64_t delay; /* the watermark is this far behind the latest time; a row at the watermark is on time */
    int64_t idle_timeout;
    bool read_first; /* it is for a lookup join, and ends before any other source begins */

    ISO_LIST(NestedField) nested;
    int time_column; /* or -1 */
} SourceNode;

extern const NodeType iso_source_node;

/* Without a watermark. */
const Node *iso_source_new(const ExternalTable *table, const TableReader *reader);

/* One row, without columns. */
const Node *iso_source_one_row(const char *place);
bool iso_node_is_one_row(const Node *node);

/* The column that holds a field of the ROW in `parent`, or -1. */
int iso_source_nested_column(const SourceNode *source, int parent, int field);

/* The same expression over the source's columns, reading fields as columns. */
Expr *iso_source_flatten(const SourceNode *source, Expr *expr);
