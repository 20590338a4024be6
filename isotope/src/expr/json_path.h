/* Paths into JSON, such as $.items[*].price, with the meaning that they have in Flink. */
#pragma once

#include "expr/document.h"

#define PATH_MAX_BYTES 1000

typedef enum {
    STEP_KEYS,    /* .a or ['a', 'b'] */
    STEP_INDEXES, /* [0, -1] */
    STEP_SLICE,   /* [1:3] */
    STEP_ALL,     /* .* or [*] */
    STEP_FILTER,  /* [?(@.a > 1)] */
    STEP_LENGTH,  /* .length() */
} StepKind;

typedef struct PathStep PathStep;
typedef struct PathTest PathTest;

/* A filter: two tests with && or || between them, or a comparison of what a path finds with a JSON scalar. */
struct PathTest {
    const char *operation;
    const PathTest *left, *right;
    const PathStep *steps;
    Text scalar;
};

struct PathStep {
    StepKind kind;
    bool deep;     /* after two dots: at every depth */
    bool anchored; /* the steps before it lead to one value at most */
    Draft choices; /* the keys or the indexes, as Values; a slice's two ends, which may be null */
    const PathTest *test;
    const PathStep *next;
};

typedef struct {
    const PathStep *steps;
    bool lax;
    bool definite;       /* it finds one value, and not an array of all that match */
    bool malformed;      /* to Flink too, where every use of it is then an error */
    const char *lacking; /* what it has that is not supported, or NULL */
} JsonPath;

JsonPath iso_path_parse(Text text, Arena *arena);

typedef enum {
    PATH_FOUND,
    PATH_EMPTY,
    PATH_ERROR,
} PathOutcome;

/* Gives a JSON value that is not null, or else the reason why there is none. */
PathOutcome iso_path_find(const JsonPath *path, Text json, Arena *arena, Text *found);
