/* Skips chunks and partitions by values that the planner did not know: parameters, now() and the like. */
#include "storage/scan.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"

typedef struct Renaming {
    Oid table;
    List *input_names;
} Renaming;

static Node *to_table_columns(Node *node, void *context)
{
    const Renaming *renaming = context;

    if (!node || !IsA(node, Var))
        return expression_tree_mutator(node, to_table_columns, context);

    const Var *input = (Var *)node;
    const char *name = strVal(list_nth(renaming->input_names, input->varattno - 1));
    return (Node *)makeVar(1, get_attnum(renaming->table, name), input->vartype, input->vartypmod,
                           input->varcollid, 0);
}

static List *constraints_of(Relation table)
{
    const TupleConstr *declared = RelationGetDescr(table)->constr;
    List *constraints = table->rd_rel->relispartition ? RelationGetPartitionQual(table) : NIL;

    for (int i = 0; declared && i < declared->num_check; i++)
        if (declared->check[i].ccvalid)
            constraints = lappend(constraints, stringToNode(declared->check[i].ccbin));
    return contain_mutable_functions((Node *)constraints) ? NIL : constraints;
}

bool ecef_table_is_excluded(Relation table, const EcefQuery *query, List *filters)
{
    Renaming renaming = {RelationGetRelid(table), query->input_names};
    List *comparisons = NIL;
    ListCell *cell;

    foreach (cell, filters)
        if (IsA(lfirst(cell), OpExpr) || IsA(lfirst(cell), ScalarArrayOpExpr))
            comparisons = lappend(comparisons, to_table_columns(lfirst(cell), &renaming));
    return comparisons != NIL && predicate_refuted_by(constraints_of(table), comparisons, false);
}
