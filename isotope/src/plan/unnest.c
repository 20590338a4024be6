/* The node of UNNEST. */
#include "plan/unnest.h"

static void unnest_derive(Node *node)
{
    Type type = ((const UnnestNode *)node)->collection->type;

    iso_node_mirror(node);
    node->has_key = false;
    for (int i = 0; type.children && i < (type.kind == TYPE_MAP ? 2 : 1); i++)
        iso_node_add_column(node, NULL, iso_type_nullable(iso_type_child(type, i)));
    iso_node_add_column(node, NULL, TYPE_OF(INT));
}

static void unnest_visit(Node *node, NodeVisitor *visitor)
{
    iso_visit_expr(visitor, node, 0, &((UnnestNode *)node)->collection);
    iso_visit_number(visitor, ((UnnestNode *)node)->keeps_empty);
}

const NodeType iso_unnest_node = {"unnest", sizeof(UnnestNode), .derive = unnest_derive,
                                  .visit = unnest_visit};

const Node *iso_unnest_new(const char *place, const Node *input, Expr *collection, bool keeps_empty)
{
    UnnestNode *unnest = iso_node_new(&iso_unnest_node, place, input);

    unnest->collection = collection;
    unnest->keeps_empty = keeps_empty;
    return iso_node_finish(unnest);
}
