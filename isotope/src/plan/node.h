/* The logical plan: a graph of typed nodes, which every front end builds. A finished node never changes, so
 * any number of others may read it. Each kind embeds a Node as the first member of its own struct, which
 * holds first what the node is to do, and then what `derive` concludes from that. */
#pragma once

#include "plan/column.h"

#define PLAN_MAX_DEPTH 2000
#define PLAN_MAX_COLUMNS 20000

typedef struct Node Node;
typedef ISO_LIST(const Node *) NodeList;

/* Sees all that a node is to do. */
typedef struct NodeVisitor NodeVisitor;
struct NodeVisitor {
    /* Returns the expression to keep. It reads the columns of the input `port`, or OWN_COLUMNS. */
    Expr *(*expr)(NodeVisitor *visitor, const Node *node, int port, Expr *expr);
    uint64_t digest; /* of the settings that are no expressions */
};

#define OWN_COLUMNS (-1)

typedef struct {
    const char *name;
    size_t size;
    bool keeps_state;

    /* Fills in the columns and all else that follows from the inputs. It may run again on a copy with other
     * inputs, so it starts each of its lists afresh. It raises only for what no rewrite could mend.
     * It sets `meaning` where state does not rest on all settings, and `sieve` to a condition of its own. */
    void (*derive)(Node *node);

    /* Calls the iso_visit functions on each setting, in a node that is not yet finished. */
    void (*visit)(Node *node, NodeVisitor *visitor);

    /* Optional, for a node that hands its input's columns on: makes it treat each value of one apart. */
    void (*partition_by)(Node *node, int column);
} NodeType;

struct Node {
    const NodeType *type;
    const char *place; /* the user's element or clause, for messages */
    NodeList inputs;
    int64_t ttl; /* its state goes this long after it was last written, if nothing else frees it; or 0 */

    Columns columns;
    WindowScope windows;
    bool updating; /* it emits retractions */
    bool ordered;  /* its rows keep the order of a source */
    bool bounded;  /* all its sources end by themselves */
    bool has_key;  /* no two live rows agree in `key` */
    ColumnList key;

    bool correlated; /* it, or a node before it, reads an enclosing query */
    int depth;
    uint64_t digest; /* equal for nodes that give the same rows */
    /* These are the same in every run, and checkpoints hold them. */
    uint64_t meaning; /* what its state stands for. Filters and projections on the way do not change it */
    uint64_t lineage; /* all that it does, and that the nodes before it do */
    uint64_t sieve;   /* the conditions that its retractions have met on their way */
};

/* An unfinished node. `input` may be NULL. */
void *iso_node_new(const NodeType *type, const char *place, const Node *input);
const Node *iso_node_finish(void *unfinished);

/* An unfinished copy, whose lists are its own. */
void *iso_node_copy(const Node *node);
const Node *iso_node_with_input(const Node *node, int port, const Node *input);

/* For `derive`: takes over the first input's columns and all that is known of them. */
void iso_node_mirror(Node *node);
int iso_node_add_column(Node *node, const char *name, Type type);

/* For `visit`. An expression may be NULL. A list of anything else needs ISO_OWN first. */
void iso_visit_expr(NodeVisitor *visitor, Node *node, int port, Expr **expr);
void iso_visit_exprs(NodeVisitor *visitor, Node *node, int port, ExprList *exprs);
void iso_visit_column(NodeVisitor *visitor, Node *node, int port, int column);
void iso_visit_number(NodeVisitor *visitor, int64_t number);

void *iso_copy_items(const void *items, size_t bytes);

#define ISO_OWN(list)                                                                                        \
    ((list).capacity = (list).count,                                                                         \
     (list).items = iso_copy_items((list).items, (list).count * sizeof *(list).items))

static inline const Node *iso_node_input(const Node *node, int port)
{
    return node->inputs.items[port];
}

static inline int iso_node_width(const Node *node)
{
    return (int)node->columns.count;
}

static inline Expr *iso_node_column(const Node *node, int column)
{
    return iso_column_expr(&node->columns, column);
}

static inline Timing iso_node_timing(const Node *node, const Expr *expr)
{
    return iso_timing_of(&node->columns, node->updating, expr);
}

/* Whether a node with one input names that input's column in any of its settings. */
bool iso_node_reads(const Node *node, int column);

/* The meaning of an expression over the node's columns. */
uint64_t iso_node_meaning_of(const Node *node, Expr *expr);

/* For `sieve`: the same of a condition, whatever the order of its conjuncts. It may be NULL. */
uint64_t iso_node_sieve_of(const Node *node, Expr *condition);

/* Whether an expression over the node's columns is PROCTIME(), even if rows have waited since it was read. */
bool iso_node_is_clock(const Node *node, Expr *expr);

/* What has been worked out for each of many nodes, known by their addresses or digests. Zero is empty. */
typedef struct {
    struct NodeMapSlot *slots;
    size_t count, capacity;
} NodeMap;

/* The value for a key, which starts as NULL. The address holds until the next call. */
const void **iso_node_map_at(NodeMap *map, uint64_t key);
