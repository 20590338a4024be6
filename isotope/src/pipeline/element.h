/* Turns the elements of a JSON plan into nodes. */
#pragma once

#include "pipeline/property.h"
#include "plan/rows.h"

typedef struct {
    Json *json;
    const char *place;
    NodeList inputs; /* the last node of each input element */
} Element;

/* Each returns the element's last node. */
const Node *iso_build_file_source(const Element *element);
const Node *iso_build_kafka_source(const Element *element);
const Node *iso_build_file_sink(const Element *element);
const Node *iso_build_console_sink(const Element *element);
const Node *iso_build_kafka_sink(const Element *element);
const Node *iso_build_filter(const Element *element);
const Node *iso_build_map(const Element *element);
const Node *iso_build_union(const Element *element);
const Node *iso_build_tumble_window(const Element *element);
const Node *iso_build_slide_window(const Element *element);
const Node *iso_build_session_window(const Element *element);
const Node *iso_build_aggregate(const Element *element);
const Node *iso_build_join(const Element *element);
const Node *iso_build_interval_join(const Element *element);
const Node *iso_build_temporal_join(const Element *element);
const Node *iso_build_lookup_join(const Element *element);
const Node *iso_build_topn(const Element *element);
const Node *iso_build_deduplicate(const Element *element);

/* names.c: columns by name. */

/* "name", "left.name" or "`name`". Raises unless exactly one column has it. */
int iso_column_named(const Columns *columns, const char *name);
int iso_column_find(const Columns *columns, const char *qualifier, const char *name);

typedef struct {
    Scope base;
    const Columns *columns;
} ColumnScope;

ColumnScope iso_scope_of(const Columns *columns);

/* Binds the text of a property, and quotes it in any message. */
Expr *iso_bind_text(const Element *element, const char *property, const char *text, Scope *scope);
Expr *iso_bind_property(const Element *element, const char *property, const Columns *columns);

/* Adds the element's `select` to a projection. A name that the projection has already is redefined. */
void iso_bind_select(const Element *element, Scope *scope, ProjectNode *project);
