/* An export has a view for each node of the plan, which selects from the views of its inputs. They are the
 * items of a WITH clause, since Flink garbles a session with several keys in CREATE VIEW.
 *
 * Flink's windows and interval joins need a time attribute, and it loses one far more easily than Isotope
 * loses event time. So the attribute travels in a hidden column, and users' columns are plain timestamps that
 * are known to lie at some distance from it. Where no attribute is left, a node is written as ordinary SQL
 * with the same final table. */
#pragma once

#include "export/sql.h"
#include "export/usage.h"
#include "plan/rows.h"

#define HIDDEN_TIME "`$time`"
#define HIDDEN_START "`$start`"
#define HIDDEN_END "`$end`"
#define HIDDEN_WATERMARK "`$watermark`"

typedef struct {
    const char *sql;
    Type type;
    bool timed; /* its value is the time attribute's plus `lead` milliseconds */
    int64_t lead;
} Term;

typedef struct {
    bool has_time;       /* HIDDEN_TIME is there, and Flink's rows are inserts */
    bool has_bounds;     /* HIDDEN_START and HIDDEN_END are there */
    bool has_watermark;  /* HIDDEN_WATERMARK is there: the row's own, since that of the stream is behind */
    bool windowed;       /* the time and the bounds are those of one of Flink's tumbling or sliding windows */
    bool clock;          /* the attribute is processing time */
    int64_t lag;         /* of Flink's watermark behind Isotope's, while the attribute is a source's */
    int64_t size, slide; /* of the windows that the attribute comes from */
    int64_t gap;         /* of sessions that the next aggregation forms */
} Hidden;

typedef struct View View;

struct View {
    const char *name;
    const Node *node;
    Term *columns; /* per column of the node; only the named ones and a window's bounds have `sql` */
    Hidden hidden;
    bool updating;    /* Flink may retract its rows, even if Isotope does not */
    const char *hint; /* follows SELECT; may be NULL */
    Buffer select;

    /* An aggregation is no view of its own: its columns are its keys, and the projection after it selects. */
    const View *grouped; /* its input */
    const char *from;
};

/* One item of a WITH clause. */
typedef struct {
    const Node *node;
    const char *sql;
} Definition;

typedef struct {
    PlanUsage usage;
    GuardedInputs guarded;
    NodeMap views;
    ISO_LIST(Definition) definitions;
    Buffer tables, inserts;
    size_t names;
    bool checkpoints, has_file_watermark, has_idle_timeout;
} Script;

/* One node, on its way into the script. */
typedef struct {
    Script *script;
    const Node *node;
    const Usage *usage;
    ISO_LIST(const View *) inputs;
    const char *name; /* once it has a view */
} Export;

/* Each adds a node to the script. A sink returns NULL. */
const View *iso_export_source(Export *export);
const View *iso_export_sink(Export *export);
const View *iso_export_filter(Export *export);
const View *iso_export_project(Export *export);
const View *iso_export_union(Export *export);
const View *iso_export_window(Export *export);
const View *iso_export_groups(Export *export);
const View *iso_export_join(Export *export);
const View *iso_export_rank(Export *export);

/* view.c */

/* A view that selects nothing yet, and updates if an input does. The first gives the node its name. */
View *iso_view_new(Export *export, const char *kind);

void iso_view_select(View *view, int column, Term term);
void iso_view_select_hidden(View *view, const char *sql, const char *name);

/* Selects the named columns, for a node that has them in the same places as its input. */
void iso_view_copy_columns(View *view, const View *input);
void iso_view_copy_hidden(View *view, Hidden hidden);

/* Fills in the terms of a window's bounds, and forgets the distances to an attribute that is gone. */
const View *iso_view_settle(View *view);

/* Defines a view. `from` is all that follows the word FROM. */
const View *iso_view_create(const Export *export, View *view, const char *from);

/* The named columns from FIRST_COLUMN on, with commas between them. */
const char *iso_view_list_columns(const View *view);

/* Defines a view that only this node reads, and returns its name. */
const char *iso_view_step(const Export *export, const char *step, const char *query);

/* Isotope's watermark as a row of the view arrives, which is null at first; or NULL if Flink has lost it. */
const char *iso_view_watermark(const View *view);

/* expression.c: an expression over the columns of a view. */
Term iso_export_expression(const Expr *expr, const View *view);
