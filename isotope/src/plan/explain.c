/* Describes a plan: for each element, its operators, the columns that it really produces, and its state. */
#include <sys/param.h>

#include "plan/build.h"
#include "plan/plan.h"

static void describe_columns(Buffer *out, const Operator *op)
{
    static const char *const kinds[] = {"", ", settles", ", event time", ", window bound"};
    ColumnList visible = iso_visible_columns(op);
    for (size_t i = 0; i < visible.count; i++) {
        const Column *column = &op->columns.items[visible.items[i]];
        bool is_clock = column->timing.kind == TIME_EVENT && column->timing.domain == PROCESSING_TIME;
        if (op->needed[visible.items[i]])
            iso_buffer_printf(out, "      %s %s%s\n", iso_column_label(op, visible.items[i]),
                              iso_type_name(column->type),
                              is_clock ? ", processing time" : kinds[column->timing.kind]);
    }
}

/* Whether the operator is the last of its element. */
static bool ends_element(const IsoPlan *plan, const Operator *op)
{
    for (size_t i = op->id + 1; i < plan->operators.count; i++)
        if (plan->operators.items[i]->place == op->place)
            return false;
    return true;
}

static void describe_element(Buffer *out, const IsoPlan *plan, const Operator *last)
{
    iso_buffer_printf(out, "\n%s\n", last->place);
    for (int id = 0; id <= last->id; id++) {
        const Operator *op = plan->operators.items[id];
        const char *detail = op->place == last->place && op->type->describe ? op->type->describe(op) : NULL;
        if (detail)
            iso_buffer_printf(out, "    %s: %s\n", op->type->name, detail);
    }
    iso_buffer_printf(out, "    emits %s\n", last->updating ? "inserts and retractions" : "inserts");
    describe_columns(out, last);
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

const char *iso_plan_describe(const IsoPlan *plan)
{
    Buffer out = {0};
    int exchanges = count_exchanges(plan);
    iso_buffer_printf(&out, "Pipeline %s: %d exchange%s between threads on its longest path\n", plan->name,
                      exchanges, exchanges == 1 ? "" : "s");
    for (size_t i = 0; i < plan->operators.count; i++)
        if (ends_element(plan, plan->operators.items[i]))
            describe_element(&out, plan, plan->operators.items[i]);
    return out.bytes;
}
