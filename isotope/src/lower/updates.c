/* Gives state to the operators that need it only among retractions: those that read PROCTIME(), and sinks
 * with keys. They keep their ids and ask for no further column, so no other operator's checkpoint changes. */
#include "lower/plan.h"
#include "ops/clocked.h"
#include "ops/filter.h"

#include "ops/keyed_sink.h"
#include "ops/project.h"
#include "ops/sink.h"

static bool reads_clock(const Operator *op)
{
    if (op->type == &iso_filter_operator)
        return iso_expr_reads_clock(((const FilterOperator *)op)->condition);
    for (size_t c = 0; op->type == &iso_project_operator && c < op->columns.count; c++) {
        const Expr *expr = ((const ProjectOperator *)op)->exprs->items[c];
        if (expr && iso_expr_reads_clock(expr))
            return true;
    }
    return false;
}

/* An operator retracts nothing that is older than its time to live. */
static int64_t ttl_of(const Operator *op)
{
    while (op->inputs.count == 1 && (op->inner || !iso_operator_has_state(op)))
        op = op->inputs.items[0].from;
    return op->ttl;
}

/* A time in the key is the best, since whole keys then end. */
static Finality find_finality(const Input *input)
{
    const Column *columns = input->from->columns.items;
    int found = -1;
    for (int c = 0; c < (int)input->from->columns.count; c++)
        found = input->needs[c] && iso_timing_is_firm(columns[c].timing) ? c : found;
    for (size_t k = 0; k < input->key.count; k++)
        found = iso_timing_is_firm(columns[input->key.items[k].column].timing) ? input->key.items[k].column
                                                                               : found;
    if (found >= 0)
        return (Finality){columns[found].timing, .column = found};
    int64_t ttl = ttl_of(input->from);
    return (Finality){{.kind = ttl ? TIME_SETTLES : TIME_NONE, .domain = PROCESSING_TIME}, -1, ttl};
}

static void wrap(Operator *op, const OperatorType *type, Layout key)
{
    op->inner = op->type;
    op->type = type;
    op->inputs.items[0].key = key;
    op->finality = find_finality(op->inputs.items);
}

void iso_plan_track_updates(IsoPlan *plan)
{
    for (size_t id = 0; id < plan->operators.count; id++) {
        Operator *op = plan->operators.items[id];
        if (op->inputs.count != 1 || !op->inputs.items[0].from->updating)
            continue;
        const Input *input = op->inputs.items;
        Layout key = op->type == &iso_sink_operator ? ((const SinkOperator *)op)->key : (Layout){0};
        if (reads_clock(op))
            wrap(op, &iso_clocked_operator, iso_operator_layout(input->from, input->needs));
        else if (key.count && !iso_key_is_unique(&(Input){input->from, .key = key}))
            wrap(op, &iso_keyed_sink_operator, key);
    }
}
