/* Stands around a projection or a filter that reads PROCTIME() among updates. It remembers the clock that
 * each live row met, and gives it to the row's retraction, which therefore comes out as the row did. The key
 * is all the columns that are needed. */
#pragma once

#include "ops/operator.h"

extern const OperatorType iso_clocked_operator;
