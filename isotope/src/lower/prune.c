/* Orders the operators that lead to a sink, and works out backwards which columns each must produce. */
#include "lower/plan.h"

static void list_operator(IsoPlan *plan, Operator *op)
{
    if (op->id >= 0)
        return;
    for (size_t port = 0; port < op->inputs.count; port++) {
        Input *input = &op->inputs.items[port];
        list_operator(plan, input->from);
        input->needs = ISO_NEW_ARRAY(bool, input->from->columns.count);
    }
    op->id = (int)plan->operators.count;
    op->needed = ISO_NEW_ARRAY(bool, op->columns.count);
    ISO_APPEND(plan->operators, op);
}

static void require_from(Input *input)
{
    Operator *from = input->from;
    input->needs[COLUMN_RETRACT] = from->updating;
    for (size_t c = 0; c < from->columns.count; c++)
        from->needed[c] |= input->needs[c];
    for (size_t k = 0; k < input->key.count; k++)
        from->needed[input->key.items[k].column] = true;
}

void iso_plan_prune(IsoPlan *plan, Operator *const *sinks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        list_operator(plan, sinks[i]);
    for (size_t i = plan->operators.count; i-- > 0;) {
        Operator *op = plan->operators.items[i];
        op->type->require(op);
        for (size_t port = 0; port < op->inputs.count; port++)
            require_from(&op->inputs.items[port]);
    }
}
