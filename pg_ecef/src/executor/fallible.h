/*
 * What has no guard is fallible: a subquery, a user's function. It may be evaluated only for a row on which
 * PostgreSQL's plan would evaluate it too, so that its error is one that the query has anyway.
 *
 * That plan can test filters in another order than they were written in, through an index, a chunk's range or
 * the other side of a join. But no plan spares a row that passes all of those.
 */
#pragma once

#include "query.h"

/*
 * Moves the fallible filters of a bound query behind those that any plan could test first. Returns NULL, or
 * why no order is safe. With `stops_early`, PostgreSQL's plan may leave rows unread.
 */
const char *ecef_fallible_arrange(EcefQuery *query, bool stops_early);
