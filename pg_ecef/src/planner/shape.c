/* Restates a query as an EcefQuery: finds its tables, sorts its filters by side, and numbers its inputs. */
#include "planner/planner.h"

#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "compiler/code.h"

/* TimescaleDB marks so the filters that it derives from others for pruning, and removes them later. */
#define DERIVED_BY_TIMESCALEDB (-29811)

typedef struct Finder {
    PlannerInfo *root;
    EcefShape *shape;
    Relids functions; /* scalar functions in FROM, whose calls take the place of their columns */
    const char *problem;
} Finder;

static Node *function_call(const RangeTblEntry *entry)
{
    return linitial_node(RangeTblFunction, entry->functions)->funcexpr;
}

static bool is_scalar_function(const RangeTblEntry *entry)
{
    return entry->rtekind == RTE_FUNCTION && !entry->funcordinality && list_length(entry->functions) == 1 &&
           !expression_returns_set(function_call(entry)) && !contain_subplans(function_call(entry)) &&
           !type_is_rowtype(exprType(function_call(entry)));
}

/* Row-level security orders a policy before the user's filters, which steps evaluated eagerly would not keep.
 */
static bool is_plain_table(const RangeTblEntry *entry)
{
    return entry->rtekind == RTE_RELATION && !entry->tablesample && entry->securityQuals == NIL;
}

static bool find_tables(Finder *finder, Relids relids)
{
    RelOptInfo **tables = finder->shape->tables;
    int count = 0;

    for (int id = bms_next_member(relids, -1); id >= 0; id = bms_next_member(relids, id)) {
        const RangeTblEntry *entry = planner_rt_fetch(id, finder->root);

        if (is_scalar_function(entry))
            finder->functions = bms_add_member(finder->functions, id);
        else if (is_plain_table(entry) && count < ECEF_SIDES)
            tables[count++] = finder->root->simple_rel_array[id];
        else
            return false;
    }
    if (count == ECEF_SIDES && tables[0]->rows < tables[1]->rows) {
        RelOptInfo *smaller = tables[0];
        tables[0] = tables[1];
        tables[1] = smaller;
    }
    for (int side = 0; side < count; side++) {
        char *alias = planner_rt_fetch(tables[side]->relid, finder->root)->eref->aliasname;
        finder->shape->query.aliases = lappend(finder->shape->query.aliases, makeString(alias));
    }
    return count > 0;
}

static Node *to_input(Finder *finder, const Var *column, int side)
{
    EcefQuery *query = &finder->shape->query;
    char *name = get_attname(planner_rt_fetch(column->varno, finder->root)->relid, column->varattno, false);
    ListCell *input, *input_name;

    forboth (input, query->inputs, input_name, query->input_names)
        if (lfirst_node(Var, input)->varno == side + 1 && strcmp(strVal(lfirst(input_name)), name) == 0)
            return copyObjectImpl(lfirst(input));

    Var *added = makeVar(side + 1, list_length(query->inputs) + 1, column->vartype, column->vartypmod,
                         column->varcollid, 0);
    query->inputs = lappend(query->inputs, added);
    query->input_names = lappend(query->input_names, makeString(name));
    return copyObjectImpl(added);
}

static Node *restate(Node *node, void *context)
{
    Finder *finder = context;
    RelOptInfo **tables = finder->shape->tables;

    if (!node || !IsA(node, Var))
        return expression_tree_mutator(node, restate, context);

    const Var *column = (Var *)node;
    if (bms_is_member(column->varno, finder->functions) && column->varattno >= 0)
        return restate(function_call(planner_rt_fetch(column->varno, finder->root)), context);
    for (int side = 0; side < ECEF_SIDES && tables[side] && column->varattno > 0; side++)
        if (tables[side]->relid == (Index)column->varno)
            return to_input(finder, column, side);
    finder->problem = "a system column or a whole row";
    return (Node *)makeNullConst(column->vartype, column->vartypmod, column->varcollid);
}

static Node *restated(Finder *finder, void *expression)
{
    Node *result = restate(expression, finder);

    fix_opfuncids(result);
    return result;
}

/* Bit 0 is set if a restated expression uses side 0, and bit 1 for side 1. */
static int sides_used(Node *expression)
{
    List *columns = pull_var_clause(expression, PVC_RECURSE_PLACEHOLDERS);
    int sides = 0;
    ListCell *cell;

    foreach (cell, columns)
        sides |= 1 << (lfirst_node(Var, cell)->varno - 1);
    return sides;
}

static List *collect_filters(Node *tree, List *filters)
{
    ListCell *cell;

    if (IsA(tree, FromExpr)) {
        foreach (cell, ((FromExpr *)tree)->fromlist)
            filters = collect_filters(lfirst(cell), filters);
        return list_concat(filters, (List *)((FromExpr *)tree)->quals);
    }
    if (IsA(tree, JoinExpr)) {
        const JoinExpr *join = (JoinExpr *)tree;
        /* Only one that PostgreSQL has dropped gets here. It passes each left row, whatever its condition. */
        if (join->jointype == JOIN_LEFT)
            return collect_filters(join->larg, filters);
        return list_concat(collect_filters(join->rarg, collect_filters(join->larg, filters)),
                           (List *)join->quals);
    }
    return filters;
}

static Cost cost_per_row(PlannerInfo *root, Node *filter)
{
    QualCost cost;

    cost_qual_eval_node(&cost, filter, root);
    return cost.per_tuple;
}

/* Cheapest first and otherwise as written, as in a scan, so that a filter guards the same ones from errors.
 */
static List *insert_by_cost(PlannerInfo *root, List *ordered, Node *filter)
{
    Cost cost = cost_per_row(root, filter);
    int position = list_length(ordered);

    while (position > 0 && cost_per_row(root, list_nth(ordered, position - 1)) > cost)
        position--;
    return list_insert_nth(ordered, position, filter);
}

static bool is_derived(Node *filter)
{
    return (IsA(filter, OpExpr) && ((OpExpr *)filter)->location == DERIVED_BY_TIMESCALEDB) ||
           (IsA(filter, ScalarArrayOpExpr) &&
            ((ScalarArrayOpExpr *)filter)->location == DERIVED_BY_TIMESCALEDB);
}

/* Always true, but it evaluates the call, which may raise an error even if nothing uses its result. */
static Node *evaluation_of(Node *call)
{
    for (int i = 0; i < 2; i++) {
        NullTest *test = makeNode(NullTest);
        test->arg = (Expr *)call;
        test->nulltesttype = IS_NOT_NULL;
        test->location = -1;
        call = (Node *)test;
    }
    return call;
}

/* The filters on no column, those on tables, the functions in FROM, then the filters on their results. */
static List *ordered_filters(Finder *finder, List *written)
{
    PlannerInfo *root = finder->root;
    List *gates = NIL, *early = NIL, *late = NIL;
    ListCell *cell;

    foreach (cell, written) {
        Node *filter = lfirst(cell);
        Relids sources = pull_varnos(root, filter);
        List **stage = bms_overlap(sources, finder->functions) ? &late : &early;

        if (bms_is_empty(sources))
            gates = lappend(gates, filter);
        else if (!is_derived(filter))
            *stage = insert_by_cost(root, *stage, filter);
    }
    for (int id = bms_next_member(finder->functions, -1); id >= 0;
         id = bms_next_member(finder->functions, id))
        early = lappend(early, evaluation_of(function_call(planner_rt_fetch(id, root))));
    return list_concat(list_concat(gates, early), late);
}

/* The operands of an equality between the sides, in order of side; or NIL. */
static List *join_keys_of(Node *filter)
{
    if (!ecef_is_word_equality(filter))
        return NIL;

    Node *left = linitial(((OpExpr *)filter)->args), *right = lsecond(((OpExpr *)filter)->args);
    if (sides_used(left) == 1 && sides_used(right) == 2)
        return list_make2(left, right);
    return sides_used(left) == 2 && sides_used(right) == 1 ? list_make2(right, left) : NIL;
}

/* The share of all pairs that pass an equality, as the planner writes it. */
static double share_of_pairs(Finder *finder, const OpExpr *equality)
{
    double values = 1, rows = finder->shape->tables[0]->rows;
    ListCell *cell;

    foreach (cell, equality->args)
        values = Max(values, estimate_num_groups(finder->root, list_make1(lfirst(cell)), rows, NULL, NULL));
    return 1 / values;
}

/* Statistics may be missing, and then an equality of times is likely to pair the fewest rows. */
static double rank_as_key(List *keys, double share)
{
    return ecef_type_is_timestamp(ecef_type_of(exprType(linitial(keys)), -1)) ? share / 2 : share;
}

/* Of several equalities between the sides, the one that pairs the fewest rows is the key. */
static void distribute_filters(Finder *finder, List *written)
{
    EcefShape *shape = finder->shape;
    EcefQuery *query = &shape->query;
    Node *chosen = NULL;
    double least_share = 1;
    ListCell *cell;

    foreach (cell, written) {
        Node *filter = restated(finder, lfirst(cell));
        int sides = ecef_query_is_join(query) ? sides_used(filter) : 3;
        List **list = sides == 3 ? &query->filters : &query->side_filters[sides == 1 ? 0 : 1];
        List *keys = ecef_query_is_join(query) ? join_keys_of(filter) : NIL;
        double share = keys && IsA(lfirst(cell), OpExpr) ? share_of_pairs(finder, lfirst(cell)) : 1;

        *list = lappend(*list, filter);
        if (keys && (!chosen || rank_as_key(keys, share) < rank_as_key(query->join_keys, least_share))) {
            chosen = filter;
            query->join_keys = keys;
            least_share = share;
        }
    }
    query->filters = list_delete_ptr(query->filters, chosen);
    if (ecef_query_is_join(query))
        shape->pairs = shape->tables[0]->rows * shape->tables[1]->rows * least_share;
}

typedef struct Results {
    PlannerInfo *root;
    List *keys, *aggregates;
    List *used; /* in order of first use, so that the node seldom needs a projection */
} Results;

/* A primary key does not hold across the children of an inherited table. */
static bool is_determined(const Results *results, const Var *column)
{
    const RangeTblEntry *entry = planner_rt_fetch(column->varno, results->root);
    List *constraints = NIL;

    return entry->rtekind == RTE_RELATION && (!entry->inh || entry->relkind == RELKIND_PARTITIONED_TABLE) &&
           check_functional_grouping(entry->relid, column->varno, 0, results->keys, &constraints);
}

/*
 * A column that a primary key among the keys determines can join them. Any other would split the groups: it
 * is left over where the planner has rewritten a use of a key, as "NOT (a > b)" to "a <= b".
 */
static bool collect_results(Node *node, void *context)
{
    Results *results = context;

    if (!node)
        return false;
    if (IsA(node, Aggref))
        results->aggregates = list_append_unique(results->aggregates, node);
    else if (list_member(results->keys, node) || (IsA(node, Var) && is_determined(results, (Var *)node)))
        results->keys = list_append_unique(results->keys, node);
    else
        return IsA(node, Var) || IsA(node, GroupingFunc) || IsA(node, PlaceHolderVar) ||
               expression_tree_walker(node, collect_results, context);
    results->used = list_append_unique(results->used, node);
    return false;
}

static int position_in(List *list, Node *wanted)
{
    int position = 0;

    while (!equal(list_nth(list, position), wanted))
        position++;
    return position;
}

static bool find_results(Finder *finder, List *targets, List *having)
{
    EcefQuery *query = &finder->shape->query;
    Results results = {
        .root = finder->root,
        .keys = get_sortgrouplist_exprs(finder->root->parse->groupClause, finder->root->processed_tlist)};
    ListCell *cell;

    if (collect_results((Node *)targets, &results) || collect_results((Node *)having, &results))
        return false;

    List *all = list_concat_copy(results.keys, results.aggregates);
    foreach (cell, results.used)
        query->outputs = lappend_int(query->outputs, position_in(all, lfirst(cell)));
    finder->shape->results = results.used;
    query->keys = (List *)restated(finder, results.keys);
    query->aggregates = (List *)restated(finder, results.aggregates);
    return true;
}

static const char *check_inputs(const Finder *finder)
{
    const EcefQuery *query = &finder->shape->query;
    ListCell *cell;

    foreach (cell, query->inputs)
        if (ecef_type_of(exprType(lfirst(cell)), exprTypmod(lfirst(cell))) == ECEF_TYPE_NONE)
            return "a column of this type";
    if (list_length(query->inputs) > ECEF_MAX_INPUTS ||
        sides_used((Node *)query->inputs) != (1 << list_length(query->aliases)) - 1)
        return "so many columns, or none";
    return finder->problem;
}

const char *ecef_shape_of_aggregation(PlannerInfo *root, RelOptInfo *input, RelOptInfo *grouped, List *having,
                                      EcefShape *shape)
{
    Finder finder = {.root = root, .shape = shape};
    List *targets = grouped->reltarget->exprs;

    *shape = (EcefShape){0};
    if (root->parse->groupingSets || root->join_info_list || root->placeholder_list)
        return "grouping sets, or a join that is not an inner one";
    if (contain_subplans((Node *)targets) || contain_subplans((Node *)having) ||
        contain_subplans((Node *)root->parse->jointree))
        return "a subquery that runs for each row";
    if (!find_tables(&finder, input->relids))
        return "a FROM list other than one or two plain tables";
    distribute_filters(&finder,
                       ordered_filters(&finder, collect_filters((Node *)root->parse->jointree, NIL)));
    if (!find_results(&finder, targets, having))
        return "GROUPING(), or a column that the keys do not determine";
    if (!shape->query.keys && !shape->query.aggregates)
        return "one group that needs no rows";
    if (contain_volatile_functions(ecef_query_expressions(&shape->query)))
        return "a volatile function";
    if (expression_returns_set((Node *)shape->query.keys))
        return "a key that returns a set";
    return check_inputs(&finder);
}

const char *ecef_shape_of_selection(PlannerInfo *root, RelOptInfo *rel, List *restrictions, EcefShape *shape)
{
    Finder finder = {.root = root, .shape = shape};
    CmdType command = root->parse->commandType;
    List *filters = NIL;
    ListCell *cell;

    *shape = (EcefShape){.query.selects = true};
    if ((command != CMD_SELECT && command != CMD_INSERT) || root->rowMarks || root->qual_security_level > 0)
        return "rows that are locked or written, or under a security policy";
    if (root->placeholder_list || !find_tables(&finder, rel->relids) || finder.functions)
        return "other than one or two plain tables";
    foreach (cell, restrictions) {
        Node *filter = (Node *)lfirst_node(RestrictInfo, cell)->clause;

        if (lfirst_node(RestrictInfo, cell)->pseudoconstant || contain_subplans(filter) ||
            contain_volatile_functions(filter))
            return "a filter that is constant or volatile, or runs a subquery";
        filters = lappend(filters, filter);
    }
    distribute_filters(&finder, ordered_filters(&finder, filters));

    shape->results = list_concat_unique(NIL, rel->reltarget->exprs);
    foreach (cell, shape->results) {
        Node *input = restated(&finder, lfirst(cell));

        if (!IsA(input, Var))
            return "a result that is not a plain column";
        shape->query.outputs = lappend_int(shape->query.outputs, ((Var *)input)->varattno - 1);
    }
    return check_inputs(&finder);
}
