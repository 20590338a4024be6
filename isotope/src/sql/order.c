/* Binds ORDER BY, LIMIT and OFFSET. */
#include "sql/order.h"

const Node *iso_order_bind(const char *place, const Node *input, OrderKeys keys, int64_t offset,
                           int64_t limit, bool shows)
{
    (void)place, (void)input, (void)keys, (void)offset, (void)limit, (void)shows;
    iso_raise(ISO_ERROR_PLAN, "ORDER BY is not supported");
}

const Node *iso_final_rows(const char *place, const Node *input)
{
    (void)place;
    return input;
}
