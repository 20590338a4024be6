/* An export has a view for each element of the plan, which selects from the views of its inputs. They are the
 * items of a WITH clause, since Flink garbles a session with several keys in CREATE VIEW.
 *
 * Flink's windows and interval joins need a time attribute, and it loses one far more easily than Isotope
 * loses event time. So the attribute travels in a hidden column, and users' columns are plain timestamps that
 * are known to lie at some distance from it. Where no attribute is left, an element is written as ordinary
 * SQL with the same final table. */
#pragma once

#include "export/sql.h"
#include "plan/build.h"

#define HIDDEN_TIME "`$time`"
#define HIDDEN_START "`$start`"
#define HIDDEN_END "`$end`"

typedef struct {
    const char *sql;
    Type type;
    bool timed; /* its value is the time attribute's plus `lead` milliseconds */
    int64_t lead;
} Term;

typedef struct {
    bool has_time;   /* HIDDEN_TIME is there, and Flink's rows are inserts */
    bool has_bounds; /* HIDDEN_START and HIDDEN_END are there */
    bool windowed;   /* all three are the columns of one of Flink's tumbling or sliding windows */
    bool clock;      /* the attribute is processing time */
    bool slides;     /* those windows overlap */
    int64_t size;    /* of those windows */
    int64_t gap;     /* of sessions that the next Aggregate forms */
} Hidden;

typedef struct {
    const char *name;
    const Operator *op; /* the element's last */
    Term *columns;      /* per column of `op`; only visible ones have `sql` */
    Hidden hidden;
    bool updating;    /* Flink may retract its rows, even if Isotope does not */
    const char *hint; /* follows SELECT; may be NULL */
    Buffer select;
} View;

/* One item of a WITH clause. */
typedef struct {
    size_t element;
    const char *sql;
} Definition;

typedef struct {
    Buffer tables;
    ISO_LIST(Definition) views;
    NameList inserts;
    bool checkpoints, sessions; /* whether the plan has any */
} Script;

/* One element, on its way into the script. */
typedef struct {
    Script *script;
    Json *json;
    size_t position;
    bool *upstream; /* per element: it is this one or leads to it */
    const char *name;
    const Operator *op;
    ISO_LIST(const View *) inputs;
} Export;

/* Each adds an element to the script. Sinks return NULL. */
const View *iso_export_source(const Export *export);
const View *iso_export_sink(const Export *export);
const View *iso_export_filter(const Export *export);
const View *iso_export_map(const Export *export);
const View *iso_export_union(const Export *export);
const View *iso_export_window(const Export *export);
const View *iso_export_session(const Export *export);
const View *iso_export_aggregate(const Export *export);
const View *iso_export_join(const Export *export);
const View *iso_export_topn(const Export *export);
const View *iso_export_deduplicate(const Export *export);

/* view.c */

/* A view that selects nothing yet. It updates if an input does. */
View *iso_view_new(const Export *export);

void iso_view_select(View *view, int column, Term term);
void iso_view_select_hidden(View *view, const char *sql, const char *name);

/* Selects the visible columns, for an element that has them in the same places as its input. */
void iso_view_copy_columns(View *view, const View *input);
void iso_view_copy_hidden(View *view, Hidden hidden);

/* Defines a view. `from` is all that follows the word FROM. */
const View *iso_view_create(const Export *export, View *view, const char *from);

/* The visible columns, with commas between them. */
const char *iso_view_list_columns(const View *view);

/* Defines a view that only this element reads, and returns its name. */
const char *iso_view_step(const Export *export, const char *step, const char *query);

/* expression.c */

/* `groups` is NULL, or the keys of an Aggregate, which stand for the rows outside of aggregate functions. */
Term iso_export_expression(const char *text, const View *rows, const View *groups);

/* Adds the element's `select` to its view. */
void iso_export_select(const Export *export, View *view, const View *groups);
