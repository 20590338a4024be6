/* What all nodes share. */
#include "plan/node.h"

#include <string.h>

#include "base/word.h"

void *iso_copy_items(const void *items, size_t bytes)
{
    return bytes ? memcpy(iso_alloc(bytes), items, bytes) : NULL;
}

void *iso_node_new(const NodeType *type, const char *place, const Node *input)
{
    Node *node = iso_alloc_zero(type->size);

    *node = (Node){.type = type, .place = place};
    if (input)
        ISO_APPEND(node->inputs, input);
    return node;
}

void iso_visit_expr(NodeVisitor *visitor, Node *node, int port, Expr **expr)
{
    iso_visit_number(visitor, *expr != NULL);
    if (*expr && visitor->expr)
        *expr = visitor->expr(visitor, node, port, *expr);
}

void iso_visit_exprs(NodeVisitor *visitor, Node *node, int port, ExprList *exprs)
{
    ISO_OWN(*exprs);
    iso_visit_number(visitor, (int64_t)exprs->count);
    for (size_t i = 0; i < exprs->count; i++)
        iso_visit_expr(visitor, node, port, &exprs->items[i]);
}

void iso_visit_column(NodeVisitor *visitor, Node *node, int port, int column)
{
    iso_visit_expr(visitor, node, port, &(Expr *){iso_node_column(iso_node_input(node, port), column)});
}

void iso_visit_number(NodeVisitor *visitor, int64_t number)
{
    visitor->digest = iso_word_mix(visitor->digest + 1, number);
}

void *iso_node_copy(const Node *node)
{
    Node *copy = iso_copy_items(node, node->type->size);

    ISO_OWN(copy->inputs);
    copy->type->visit(copy, &(NodeVisitor){0});
    return copy;
}

const Node *iso_node_with_input(const Node *node, int port, const Node *input)
{
    Node *copy = iso_node_copy(node);

    copy->inputs.items[port] = input;
    return iso_node_finish(copy);
}

void iso_node_mirror(Node *node)
{
    const Node *input = iso_node_input(node, 0);

    node->columns = input->columns;
    ISO_OWN(node->columns);
    node->windows = input->windows;
    node->updating = input->updating;
    node->ordered = input->ordered;
    node->has_key = input->has_key;
    node->key = input->key;
    ISO_OWN(node->key);
}

int iso_node_add_column(Node *node, const char *name, Type type)
{
    ISO_APPEND(node->columns, (Column){.name = name, .type = type});
    return iso_node_width(node) - 1;
}

typedef struct {
    NodeVisitor base;
    int column;
    bool found;
} ColumnSearch;

static Expr *search_expr(NodeVisitor *visitor, const Node *node, int port, Expr *expr)
{
    (void)node, (void)port;
    ColumnSearch *search = (ColumnSearch *)visitor;

    search->found = search->found || iso_expr_reads(expr, search->column, search->column + 1);
    return expr;
}

bool iso_node_reads(const Node *node, int column)
{
    ColumnSearch search = {{.expr = search_expr}, .column = column};

    node->type->visit(iso_node_copy(node), &search.base);
    return search.found;
}

uint64_t iso_node_meaning_of(const Node *node, Expr *expr)
{
    return iso_meaning_of(&node->columns, expr);
}

uint64_t iso_node_sieve_of(const Node *node, Expr *condition)
{
    ExprList conjuncts = {0};
    uint64_t sieve = 0;

    iso_expr_conjuncts(condition, &conjuncts);
    for (size_t i = 0; i < conjuncts.count; i++)
        sieve += iso_node_meaning_of(node, conjuncts.items[i]);
    iso_free(conjuncts.items);
    return sieve;
}

bool iso_node_is_clock(const Node *node, Expr *expr)
{
    return iso_node_timing(node, expr).domain == PROCESSING_TIME ||
           iso_node_meaning_of(node, expr) == iso_expr_digest(iso_expr_call("PROCTIME", NULL, 0));
}

typedef struct {
    NodeVisitor base;
    uint64_t digest, settings;
    bool correlated;
} Hasher;

static Expr *hash_expr(NodeVisitor *visitor, const Node *node, int port, Expr *expr)
{
    Hasher *hasher = (Hasher *)visitor;
    ExprList parts = iso_expr_nodes(expr);

    hasher->digest = iso_word_mix(hasher->digest, iso_expr_digest(expr));
    hasher->settings = iso_word_mix(
        hasher->settings, iso_node_meaning_of(port == OWN_COLUMNS ? node : iso_node_input(node, port), expr));
    for (size_t i = 0; i < parts.count; i++) {
        hasher->correlated |= parts.items[i]->kind == EXPR_OUTER;
        if (parts.items[i]->reads_clock) /* two such calls may differ */
            hasher->digest = iso_word_mix(hasher->digest, (uintptr_t)parts.items[i]);
    }
    iso_free(parts.items);
    return expr;
}

static void find_meanings(Node *node, uint64_t settings)
{
    uint64_t own = node->meaning || !node->type->keeps_state ? node->meaning : settings, added = 0;

    node->meaning = own;
    node->lineage = iso_word_mix(own, settings);
    for (size_t port = 0; port < node->inputs.count; port++) {
        const Node *input = node->inputs.items[port];

        node->meaning =
            own || node->inputs.count > 1 ? iso_word_mix(node->meaning, input->meaning) : input->meaning;
        node->lineage = iso_word_mix(node->lineage, input->lineage);
        node->sieve += input->sieve * (2 * port + 1);
    }
    node->sieve = node->updating ? node->sieve : 0;
    for (size_t c = 0; c < node->columns.count; c++)
        if (!node->columns.items[c].meaning)
            node->columns.items[c].meaning = iso_word_mix(iso_word_mix(node->meaning, settings), added++);
}

static void hash_node(Node *node)
{
    Hasher hasher = {{hash_expr, iso_digest_text(0, node->type->name)}, .digest = node->ttl};

    node->type->visit(node, &hasher.base);
    for (size_t port = 0; port < node->inputs.count; port++)
        hasher.digest = iso_word_mix(hasher.digest, node->inputs.items[port]->digest);
    node->correlated |= hasher.correlated;
    node->digest = iso_word_mix(hasher.digest + node->digest, hasher.base.digest);
    find_meanings(node, iso_word_mix(hasher.settings, hasher.base.digest));
}

const Node *iso_node_finish(void *unfinished)
{
    Node *node = unfinished;

    *node = (Node){node->type, node->place, node->inputs, node->ttl, iso_leading_columns(), .bounded = true};
    for (size_t port = 0; port < node->inputs.count; port++) {
        const Node *input = node->inputs.items[port];

        node->bounded &= input->bounded;
        node->correlated |= input->correlated;
        node->depth = input->depth >= node->depth ? input->depth + 1 : node->depth;
    }
    if (node->depth > PLAN_MAX_DEPTH)
        iso_raise(ISO_ERROR_PLAN, "the plan chains more than %d steps", PLAN_MAX_DEPTH);
    node->type->derive(node);
    if (node->columns.count > PLAN_MAX_COLUMNS)
        iso_raise(ISO_ERROR_PLAN, "a row has more than %d columns and fields", PLAN_MAX_COLUMNS);
    hash_node(node);
    return node;
}

struct NodeMapSlot {
    uint64_t key;
    const void *value;
    bool used;
};

static struct NodeMapSlot *find_slot(const NodeMap *map, uint64_t key)
{
    size_t at = iso_word_mix(0, key) % map->capacity;

    while (map->slots[at].used && map->slots[at].key != key)
        at = (at + 1) % map->capacity;
    return &map->slots[at];
}

const void **iso_node_map_at(NodeMap *map, uint64_t key)
{
    if (2 * map->count >= map->capacity) {
        NodeMap old = *map;

        map->capacity = 4 * map->count + 16;
        map->slots = ISO_NEW_ARRAY(struct NodeMapSlot, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].used)
                *find_slot(map, old.slots[i].key) = old.slots[i];
        iso_free(old.slots);
    }

    struct NodeMapSlot *slot = find_slot(map, key);
    map->count += !slot->used;
    slot->used = true;
    slot->key = key;
    return &slot->value;
}
