/* A union has the rows of all its inputs, and promises the least that all of them do. */
#include <sys/param.h>

#include "base/word.h"
#include "plan/rows.h"

static bool has_late_rows(const Node *node)
{
    for (size_t c = 0; c < node->columns.count; c++)
        if (node->columns.items[c].timing.trails)
            return true;
    return false;
}

/* A leading column of one input, or what stands for it where the input has none. */
static Expr *leading_column(const Node *input, int column)
{
    if (column == COLUMN_RETRACT && !input->updating)
        return iso_expr_integer(TYPE_OF(BOOLEAN), false);
    if (column == COLUMN_WATERMARK && !has_late_rows(input))
        return iso_expr_integer(TYPE_OF(BIGINT), INT64_MIN);
    return iso_node_column(input, column);
}

static Timing input_timing(const UnionNode *node, size_t port, int column)
{
    return iso_node_timing(node->base.inputs.items[port], node->exprs[port].items[column]);
}

/* Whether two columns differ by the same constant in every input. */
static bool move_together(const UnionNode *node, int a, int b)
{
    const Column *columns = node->base.columns.items;

    for (size_t port = 0; columns[a].timing.kind != TIME_NONE && port < node->base.inputs.count; port++) {
        Timing x = input_timing(node, port, a), y = input_timing(node, port, b);

        if (x.family != y.family ||
            x.offset - y.offset != columns[a].timing.offset - columns[b].timing.offset)
            return false;
    }
    return columns[a].timing.kind != TIME_NONE;
}

static void merge_timing(UnionNode *node, int column)
{
    Timing merged = input_timing(node, 0, column);

    for (size_t port = 1; port < node->base.inputs.count; port++) {
        Timing timing = input_timing(node, port, column);

        merged.kind = iso_timing_comparable(timing, merged) ? MIN(merged.kind, timing.kind) : TIME_NONE;
        merged.offset = MIN(merged.offset, timing.offset);
        merged.trails |= timing.trails;
        merged.loose |= timing.loose;
        merged.bound = timing.bound == merged.bound ? timing.bound : BOUND_NONE;
    }
    merged.family = iso_timing_new_family();
    merged = node->base.updating ? iso_timing_when_updating(merged) : merged;

    Timing *timing = &node->base.columns.items[column].timing;
    *timing = merged.kind == TIME_NONE ? (Timing){0} : merged;
    for (int earlier = COLUMN_WINDOW_START; earlier < column && timing->kind != TIME_NONE; earlier++)
        if (move_together(node, earlier, column))
            timing->family = node->base.columns.items[earlier].timing.family;
}

static void union_derive(Node *base)
{
    UnionNode *node = (UnionNode *)base;

    node->exprs = ISO_NEW_ARRAY(ExprList, base->inputs.count);
    base->windows = iso_node_input(base, 0)->windows;
    for (size_t i = 0; i < node->names.count; i++)
        iso_node_add_column(base, node->names.items[i],
                            iso_type_nullable(node->values.items[0].items[i]->type));
    for (size_t port = 0; port < base->inputs.count; port++) {
        const Node *input = base->inputs.items[port];

        base->updating |= input->updating;
        base->windows = input->windows == base->windows ? input->windows : WINDOWS_NONE;
        for (int c = 0; c < iso_node_width(base); c++) {
            Expr *value = c < FIRST_COLUMN ? leading_column(input, c)
                                           : node->values.items[port].items[c - FIRST_COLUMN];

            ISO_APPEND(node->exprs[port], value);
            base->columns.items[c].meaning =
                iso_word_mix(base->columns.items[c].meaning, iso_node_meaning_of(input, value));
        }
    }
    for (int c = base->windows ? COLUMN_WINDOW_START : FIRST_COLUMN; c < iso_node_width(base); c++)
        merge_timing(node, c);
}

static void union_visit(Node *base, NodeVisitor *visitor)
{
    UnionNode *node = (UnionNode *)base;

    ISO_OWN(node->names);
    ISO_OWN(node->values);
    for (size_t i = 0; i < node->names.count; i++)
        visitor->digest = iso_digest_text(visitor->digest, node->names.items[i]);
    for (size_t port = 0; port < node->values.count; port++)
        iso_visit_exprs(visitor, base, (int)port, &node->values.items[port]);
}

const NodeType iso_union_node = {"union", sizeof(UnionNode), .derive = union_derive, .visit = union_visit};

UnionNode *iso_union_begin(const char *place, NodeList inputs)
{
    UnionNode *all = iso_node_new(&iso_union_node, place, NULL);

    for (size_t port = 0; port < inputs.count; port++) {
        const Node *input = inputs.items[port];

        ISO_APPEND(all->base.inputs, input);
        ISO_APPEND(all->values, (ExprList){0});
        for (int c = FIRST_COLUMN; c < iso_node_width(input); c++) {
            ISO_APPEND(all->values.items[port], iso_node_column(input, c));
            if (!port)
                ISO_APPEND(all->names, input->columns.items[c].name);
        }
    }
    return all;
}
