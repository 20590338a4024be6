/* Restates a side's comparisons in a table's own columns, for its constraints and its indexes. */
#include "storage/exclusion.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/pg_am.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"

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

static List *comparisons_on(Oid relation, const EcefQuery *query, int side)
{
    Renaming renaming = {relation, query->input_names};
    List *comparisons = NIL;
    ListCell *cell;

    foreach (cell, ecef_filters_of_side(query, side))
        if (IsA(lfirst(cell), OpExpr) || IsA(lfirst(cell), ScalarArrayOpExpr))
            comparisons = lappend(comparisons, to_table_columns(lfirst(cell), &renaming));
    return comparisons;
}

bool ecef_table_is_excluded(Oid relation, const EcefQuery *query, int side)
{
    List *comparisons = comparisons_on(relation, query, side);
    Relation table = table_open(relation, AccessShareLock);
    bool excluded = comparisons != NIL && predicate_refuted_by(constraints_of(table), comparisons, false);

    table_close(table, NoLock);
    return excluded;
}

/* For a comparison of the index's first column with a constant, or with any of an array of them. */
static bool make_key(Relation index, Node *comparison, ScanKey key)
{
    const ScalarArrayOpExpr *list = IsA(comparison, OpExpr) ? NULL : (ScalarArrayOpExpr *)comparison;
    List *args = list ? list->args : ((OpExpr *)comparison)->args;
    Oid operator_oid = list ? list->opno : ((OpExpr *)comparison)->opno, left, right;
    bool swapped = !list && IsA(linitial(args), Const);
    Node *column = swapped ? llast(args) : linitial(args);
    const Const *value = swapped ? linitial(args) : llast(args);
    int strategy;

    if (IsA(column, RelabelType))
        column = (Node *)((RelabelType *)column)->arg;
    if (swapped)
        operator_oid = get_commutator(operator_oid);
    if (!IsA(column, Var) || ((Var *)column)->varattno != index->rd_index->indkey.values[0] ||
        !IsA(value, Const) || (list && !list->useOr) ||
        exprInputCollation(comparison) != index->rd_indcollation[0] ||
        !op_in_opfamily(operator_oid, index->rd_opfamily[0]))
        return false;
    get_op_opfamily_properties(operator_oid, index->rd_opfamily[0], false, &strategy, &left, &right);
    ScanKeyEntryInitialize(key, (list ? SK_SEARCHARRAY : 0) | (value->constisnull ? SK_ISNULL : 0), 1,
                           strategy, right, index->rd_indcollation[0], get_opcode(operator_oid),
                           value->constvalue);
    return true;
}

/* Stops once there are more than `most`, which is also the answer of an index that cannot tell. */
static double count_matches(Relation table, Relation index, List *comparisons, Snapshot snapshot, double most)
{
    ScanKey keys = palloc(list_length(comparisons) * sizeof *keys);
    int key_count = 0;
    double matches = 0;
    ListCell *cell;

    if (index->rd_rel->relam == BTREE_AM_OID && index->rd_index->indisvalid &&
        !RelationGetIndexPredicate(index))
        foreach (cell, comparisons)
            key_count += make_key(index, lfirst(cell), &keys[key_count]);
    if (key_count == 0)
        return most + 1;

    IndexScanDesc scan = index_beginscan(table, index, snapshot, key_count, 0);
    index_rescan(scan, keys, key_count, NULL, 0);
    for (; matches <= most && index_getnext_tid(scan, ForwardScanDirection); matches++)
        CHECK_FOR_INTERRUPTS();
    index_endscan(scan);
    return matches;
}

bool ecef_table_has_few_matches(Oid relation, const EcefQuery *query, int side, Snapshot snapshot,
                                double *budget)
{
    List *comparisons = comparisons_on(relation, query, side);
    Relation table = table_open(relation, AccessShareLock);
    double fewest = *budget + 1;
    ListCell *cell;

    foreach (cell, RelationGetIndexList(table)) {
        Relation index = index_open(lfirst_oid(cell), AccessShareLock);

        fewest = count_matches(table, index, comparisons, snapshot, fewest - 1);
        index_close(index, NoLock);
    }
    table_close(table, NoLock);
    *budget -= fewest;
    return *budget >= 0;
}
