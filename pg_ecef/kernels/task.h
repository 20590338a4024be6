/*
 * What the host tells the kernels about one batch, and how they answer, in the common subset of C and
 * OpenCL C. Places in a buffer are offsets in bytes, and 0 stands for none.
 */
#ifndef ECEF_TASK_H
#define ECEF_TASK_H

#ifndef __OPENCL_VERSION__
#include "kernels/steps.h"
#endif

/* The columns, then the held side's index. */
#define ECEF_TASK_BUFFERS (ECEF_MAX_INPUTS + 1)
#define ECEF_WORK_GROUP 64

/* In place of a held row, for a row that was deferred before it found its partners. */
#define ECEF_NO_PARTNER 0xFFFFFFFFU

/* The immediate of a step whose result, or an operand, may differ from the host's. */
#define ECEF_INEXACT 1

typedef struct EcefTaskInput {
    int64_t words[3], kinds; /* in the column's buffer */
    int64_t recode;          /* in the task's buffer */
    int32_t srid;
    int32_t side;
} EcefTaskInput;

/* A SPIN step's in[5] is the place of one of these in the task's buffer. Its EcefDays follow. */
typedef struct EcefTaskDays {
    int64_t first, count;
} EcefTaskDays;

/* The held side's EcefGroups and EcefPartition, in the last buffer. */
typedef struct EcefTaskJoin {
    int64_t slot_mask; /* 0 if there is no join */
    int64_t slots, keys, starts;
    int64_t key_register;
    /* If pairs must be within a reach: the inputs of each side's point, and the word of x in the first. */
    double reach; /* or infinity */
    int32_t points[2][3], x_words[2];
} EcefTaskJoin;

typedef struct EcefTask {
    int64_t rows;
    int64_t rows_per_item;
    int64_t invariant_steps; /* first in `steps`: those that are the same for every row */
    int64_t side_steps;      /* then the streamed side's, in a join */
    int64_t main_steps;
    int64_t key_count, word_count;
    int64_t slot_count; /* of the table of groups: a power of two */
    int64_t stripes;    /* copies of each group in it, so that fewer work-items contend for one */
    int64_t deferred_capacity;
    int64_t selects;             /* the rows that pass are handed back, like the deferred ones */
    int64_t is_inexact;          /* some steps are marked so */
    double probe, probe_squared; /* a number, and its square as the host rounds it */
    EcefTaskJoin join;
    EcefTaskInput inputs[ECEF_MAX_INPUTS];
    int32_t keys[ECEF_MAX_KEYS];
    EcefAccumulator accumulators[ECEF_MAX_ACCUMULATORS];
    EcefStep steps[ECEF_MAX_REGISTERS];
} EcefTask;

/*
 * The head of the result. After it come `deferred_capacity` words, each a row and a held row in its high
 * and low half, and then the groups, each its keys and its state. The host leaves out the unused words.
 */
typedef struct EcefTaskResult {
    int64_t table_full;
    int64_t deferred; /* may exceed the capacity */
    int64_t groups;
    int64_t pairs;
    int64_t unknown_way,
        unknown_day; /* of some row that the IERS series had nothing for; the way is 0 if none */
    double fused;    /* not 0 if the compiler has fused a product with a sum, against the pragma */
} EcefTaskResult;

#endif
