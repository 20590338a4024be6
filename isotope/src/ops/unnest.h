/* Repeats each row for each element of a collection, as its UnnestNode says. */
#pragma once

#include "ops/operator.h"

extern const OperatorType iso_unnest_operator;
