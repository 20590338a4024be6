/* Proves from a query's text and its tables' declarations that a part of it cannot raise an error. */
#include "planner/planner.h"

#include "access/transam.h"
#include "catalog/pg_class.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "compiler/guarded.h"
#include "frames/geometry.h"
#include "storage/types.h"

static bool is_harmless_aggregate(const Aggref *aggregate)
{
    const char *name = get_func_name(aggregate->aggfnoid);

    return aggregate->aggfnoid < FirstGenbkiObjectId &&
           (strcmp(name, "min") == 0 || strcmp(name, "max") == 0 || strcmp(name, "count") == 0);
}

/* The SRID of a constant point, or of a column that is declared to hold points; or else 0. */
static int32 srid_of_points(Node *node)
{
    if (IsA(node, Const) && !((Const *)node)->constisnull) {
        const EcefStoredPoint *point =
            ecef_geometry_as_point(PG_DETOAST_DATUM_PACKED(((Const *)node)->constvalue));
        return point ? ecef_geometry_srid(point->srid) : 0;
    }

    int32 typmod = IsA(node, Var) ? exprTypmod(node) : -1;
    return typmod >= 0 && (typmod >> 2 & 0x3F) == ECEF_GEOMETRY_POINT ? typmod >> 8 & 0xFFFFF : 0;
}

/* A coordinate of a point, or the distance between two in one SRID. */
static bool is_harmless_measure(const FuncExpr *call)
{
    static const char *const symbols[] = {"LWGEOM_x_point",  "LWGEOM_y_point", "LWGEOM_z_point",
                                          "ST_Distance",     "ST_3DDistance",  "LWGEOM_dwithin",
                                          "LWGEOM_dwithin3d"};
    const char *symbol = ecef_function_symbol(call->funcid, "postgis");
    bool known = false;

    for (size_t i = 0; symbol && i < lengthof(symbols); i++)
        known |= strcmp(symbol, symbols[i]) == 0;
    if (!known)
        return false;

    int32 srid = srid_of_points(linitial(call->args));
    const Const *limit = list_length(call->args) > 2 ? lthird(call->args) : NULL;
    return srid != 0 && (list_length(call->args) < 2 || srid == srid_of_points(lsecond(call->args))) &&
           (!limit || (IsA(limit, Const) && (limit->constisnull || DatumGetFloat8(limit->constvalue) >= 0)));
}

static bool may_fail(Node *node, void *context)
{
    if (!node || (IsA(node, FuncExpr) && is_harmless_measure((FuncExpr *)node)))
        return false;
    if (IsA(node, Aggref)
            ? !is_harmless_aggregate((Aggref *)node)
            : !IsA(node, FromExpr) && !IsA(node, JoinExpr) && !IsA(node, RangeTblRef) && !ecef_is_total(node))
        return true;
    return expression_tree_walker(node, may_fail, context);
}

/* -1 for no limit, and -2 for one that may be negative. */
static int64 limit_of(Node *count)
{
    const Const *constant = (Const *)count;

    if (!count || (IsA(count, Const) && constant->constisnull))
        return -1;
    return IsA(count, Const) && DatumGetInt64(constant->constvalue) >= 0 ? DatumGetInt64(constant->constvalue)
                                                                         : -2;
}

static bool returns_one_row_at_most(PlannerInfo *root)
{
    const Query *query = root->parse;
    RelOptInfo *table = root->simple_rel_array_size == 2 ? root->simple_rel_array[1] : NULL;

    if ((query->hasAggs && !query->groupClause) || limit_of(query->limitCount) == 1)
        return true;
    return table &&
           (table->rtekind == RTE_RESULT || relation_has_unique_index_for(root, table, NIL, NIL, NIL));
}

static bool is_harmless_subquery(PlannerInfo *root, SubLinkType type)
{
    const Query *query = root->parse;
    ListCell *cell;

    foreach (cell, query->rtable) {
        const RangeTblEntry *entry = lfirst(cell);
        bool is_table = entry->rtekind == RTE_RELATION && entry->relkind != RELKIND_FOREIGN_TABLE &&
                        !entry->securityQuals && !entry->tablesample;

        if (!is_table && entry->rtekind != RTE_JOIN && entry->rtekind != RTE_RESULT)
            return false;
    }
    if (query->hasSubLinks || query->rowMarks || query->groupingSets ||
        query->limitOption == LIMIT_OPTION_WITH_TIES || limit_of(query->limitCount) < -1 ||
        limit_of(query->limitOffset) < -1 ||
        may_fail((Node *)list_make3(query->targetList, query->jointree, query->havingQual), NULL))
        return false;
    if (type == ARRAY_SUBLINK) /* Arrays of different sizes do not stack. */
        return !type_is_array(exprType((Node *)linitial_node(TargetEntry, query->targetList)->expr));
    return type == EXISTS_SUBLINK || (type == EXPR_SUBLINK && returns_one_row_at_most(root));
}

List *ecef_harmless_subqueries(PlannerInfo *root)
{
    List *parameters = NIL;
    ListCell *cell;

    for (; root; root = root->parent_root) {
        foreach (cell, root->init_plans) {
            const SubPlan *plan = lfirst(cell);
            PlannerInfo *subroot = list_nth(root->glob->subroots, plan->plan_id - 1);

            if (subroot && is_harmless_subquery(subroot, plan->subLinkType))
                parameters = list_concat(parameters, plan->setParam);
        }
    }
    return parameters;
}

bool ecef_filters_are_harmless(List *restrictions)
{
    return !may_fail((Node *)extract_actual_clauses(restrictions, false), NULL);
}
