/* Carries a query from the planner to the executor, and tells its constants from what its rows decide. */
#include "query.h"

#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/acl.h"
#include "utils/fmgroids.h"

/* An EcefQuery is lists, then integers, then its feeder. */
typedef union Fields {
    EcefQuery query;
    struct {
        List *lists[offsetof(EcefQuery, sources) / sizeof(List *)];
        int integers[(offsetof(EcefQuery, feeder) - offsetof(EcefQuery, sources)) / sizeof(int)];
    };
} Fields;

List *ecef_query_pack(const EcefQuery *query)
{
    Fields fields = {.query = *query};
    List *lists = NIL, *integers = NIL;

    for (size_t i = 0; i < lengthof(fields.lists); i++)
        lists = lappend(lists, fields.lists[i]);
    for (size_t i = 0; i < lengthof(fields.integers); i++)
        integers = lappend_int(integers, fields.integers[i]);
    return list_make3(lists, integers, query->feeder ? ecef_query_pack(query->feeder) : NIL);
}

EcefQuery *ecef_query_unpack(List *packed)
{
    Fields *fields = palloc(sizeof *fields);

    for (int i = 0; i < (int)lengthof(fields->lists); i++)
        fields->lists[i] = list_nth(linitial(packed), i);
    for (int i = 0; i < (int)lengthof(fields->integers); i++)
        fields->integers[i] = list_nth_int(lsecond(packed), i);
    fields->query.feeder = lthird(packed) ? ecef_query_unpack(lthird(packed)) : NULL;
    return &fields->query;
}

static bool is_forbidden(Oid function, void *context pg_attribute_unused())
{
#if PG_VERSION_NUM >= 160000
    return object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE) != ACLCHECK_OK;
#else
    return pg_proc_aclcheck(function, GetUserId(), ACL_EXECUTE) != ACLCHECK_OK;
#endif
}

static bool calls_forbidden(Node *node, void *context)
{
    return node && (check_functions_in_node(node, is_forbidden, NULL) ||
                    expression_tree_walker(node, calls_forbidden, context));
}

Node *ecef_query_expressions(const EcefQuery *query)
{
    if (!query)
        return NULL;

    List *all = list_make5(query->filters, query->keys, query->aggregates, query->rank, query->rank_limit);
    for (int side = 0; side < ECEF_SIDES; side++)
        all = lappend(all, list_make3(query->side_filters[side], query->join_keys[side], query->bands[side]));
    return (Node *)lappend(all, ecef_query_expressions(query->feeder));
}

bool ecef_query_is_permitted(const EcefQuery *query)
{
    return !calls_forbidden(ecef_query_expressions(query), NULL);
}

/* Queries guard divisions, as in "$1 = 0 OR x < 1 / $1", so one is left to the steps, which can defer. */
static bool is_division(Oid function, void *context pg_attribute_unused())
{
    static const Oid divisions[] = {F_INT2DIV,    F_INT4DIV,     F_INT8DIV,     F_INT24DIV,    F_INT42DIV,
                                    F_INT28DIV,   F_INT82DIV,    F_INT48DIV,    F_INT84DIV,    F_INT2MOD,
                                    F_INT4MOD,    F_INT8MOD,     F_FLOAT4DIV,   F_FLOAT8DIV,   F_FLOAT48DIV,
                                    F_FLOAT84DIV, F_NUMERIC_DIV, F_NUMERIC_MOD, F_INTERVAL_DIV};

    for (size_t i = 0; i < lengthof(divisions); i++)
        if (function == divisions[i])
            return true;
    return false;
}

static bool depends_on_row(Node *node, void *context)
{
    if (!node)
        return false;
    if (IsA(node, Var) || IsA(node, Aggref) || IsA(node, CaseTestExpr) || IsA(node, PlaceHolderVar) ||
        check_functions_in_node(node, is_division, NULL))
        return true;
    return expression_tree_walker(node, depends_on_row, context);
}

bool ecef_is_constant(Node *expression)
{
    if (IsA(expression, List) || IsA(expression, CaseWhen) || IsA(expression, TargetEntry) ||
        IsA(expression, SortGroupClause))
        return false;
#if PG_VERSION_NUM >= 160000
    if (IsA(expression, JsonFormat) || IsA(expression, JsonReturning))
        return false;
#endif
#if PG_VERSION_NUM >= 170000
    if (IsA(expression, JsonBehavior))
        return false;
#endif
    return !depends_on_row(expression, NULL) && !contain_volatile_functions(expression);
}
