/* Lets an interval join take rows however late they are, as Flink's does, unless a later operator counts on
 * the event time that they would give its results. */
#include "lower/plan.h"
#include "ops/join.h"
#include "ops/window.h"

static bool reads_family(const Input *input, int family)
{
    const Column *columns = input->from->columns.items;
    bool reads = false;
    for (size_t c = 0; c < input->from->columns.count; c++)
        reads |= input->needs[c] && columns[c].timing.kind != TIME_NONE && columns[c].timing.family == family;
    for (size_t k = 0; k < input->key.count; k++) {
        Timing timing = columns[input->key.items[k].column].timing;
        reads |= timing.kind != TIME_NONE && timing.family == family;
    }
    return reads;
}

/* Projections and filters hand a family on. A union may start another from it, and so counts too. */
static bool is_counted_on(const IsoPlan *plan, int family)
{
    for (size_t id = 0; id < plan->operators.count; id++) {
        const Operator *op = plan->operators.items[id];
        if (op->type == &iso_window_operator && ((const WindowOperator *)op)->timing.kind != TIME_NONE &&
            ((const WindowOperator *)op)->timing.family == family)
            return true;
        for (size_t port = 0; (iso_operator_has_state(op) || op->inputs.count > 1) && port < op->inputs.count;
             port++)
            if (reads_family(&op->inputs.items[port], family))
                return true;
    }
    return false;
}

void iso_plan_admit_late_rows(IsoPlan *plan)
{
    for (size_t id = 0; id < plan->operators.count; id++) {
        const Operator *op = plan->operators.items[id];
        for (int port = 0; op->type == &iso_join_operator && port < 2; port++) {
            const JoinSide *side = &((const JoinOperator *)op)->sides[port];
            if (!side->guard || is_counted_on(plan, side->family))
                continue;
            side->guard->condition = iso_expr_integer(TYPE_OF(BOOLEAN), true);
            side->guard->counts_late = false;
            side->guard->base.columns = side->guard->base.inputs.items[0].from->columns;
        }
    }
}
