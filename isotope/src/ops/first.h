/* Emits the first row of each key, once, and then remembers only the key. */
#pragma once

#include "ops/operator.h"

typedef struct {
    Operator base;
    int time_column; /* a row waits until the watermark proves it the earliest; -1 takes the first to arrive
                      */
    bool ordered_input;
    Layout stored;
} FirstOperator;

extern const OperatorType iso_first_operator;
