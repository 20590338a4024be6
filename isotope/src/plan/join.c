/* Lays out a join's columns, and finds the keys in its condition. */
#include "plan/join.h"

#include "base/word.h"

int iso_join_side_of(const JoinNode *join, const Expr *expr)
{
    int middle = join->sides[RIGHT].first_output;
    bool left = iso_expr_reads(expr, 0, middle), right = iso_expr_reads(expr, middle, INT32_MAX);

    return left == right ? -1 : right;
}

Expr *iso_join_move_down(const JoinNode *join, int port, Expr *expr)
{
    return iso_expr_move_columns(expr, FIRST_COLUMN, FIRST_COLUMN - join->sides[port].first_output);
}

/* Past 38 digits, the keys' common type has fewer decimals than one of them. A value that it would round
 * equals none of the other side's, so its key is null. */
static Expr *as_key(Expr *value, Type type)
{
    Expr *key = iso_expr_cast(value, type, false);

    if (!iso_type_rounds(value->type, type))
        return key;
    return iso_expr_call(
        "IF", (Expr *[]){iso_expr_binary("=", key, value), key, iso_expr_constant(type, NULL_VALUE)}, 3);
}

static bool add_key(JoinNode *join, const Expr *conjunct, const char *equality)
{
    int first = iso_expr_is_call(conjunct, equality) ? iso_join_side_of(join, conjunct->args[0]) : -1;
    Type type;

    if (first < 0 || iso_join_side_of(join, conjunct->args[1]) != !first ||
        !iso_type_common(conjunct->args[0]->type, conjunct->args[1]->type, &type))
        return false;
    for (int port = LEFT; port <= RIGHT; port++)
        ISO_APPEND(join->sides[port].keys,
                   as_key(iso_join_move_down(join, port, conjunct->args[port != first]), type));
    return true;
}

static void take_keys(JoinNode *join, ExprList *conjuncts, const char *equality)
{
    size_t kept = 0;

    for (size_t i = 0; i < conjuncts->count; i++)
        if (!add_key(join, conjuncts->items[i], equality))
            conjuncts->items[kept++] = conjuncts->items[i];
    conjuncts->count = kept;
}

static void add_side(JoinNode *join, int port)
{
    static const Alone alone[][2] = {[JOIN_LEFT] = {ALONE_IF_UNMATCHED, ALONE_NEVER},
                                     [JOIN_RIGHT] = {ALONE_NEVER, ALONE_IF_UNMATCHED},
                                     [JOIN_FULL] = {ALONE_IF_UNMATCHED, ALONE_IF_UNMATCHED},
                                     [JOIN_SEMI] = {ALONE_IF_MATCHED, ALONE_NEVER},
                                     [JOIN_ANTI] = {ALONE_IF_UNMATCHED, ALONE_NEVER}};
    const Node *input = iso_node_input(&join->base, port);

    join->sides[port] = (JoinInput){iso_node_width(&join->base), .alone = alone[join->kind][port]};
    for (int c = FIRST_COLUMN; c < iso_node_width(input); c++) {
        Column column = input->columns.items[c];

        column.timing = (Timing){0};
        if (port == RIGHT && !iso_node_is_clock(input, iso_node_column(input, c)))
            column.meaning = iso_word_mix(column.meaning, RIGHT); /* both sides may read one table */
        column.type.not_null &= alone[join->kind][!port] == ALONE_NEVER;
        column.name = port == RIGHT && !iso_join_emits_pairs(join->kind) ? NULL : column.name;
        ISO_APPEND(join->base.columns, column);
    }
}

/* Whether a left row has at most one partner. */
static bool meets_one(const JoinNode *join)
{
    const Node *right = iso_node_input(&join->base, RIGHT);
    const ExprList *keys = &join->sides[RIGHT].keys;
    size_t covered = 0;

    for (size_t c = 0; right->has_key && c == covered && c < right->key.count; c++)
        for (size_t k = 0; c == covered && k < keys->count; k++)
            covered += keys->items[k]->kind == EXPR_COLUMN && keys->items[k]->column == right->key.items[c];
    return right->has_key && covered == right->key.count;
}

ExprList iso_join_derive_keys(JoinNode *join)
{
    const Node *left = iso_node_input(&join->base, LEFT);
    ExprList conjuncts = {0};

    add_side(join, LEFT);
    add_side(join, RIGHT);
    iso_expr_conjuncts(join->condition, &conjuncts);
    take_keys(join, &conjuncts, "=");
    join->strict_keys = join->sides[LEFT].keys.count;
    if (join->finds_spans)
        take_keys(join, &conjuncts, "IS NOT DISTINCT FROM");
    join->base.has_key = left->has_key && join->sides[RIGHT].alone == ALONE_NEVER &&
                         (!iso_join_emits_pairs(join->kind) || meets_one(join));
    join->base.key = left->key;
    return conjuncts;
}

Expr *iso_join_conjunction(ExprList conjuncts)
{
    Expr *all = NULL;

    for (size_t i = 0; i < conjuncts.count; i++)
        all = iso_expr_and(all, conjuncts.items[i]);
    return all;
}

void iso_join_derive_meaning(JoinNode *join, bool counts_matches)
{
    Node *node = &join->base;

    node->sieve = iso_node_sieve_of(node, join->rest);
    node->meaning = iso_word_mix(iso_digest_text(join->kind, node->type->name), join->strict_keys);
    node->meaning = iso_word_mix(node->meaning, counts_matches ? node->sieve : 0);
    for (int port = LEFT; port <= RIGHT; port++) {
        const JoinInput *side = &join->sides[port];
        const Node *input = iso_node_input(node, port);

        for (size_t k = 0; k < side->keys.count; k++)
            node->meaning = iso_word_mix(node->meaning, iso_node_meaning_of(input, side->keys.items[k]));
        node->meaning = iso_word_mix(node->meaning, iso_node_meaning_of(input, side->low));
        node->meaning = iso_word_mix(node->meaning, iso_node_meaning_of(input, side->high));
    }
}

static void join_derive(Node *node)
{
    JoinNode *join = (JoinNode *)node;
    ExprList conjuncts = iso_join_derive_keys(join);

    iso_join_derive_time(join, &conjuncts);
    join->rest = iso_join_conjunction(conjuncts);
    iso_join_derive_meaning(join, join->kind != JOIN_INNER);
}

static void join_visit(Node *node, NodeVisitor *visitor)
{
    JoinNode *join = (JoinNode *)node;

    iso_visit_number(visitor, join->kind);

    iso_visit_expr(visitor, node, OWN_COLUMNS, &join->condition);
    iso_visit_expr(visitor, node, LEFT, &join->from);
    iso_visit_expr(visitor, node, LEFT, &join->to);
    iso_visit_expr(visitor, node, RIGHT, &join->right_time);
}

const NodeType iso_join_node = {"join", sizeof(JoinNode), .keeps_state = true, .derive = join_derive,
                                .visit = join_visit};

JoinNode *iso_join_begin(const char *place, JoinKind kind, const Node *left, const Node *right)
{
    JoinNode *join = iso_node_new(&iso_join_node, place, left);

    ISO_APPEND(join->base.inputs, right);
    join->kind = kind;
    return join;
}

const Node *iso_join_new(const char *place, JoinKind kind, const Node *left, const Node *right,
                         Expr *condition)
{
    JoinNode *join = iso_join_begin(place, kind, left, right);

    join->condition = condition;
    join->finds_spans = true;
    return iso_node_finish(join);
}
