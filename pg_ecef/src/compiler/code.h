/* A query compiled to steps, which the CPU and the device both run. */
#pragma once

#include "query.h"
#include "storage/types.h"

/* Each step writes registers of its own, and comes after the steps that it reads. */
typedef struct EcefProgram {
    int step_count;
    int register_count;
    EcefStep steps[ECEF_MAX_REGISTERS];
} EcefProgram;

/* How many of a step's operands are registers. */
int ecef_step_operands(const EcefStep *step);

/* A compiled expression. */
typedef struct EcefValue {
    EcefType type;
    int reg;        /* for a point, its x */
    int ordinal;    /* as in EcefKey */
    int y, z, srid; /* of a point */
} EcefValue;

typedef struct EcefKey {
    EcefType type;
    int value;   /* a register */
    int ordinal; /* a register that identifies the value too, in a range that may be far narrower */
} EcefKey;

typedef enum EcefAggregateKind {
    ECEF_AGGREGATE_COUNT,
    ECEF_AGGREGATE_COUNT_DISTINCT,
    ECEF_AGGREGATE_SUM,
    ECEF_AGGREGATE_AVG,
    ECEF_AGGREGATE_MIN,
    ECEF_AGGREGATE_MAX,
    ECEF_AGGREGATE_VAR_POP, /* this and the next three are spreads */
    ECEF_AGGREGATE_VAR_SAMP,
    ECEF_AGGREGATE_STDDEV_POP,
    ECEF_AGGREGATE_STDDEV_SAMP,
    ECEF_AGGREGATE_FIRST, /* from here on they keep values, and have no accumulators */
    ECEF_AGGREGATE_LAST,
    ECEF_AGGREGATE_PERCENTILE_CONT,
    ECEF_AGGREGATE_PERCENTILE_DISC
} EcefAggregateKind;

/*
 * Where an aggregate lies in a group's state. Word 0 counts the group's rows. A sum of floats takes two
 * words, the sum and its error; a sum of bigints takes two, for the high and the low halves. A spread is
 * three sums of floats: of the values, of their squares, and of what rounding took from those.
 */
typedef struct EcefAggregate {
    EcefAggregateKind kind;
    EcefType type; /* of the argument */
    int word;
    int skipped; /* the word that counts rows left out as NULL or by FILTER, or 0 if there can be none */
    int squared; /* the word with the MIN or MAX of a distance's square, or 0; deferred rows use `word` */
    int key;     /* COUNT_DISTINCT groups by its argument as well, in this key */

    /* Of one that keeps values. */
    EcefValue kept;
    EcefKey order; /* what ranks them: its `value` is a register that sorts as integers do */
    int filter;    /* a register, or -1 */
} EcefAggregate;

static inline bool ecef_aggregate_is_spread(EcefAggregateKind kind)
{
    return kind >= ECEF_AGGREGATE_VAR_POP && kind <= ECEF_AGGREGATE_STDDEV_SAMP;
}

static inline bool ecef_aggregate_keeps_values(EcefAggregateKind kind)
{
    return kind >= ECEF_AGGREGATE_FIRST;
}

/* A call whose one varying argument is a Var, and that argument's type. */
typedef struct EcefMemoCall {
    Node *call;
    EcefType argument, result;
} EcefMemoCall;

/* A word of an input. The input is -1 for the z of a distance in the plane. */
typedef struct EcefCoordinate {
    int input, word;
} EcefCoordinate;

/* What a register of a join's main program depends on. */
enum {
    ECEF_ON_DISTANCE = 1,
    ECEF_ON_KEY = 2, /* or on a call that PostgreSQL makes */
    ECEF_ON_ROW = 4,
};

/* What a join's main program does with the distance between a point of each side. */
typedef struct EcefPairDistance {
    EcefCoordinate points[ECEF_SIDES][3];
    double reach; /* no pair farther apart passes; or infinity */

    /* It only counts pairs, by their key and by what their distance decides. The rest is then set. */
    bool counts;
    int tags[ECEF_SIDES]; /* the inputs that one filter compares, or -1 */
    int orders;           /* which that passes, as in tiles.h */
    uint8 depends[ECEF_MAX_REGISTERS];
    bool decides[ECEF_MAX_REGISTERS]; /* it depends on the distance alone, and a result or a key's step reads
                                         it */
} EcefPairDistance;

typedef struct EcefCode {
    EcefProgram sides[ECEF_SIDES]; /* of a join: each side's filters and key */
    int join_key_count;
    EcefKey join_keys[ECEF_SIDES][ECEF_MAX_KEYS];
    EcefKey bands[ECEF_SIDES][2];
    EcefProgram main; /* the filters, keys and aggregates' arguments */

    EcefPairDistance distance;
    List *key_expressions; /* the query's keys, then the arguments of COUNT_DISTINCT */
    EcefKey keys[ECEF_MAX_KEYS];
    int accumulator_count;
    EcefAccumulator accumulators[ECEF_MAX_ACCUMULATORS];
    EcefAggregate *aggregates;

    bool keeps_values; /* some aggregate does */
    bool ranks;        /* a selection's keys and rank have compiled */
    int rank;          /* a register in which less is better, or -1 */
    List *memos;       /* EcefMemoCall */

    bool spatial; /* whether it does anything with a geometry */
    bool partial; /* a selection's programs lack some filters, so PostgreSQL must test the rows that pass */
} EcefCode;

/*
 * Returns NULL, or what it cannot compile. The planner passes an unbound query to learn which. A constant
 * whose value is unknown gets a stand-in, and defers the rows that come to it.
 */
const char *ecef_compile(const EcefQuery *query, EcefDictionary *dictionary, EcefCode *code);

/* Whether the clause is an equality that holds exactly when its operands' words are equal. */
bool ecef_is_word_equality(Node *clause);

/* Whether the clause compares words of one scale by their order. Sets its lesser and its greater operand. */
bool ecef_is_word_order(Node *clause, Node **lesser, Node **greater);

/* Returns how many fractions a percentile asks for, or 0 unless they are constant and valid. */
int ecef_fractions_of(const Aggref *percentile, double **fractions);
