/* Removes a subquery's references to the enclosing query, after Neumann and Kemper's "Unnesting Arbitrary
 * Queries". Conditions on outer columns are pulled up until they are the join's. An equality passes a node
 * with state as one more key. Where nothing else helps, the subquery is joined with the domain: the distinct
 * values of the outer columns. */
#include "rewrite/decorrelate.h"

#include "plan/aggregate.h"
#include "plan/rows.h"
#include "plan/source.h"

/* A node without outer columns, which starts with the columns of the one that it stands for. For an outer
 * row, the rows that count are those for which all that is pending holds. */
typedef struct {
    const Node *node;
    ExprList pending;
} Pulled;

typedef struct {
    NodeVisitor base;
    const char *place;
    const void *outer;
    const Node *left;
    ExprList used; /* one reference to each outer column that is read */
    Expr **values; /* what stands for each outer column just now */
    bool found;
    NodeMap dependent, pulled;
} Unnester;

static Expr *import_part(Expr *part, void *outer)
{
    if (part->kind != EXPR_OUTER || part->data != outer)
        return NULL;

    Expr *column = iso_expr_column(part->column, part->type);
    column->name = part->name;
    return column;
}

Expr *iso_expr_import(Expr *expr, const void *outer)
{
    return iso_expr_replace(expr, import_part, (void *)outer);
}

static bool reads_outer(const Unnester *unnester, Expr *expr)
{
    return iso_expr_import(expr, unnester->outer) != expr;
}

static bool reads_inner(const Expr *expr)
{
    return iso_expr_reads(expr, 0, INT32_MAX);
}

static Expr *note_part(Expr *part, void *context)
{
    Unnester *unnester = context;

    if (part->kind != EXPR_OUTER || part->data != unnester->outer)
        return NULL;
    if (!unnester->values[part->column])
        ISO_APPEND(unnester->used, unnester->values[part->column] = part);
    unnester->found = true;
    return part;
}

static Expr *note_expr(NodeVisitor *visitor, const Node *node, int port, Expr *expr)
{
    (void)node, (void)port;
    return iso_expr_replace(expr, note_part, visitor);
}

static bool reads_outer_itself(Unnester *unnester, const Node *node)
{
    unnester->base.expr = note_expr;
    unnester->found = false;
    node->type->visit(iso_node_copy(node), &unnester->base);
    return unnester->found;
}

static bool depends(Unnester *unnester, const Node *node)
{
    if (node->correlated && !*iso_node_map_at(&unnester->dependent, (uintptr_t)node)) {
        bool found = reads_outer_itself(unnester, node);

        for (size_t port = 0; port < node->inputs.count; port++)
            found |= depends(unnester, node->inputs.items[port]);
        *iso_node_map_at(&unnester->dependent, (uintptr_t)node) = found ? (const void *)node : unnester;
    }
    return node->correlated && *iso_node_map_at(&unnester->dependent, (uintptr_t)node) == node;
}

static Expr *resolve_part(Expr *part, void *context)
{
    const Unnester *unnester = context;

    return part->kind == EXPR_OUTER && part->data == unnester->outer ? unnester->values[part->column] : NULL;
}

static Expr *resolve_expr(NodeVisitor *visitor, const Node *node, int port, Expr *expr)
{
    (void)node, (void)port;
    return iso_expr_replace(expr, resolve_part, visitor);
}

static Expr *all_resolved(Unnester *unnester, ExprList conjuncts)
{
    Expr *all = NULL;

    for (size_t i = 0; i < conjuncts.count; i++)
        all = iso_expr_and(all, iso_expr_replace(conjuncts.items[i], resolve_part, unnester));
    return all;
}

/* Which argument of an equality reads inner columns, while the other reads only outer ones; or -1. */
static int inner_side(const Unnester *unnester, const Expr *conjunct)
{
    if (!iso_expr_is_call(conjunct, "=") && !iso_expr_is_call(conjunct, "IS NOT DISTINCT FROM"))
        return -1;

    int side = reads_inner(conjunct->args[1]);
    Type inner = conjunct->args[side]->type, common;
    bool exact = iso_type_common(inner, conjunct->args[!side]->type, &common) &&
                 !iso_type_rounds(inner, common) && (!iso_type_is_real(common) || iso_type_is_real(inner));
    return exact && reads_inner(conjunct->args[side]) && !reads_inner(conjunct->args[!side]) &&
                   !reads_outer(unnester, conjunct->args[side])
               ? side
               : -1;
}

/* Finds for each outer column an inner one that an equality ties to it. */
static bool find_stand_ins(Unnester *unnester, const Pulled *pulled)
{
    for (size_t u = 0; u < unnester->used.count; u++) {
        const Expr *outer = unnester->used.items[u];
        Expr **value = &unnester->values[outer->column];

        *value = NULL;
        for (size_t i = 0; i < pulled->pending.count; i++) {
            const Expr *conjunct = pulled->pending.items[i];
            int side = inner_side(unnester, conjunct);

            if (side >= 0 && iso_expr_digest(conjunct->args[!side]) == iso_expr_digest(outer) &&
                conjunct->args[side]->kind == EXPR_COLUMN &&
                iso_type_equal(conjunct->args[side]->type, outer->type))
                *value = conjunct->args[side];
        }
        if (!*value)
            return false;
    }
    return true;
}

static const Node *domain(const Unnester *unnester)
{
    AggregateNode *distinct = iso_node_new(&iso_aggregate_node, unnester->place, unnester->left);

    for (size_t u = 0; u < unnester->used.count; u++) {
        Expr *value = iso_node_column(unnester->left, unnester->used.items[u]->column);

        ISO_APPEND(distinct->keys,
                   iso_node_timing(unnester->left, value).kind ? iso_expr_untimed(value) : value);
    }
    return iso_node_finish(distinct);
}

/* Makes the columns from `first` on stand for the outer ones. */
static void stand_in(Unnester *unnester, int first)
{
    for (size_t u = 0; u < unnester->used.count; u++)
        unnester->values[unnester->used.items[u]->column] =
            iso_expr_column(first + (int)u, iso_type_nullable(unnester->used.items[u]->type));
}

static ExprList ties(const Unnester *unnester)
{
    ExprList equalities = {0};

    for (size_t u = 0; u < unnester->used.count; u++) {
        Expr *outer = unnester->used.items[u];

        ISO_APPEND(equalities,
                   iso_expr_binary("IS NOT DISTINCT FROM", unnester->values[outer->column], outer));
    }
    return equalities;
}

/* Gives each outer column an inner one as its value, and applies what was pending. */
static Pulled resolve(Unnester *unnester, Pulled pulled)
{
    const Node *node = pulled.node;

    if (find_stand_ins(unnester, &pulled)) {
        node = iso_filter_new(unnester->place, node, all_resolved(unnester, pulled.pending));
    } else {
        stand_in(unnester, iso_node_width(node));

        Expr *condition = all_resolved(unnester, pulled.pending);
        node = iso_node_is_one_row(node)
                   ? iso_filter_new(unnester->place, domain(unnester), condition)
                   : iso_join_new(unnester->place, JOIN_INNER, node, domain(unnester), condition);
    }
    return (Pulled){node, ties(unnester)};
}

/* Returns columns that are equal in all the rows of one outer row, and leaves no others for what is pending.
 */
static ColumnList partition(Unnester *unnester, Pulled *pulled)
{
    ColumnList columns = {0};

    for (size_t i = 0; i < pulled->pending.count; i++) {
        if (reads_inner(pulled->pending.items[i]) && inner_side(unnester, pulled->pending.items[i]) < 0) {
            *pulled = resolve(unnester, *pulled);
            break;
        }
    }
    for (size_t i = 0; i < pulled->pending.count; i++) {
        Expr **conjunct = &pulled->pending.items[i];
        int side = inner_side(unnester, *conjunct);

        if (side < 0)
            continue;

        int column = iso_node_materialize(&pulled->node, unnester->place, (*conjunct)->args[side]);
        *conjunct = iso_expr_binary((*conjunct)->name, iso_node_column(pulled->node, column),
                                    (*conjunct)->args[!side]);
        ISO_APPEND(columns, column);
    }
    return columns;
}

static void substitute_pending(Pulled *pulled, Expr *const *values)
{
    for (size_t i = 0; i < pulled->pending.count; i++)
        pulled->pending.items[i] = iso_expr_substitute(pulled->pending.items[i], values);
}

/* Moves the columns from `first` up to `end`, which pulling has added, behind all the others. */
static Pulled move_to_end(Pulled pulled, int first, int end)
{
    int width = iso_node_width(pulled.node);

    if (first == end || end == width)
        return pulled;

    ProjectNode *project = iso_project_begin(pulled.node->place, pulled.node, first);
    iso_project_add_columns(project, end, width);
    iso_project_add_columns(project, first, end);
    pulled.node = iso_node_finish(project);

    Expr **moved = ISO_NEW_ARRAY(Expr *, width);
    for (int c = 0; c < width; c++)
        moved[c] = iso_node_column(pulled.node, c < first ? c
                                                : c < end ? c + width - end
                                                          : c - (end - first));
    substitute_pending(&pulled, moved);
    return pulled;
}

/* Leaves the conjuncts that read outer columns pending, and returns the others. */
static Expr *defer(const Unnester *unnester, Expr *condition, ExprList *pending)
{
    ExprList conjuncts = {0};
    Expr *rest = NULL;

    iso_expr_conjuncts(condition, &conjuncts);
    for (size_t i = 0; i < conjuncts.count; i++) {
        if (reads_outer(unnester, conjuncts.items[i]))
            ISO_APPEND(*pending, conjuncts.items[i]);
        else
            rest = iso_expr_and(rest, conjuncts.items[i]);
    }
    return rest;
}

static Pulled pull(Unnester *unnester, const Node *node);

static Pulled pull_project(ProjectNode *project, Pulled input)
{
    int width = iso_node_width(input.node);
    bool *read = ISO_NEW_ARRAY(bool, width);
    Expr **moved = ISO_NEW_ARRAY(Expr *, width);

    for (size_t i = 0; i < input.pending.count; i++)
        iso_expr_mark_columns(input.pending.items[i], read);
    for (int c = 0; c < width; c++)
        if (read[c])
            moved[c] = iso_expr_column(iso_project_add(project, NULL, iso_node_column(input.node, c)),
                                       input.node->columns.items[c].type);
    substitute_pending(&input, moved);
    return (Pulled){iso_node_finish(project), input.pending};
}

static Pulled pull_aggregate(AggregateNode *aggregate, Pulled input, ColumnList keys)
{
    int first = FIRST_COLUMN + (int)aggregate->keys.count;
    Expr **moved = ISO_NEW_ARRAY(Expr *, iso_node_width(input.node));

    for (size_t k = 0; k < keys.count; k++) {
        Expr *key = iso_node_column(input.node, keys.items[k]);

        ISO_APPEND(aggregate->keys, key);
        moved[key->column] = iso_expr_column(first + (int)k, key->type);
    }
    substitute_pending(&input, moved);
    return move_to_end((Pulled){iso_node_finish(aggregate), input.pending}, first, first + (int)keys.count);
}

static _Noreturn void refuse(const Node *node)
{
    iso_error_place(node->place);
    iso_raise(ISO_ERROR_PLAN, "this %s is not supported in a subquery that reads an enclosing query",
              node->type->name);
}

static Pulled pull_unary(Unnester *unnester, const Node *node)
{
    Pulled input = pull(unnester, iso_node_input(node, 0));

    if (node->type == &iso_filter_node) {
        input.node = iso_filter_new(node->place, input.node,
                                    defer(unnester, ((const FilterNode *)node)->condition, &input.pending));
        return input;
    }

    Node *copy = iso_node_copy(node);
    if (reads_outer_itself(unnester, node)) {
        input = resolve(unnester, input);
        unnester->base.expr = resolve_expr;
        copy->type->visit(copy, &unnester->base);
    }

    ColumnList keys = node->type->keeps_state ? partition(unnester, &input) : (ColumnList){0};
    copy->inputs.items[0] = input.node;
    if (node->type == &iso_project_node)
        return pull_project((ProjectNode *)copy, input);
    if (node->type == &iso_aggregate_node)
        return pull_aggregate((AggregateNode *)copy, input, keys);
    if (node->type->keeps_state && !node->type->partition_by)
        refuse(node);
    for (size_t k = 0; k < keys.count; k++)
        node->type->partition_by(copy, keys.items[k]);
    return move_to_end((Pulled){iso_node_finish(copy), input.pending},
                       iso_node_width(iso_node_input(node, 0)), iso_node_width(input.node));
}

static void move_columns(ExprList *exprs, int distance)
{
    for (size_t i = 0; i < exprs->count; i++)
        exprs->items[i] = iso_expr_move_columns(exprs->items[i], FIRST_COLUMN, distance);
}

/* What is pending for the side whose rows are all kept passes the join. For the other it is a condition. */
static Pulled pull_join(Unnester *unnester, const JoinNode *join)
{
    Pulled sides[] = {pull(unnester, iso_node_input(&join->base, LEFT)),
                      pull(unnester, iso_node_input(&join->base, RIGHT))};
    int kept = join->kind == JOIN_RIGHT, middle = join->sides[RIGHT].first_output;
    bool resolves =
        join->kind != JOIN_INNER && (sides[!kept].pending.count || reads_outer(unnester, join->condition));

    if (join->kind == JOIN_FULL)
        refuse(&join->base);
    if (resolves)
        sides[kept] = resolve(unnester, sides[kept]);

    int width = iso_node_width(sides[LEFT].node);
    ExprList *inner = &sides[!kept].pending;
    move_columns(&sides[RIGHT].pending, width - FIRST_COLUMN);

    Expr *condition = defer(unnester, iso_expr_move_columns(join->condition, middle, width - middle), inner);
    for (size_t u = 0; resolves && u < unnester->used.count; u++)
        unnester->values[unnester->used.items[u]->column] = sides[kept].pending.items[u]->args[0];
    if (resolves)
        condition = iso_expr_and(condition, all_resolved(unnester, *inner));
    for (size_t i = 0; !resolves && i < inner->count; i++)
        ISO_APPEND(sides[kept].pending, inner->items[i]);
    return move_to_end(
        (Pulled){iso_join_new(join->base.place, join->kind, sides[LEFT].node, sides[RIGHT].node, condition),
                 sides[kept].pending},
        middle, width);
}

static Pulled pull_union(Unnester *unnester, const Node *node)
{
    UnionNode *all = iso_node_copy(node);

    for (size_t port = 0; port < node->inputs.count; port++) {
        ExprList *values = &all->values.items[port];

        all->base.inputs.items[port] = resolve(unnester, pull(unnester, node->inputs.items[port])).node;
        for (size_t u = 0; u < unnester->used.count; u++)
            ISO_APPEND(*values, unnester->used.items[u]);
        for (size_t i = 0; i < values->count; i++)
            values->items[i] = iso_expr_replace(values->items[i], resolve_part, unnester);
    }
    for (size_t u = 0; u < unnester->used.count; u++)
        ISO_APPEND(all->names, NULL);
    stand_in(unnester, iso_node_width(node));
    return (Pulled){iso_node_finish(all), ties(unnester)};
}

static Pulled pull(Unnester *unnester, const Node *node)
{
    if (!depends(unnester, node))
        return (Pulled){.node = node};
    if (!*iso_node_map_at(&unnester->pulled, (uintptr_t)node)) {
        if (node->inputs.count != 1 && node->type != &iso_join_node && node->type != &iso_union_node)
            refuse(node);

        Pulled *made = ISO_NEW(Pulled);
        *made = node->type == &iso_join_node    ? pull_join(unnester, (const JoinNode *)node)
                : node->type == &iso_union_node ? pull_union(unnester, node)
                                                : pull_unary(unnester, node);
        *iso_node_map_at(&unnester->pulled, (uintptr_t)node) = made;
    }

    Pulled pulled = *(const Pulled *)*iso_node_map_at(&unnester->pulled, (uintptr_t)node);
    ISO_OWN(pulled.pending);
    return pulled;
}

const Node *iso_dependent_join(const char *place, JoinKind kind, const Node *left, const Node *right,
                               const void *outer, Expr *condition)
{
    Unnester unnester = {
        .place = place, .outer = outer, .left = left, .values = ISO_NEW_ARRAY(Expr *, iso_node_width(left))};

    if (depends(&unnester, right) && (kind == JOIN_RIGHT || kind == JOIN_FULL))
        iso_raise(ISO_ERROR_PLAN, "a RIGHT or a FULL join cannot be LATERAL");

    Pulled pulled = pull(&unnester, right);
    move_columns(&pulled.pending, iso_node_width(left) - FIRST_COLUMN);
    for (size_t i = 0; i < pulled.pending.count; i++)
        condition = iso_expr_and(condition, iso_expr_import(pulled.pending.items[i], outer));
    return iso_join_new(place, kind, left, pulled.node, condition);
}
