/* Describes a plan: for each element of a pipeline or operator of a script, the columns that it really
 * produces, and its state. */
#include <sys/param.h>

#include "lower/plan.h"

static void describe_columns(Buffer *out, const Operator *op)
{
    static const char *const kinds[] = {"", ", settles", ", event time", ", window bound"};
    ColumnList visible = iso_visible_columns(&op->columns);

    for (size_t i = 0; i < visible.count; i++) {
        const Column *column = &op->columns.items[visible.items[i]];
        bool is_clock = column->timing.kind == TIME_EVENT && column->timing.domain == PROCESSING_TIME;

        if (op->needed[visible.items[i]])
            iso_buffer_printf(out, "      %s %s%s\n", iso_column_label(&op->columns, visible.items[i]),
                              iso_type_name(column->type),
                              is_clock ? ", processing time" : kinds[column->timing.kind]);
    }
}

static void describe_key(Buffer *out, const Node *node)
{
    Buffer names = {0};

    for (size_t k = 0; node->has_key && k < node->key.count; k++) {
        if (!node->columns.items[node->key.items[k]].name)
            return;
        iso_buffer_printf(&names, "%s%s", k ? ", " : "",
                          iso_column_label(&node->columns, node->key.items[k]));
    }
    if (names.length)
        iso_buffer_printf(out, "    one row for each %s\n", names.bytes);
}

static void describe_output(Buffer *out, const Operator *op)
{
    describe_key(out, op->node);
    iso_buffer_printf(out, "    emits %s\n", op->node->updating ? "inserts and retractions" : "inserts");
    describe_columns(out, op);
}

/* Rewrites scatter a clause, so a script's operators stand by themselves. */
static void describe_operator(Buffer *out, const Operator *op)
{
    const char *detail = op->type->describe ? op->type->describe(op) : NULL;

    iso_buffer_printf(out, "\n%d. %s", op->id + 1, op->type->name);
    for (size_t port = 0; port < op->inputs.count; port++)
        iso_buffer_printf(out, "%s %s %d", port ? " and" : " of", op->inputs.items[port].from->type->name,
                          op->inputs.items[port].from->id + 1);
    iso_buffer_printf(out, ", at %s\n", op->place);
    if (detail)
        iso_buffer_printf(out, "    %s\n", detail);
    if (op->ttl)
        iso_buffer_printf(out, "    frees state %lld ms after it was last written\n", (long long)op->ttl);
    describe_output(out, op);
}

static void describe_place(Buffer *out, const IsoPlan *plan, const Operator *last)
{
    iso_buffer_printf(out, "\n%s\n", last->place);
    for (int id = 0; id <= last->id; id++) {
        const Operator *op = plan->operators.items[id];
        const char *detail = op->place == last->place && op->type->describe ? op->type->describe(op) : NULL;

        if (detail)
            iso_buffer_printf(out, "    %s: %s\n", op->type->name, detail);
    }
    describe_output(out, last);
}

static int count_exchanges(const IsoPlan *plan)
{
    int *before = ISO_NEW_ARRAY(int, plan->operators.count), most = 0;

    for (size_t id = 0; id < plan->operators.count; id++) {
        const Operator *op = plan->operators.items[id];

        for (size_t port = 0; port < op->inputs.count; port++)
            before[id] = MAX(before[id], before[op->inputs.items[port].from->id]);
        before[id] += iso_operator_has_state(op) && !op->in_place;
        most = MAX(most, before[id]);
    }
    return most;
}

void iso_plan_describe(IsoPlan *plan, Buffer *out)
{
    int exchanges = count_exchanges(plan);
    NodeMap last = {0};

    iso_buffer_printf(out, "%s%s %s: %d exchange%s between threads on its longest path\n",
                      out->length ? "\n" : "", plan->logical->script ? "Job" : "Pipeline",
                      plan->logical->name, exchanges, exchanges == 1 ? "" : "s");
    for (size_t id = 0; id < plan->operators.count; id++)
        *iso_node_map_at(&last, (uintptr_t)plan->operators.items[id]->place) = plan->operators.items[id];
    for (size_t id = 0; id < plan->operators.count; id++)
        if (plan->logical->script)
            describe_operator(out, plan->operators.items[id]);
        else if (*iso_node_map_at(&last, (uintptr_t)plan->operators.items[id]->place) ==
                 plan->operators.items[id])
            describe_place(out, plan, plan->operators.items[id]);
}
