/* Between instants and the clocks of a zone, on which the windows of a TIMESTAMP_LTZ are laid out. A NULL
 * zone is UTC. */
#pragma once

#include "expr/expr.h"
#include "value/zone.h"

/* The least that the clocks show from this instant on. It never falls, though they are put back. */
int64_t iso_least_local_time(const Zone *zone, int64_t instant);

/* The same of a watermark, `lead` after it. */
Expr *iso_expr_least_local_time(Expr *watermark, int64_t lead, const Zone *zone);

Expr *iso_expr_local_time(Expr *instant, const Zone *zone);

/* The last millisecond of the window with this end, as a TIMESTAMP or else as a TIMESTAMP_LTZ. */
Expr *iso_expr_window_time(Expr *end, TypeKind kind, const Zone *zone);
