/* Builds TopN and Deduplicate. */
#include "plan/rank.h"

#include <strings.h>

#include "pipeline/element.h"

/* Partitions by an open window, and by the named columns. */
static RankNode *begin_rank(const Element *element, const char *property)
{
    const Node *input = element->inputs.items[0];
    RankNode *rank = iso_node_new(&iso_rank_node, element->place, input);
    NameList names = iso_property_names(element->json, property);

    for (int c = COLUMN_WINDOW_START; input->windows && c <= COLUMN_WINDOW_END; c++)
        ISO_APPEND(rank->partition, c);
    for (size_t i = 0; i < names.count; i++)
        ISO_APPEND(rank->partition, iso_column_named(&input->columns, names.items[i]));
    return rank;
}

const Node *iso_build_topn(const Element *element)
{
    RankNode *rank = begin_rank(element, "partitionBy");

    rank->n = iso_property_number(element->json, "n", 1, INT32_MAX);
    rank->rule = iso_property_flag(element->json, "ties") ? RANK_WITH_TIES : RANK_ROWS;
    for (size_t i = 0; i < iso_property_length(element->json, "orderBy"); i++) {
        Json *item = iso_property_item(element->json, "orderBy", i);

        iso_property_check(item, "an item of orderBy", KEYS("column", "direction"));
        ISO_APPEND(rank->order,
                   (SortKey){iso_column_named(&element->inputs.items[0]->columns,
                                              iso_property_text(item, "column", NULL)),
                             .descending = iso_property_choice(item, "direction", KEYS("ASC", "DESC"))});
    }
    if (rank->order.count == 0)
        iso_raise(ISO_ERROR_PLAN, "orderBy must name at least one column");
    return iso_node_finish(rank);
}

const Node *iso_build_deduplicate(const Element *element)
{
    const Node *input = element->inputs.items[0];

    iso_property_require(element->json, "key");

    RankNode *rank = begin_rank(element, "key");
    bool last = iso_property_choice(element->json, "keep", KEYS("first", "last"));
    const char *order = iso_property_text(element->json, "order", "PROCTIME()");
    if (strcasecmp(order, "PROCTIME()") != 0)
        ISO_APPEND(rank->order, (SortKey){iso_column_named(&input->columns, order), .descending = last});
    else if (input->updating)
        iso_raise(ISO_ERROR_PLAN, "updating results have no order of arrival; name a column in \"order\"");
    rank->n = 1;
    rank->rule = last ? RANK_LAST : RANK_FIRST;
    return iso_node_finish(rank);
}
