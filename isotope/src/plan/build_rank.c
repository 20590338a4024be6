/* Builds TopN and Deduplicate, which is a top 1 unless it can do with less state. */
#include <string.h>
#include <strings.h>

#include "ops/first.h"
#include "ops/topn.h"
#include "plan/build.h"

/* Partitions by the named columns and by an open window. Only those keep their timing: any other value may be
 * emitted or retracted long after the watermark. */
static TopNOperator *start_topn(const Element *element, NameList partition)
{
    Operator *input = element->inputs.items[0];
    TopNOperator *op = iso_operator_new(element, &iso_topn_operator, sizeof *op, input);
    iso_operator_mirror(&op->base);
    op->base.ordered = false;
    for (int c = COLUMN_WINDOW_START; input->windows && c <= COLUMN_WINDOW_END; c++)
        iso_operator_add_key(&op->base, 0, c);
    for (size_t i = 0; i < partition.count; i++)
        iso_operator_add_key(&op->base, 0, iso_column_named(input, partition.items[i]));

    Timing closing = {0};
    const Layout *key = &op->base.inputs.items[0].key;
    op->closing_column = op->settling_column = -1;
    for (size_t k = 0; k < key->count; k++) {
        Timing timing = input->columns.items[key->items[k].column].timing;
        if (iso_timing_is_firm(timing) && timing.kind > closing.kind) {
            closing = timing;
            op->closing_column = key->items[k].column;
        }
    }
    op->base.updating = closing.kind != TIME_WINDOW;
    for (int c = 0; c < (int)input->columns.count; c++) {
        Timing *timing = &op->base.columns.items[c].timing;
        if (input->updating && iso_timing_is_firm(*timing))
            op->settling_column = c;
        if (timing->family != closing.family)
            *timing = (Timing){0};
        else if (op->base.updating)
            *timing = iso_timing_when_updating(*timing);
    }
    return op;
}

Operator *iso_build_topn(const Element *element)
{
    const Operator *input = element->inputs.items[0];
    TopNOperator *op = start_topn(element, iso_property_names(element->json, "partitionBy"));
    op->n = iso_property_count(element->json, "n", INT32_MAX);
    op->ties = iso_property_flag(element->json, "ties") ? TIES_KEPT
               : input->ordered                         ? TIES_EARLIER_FIRST
                                                        : TIES_BY_VALUE;
    for (size_t i = 0; i < iso_property_length(element->json, "orderBy"); i++) {
        Json *item = iso_property_item(element->json, "orderBy", i);
        iso_property_check(item, "an item of orderBy", KEYS("column", "direction"));
        ISO_APPEND(op->order, (SortKey){iso_column_named(input, iso_property_text(item, "column", NULL)),
                                        iso_property_choice(item, "direction", KEYS("ASC", "DESC"))});
    }
    if (op->order.count == 0)
        iso_raise(ISO_ERROR_PLAN, "orderBy must name at least one column");
    return &op->base;
}

static Operator *build_first(const Element *element, const Layout *key, int time_column)
{
    Operator *input = element->inputs.items[0];
    input = time_column < 0 ? input : iso_drop_late(element, input, time_column, 0);
    FirstOperator *op = iso_operator_new(element, &iso_first_operator, sizeof *op, input);
    iso_operator_mirror(&op->base);
    op->base.ordered = false;
    op->base.inputs.items[0].key = *key;
    op->time_column = time_column;
    op->ordered_input = element->inputs.items[0]->ordered;
    for (size_t c = 0; time_column >= 0 && c < input->columns.count; c++)
        if (input->columns.items[c].timing.family != input->columns.items[time_column].timing.family)
            op->base.columns.items[c].timing = (Timing){0};
    return &op->base;
}

Operator *iso_build_deduplicate(const Element *element)
{
    const Operator *input = element->inputs.items[0];
    iso_property_require(element->json, "key");
    TopNOperator *op = start_topn(element, iso_property_names(element->json, "key"));
    bool last = iso_property_choice(element->json, "keep", KEYS("first", "last"));
    const char *order = iso_property_text(element->json, "order", "PROCTIME()");
    int column = strcasecmp(order, "PROCTIME()") == 0 ? -1 : iso_column_named(input, order);
    if (column < 0 && input->updating)
        iso_raise(ISO_ERROR_PLAN, "updating results have no order of arrival; name a column in \"order\"");
    if (!last && op->closing_column < 0 &&
        (column < 0 || input->columns.items[column].timing.kind >= TIME_EVENT))
        return build_first(element, &op->base.inputs.items[0].key, column);
    op->n = 1;
    op->ties = column >= 0 && !input->ordered ? TIES_BY_VALUE : last ? TIES_LATER_FIRST : TIES_EARLIER_FIRST;
    if (column >= 0)
        ISO_APPEND(op->order, (SortKey){column, last});
    return &op->base;
}
