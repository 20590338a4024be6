/* Runs the pipelines in tests/cases through the public API.
 *
 * A case's nodes follow two sources, "a" (node 0) and "b" (node 1). Both have the columns k STRING, v INT and
 * t BIGINT, with a watermark 2000 ms behind t. A node without inputs reads the one before it, or "a" if it is
 * the first, and a sink is added at the end. The case expects `rows` and `late`, or an `error`. `updates`
 * allows retractions, and `frees` says whether its state stays flat on a long stream.
 * `exchanges` is the number that its explanation must give. `late_export` says why its export differs on late
 * rows. `unexported` is the reason for which its export with its own input is refused. */
#pragma once

#include <json-c/json.h>
#include <stdio.h>

#include "isotope.h"

typedef struct {
    char folder[256];
    char state_dir[300], output[300];
    IsoPlan *plan;
    IsoStats stats;
    IsoError error;
} Scenario;

/* Calls `visit` for every case in every file. */
void scenario_each(void (*visit)(json_object *test));

/* `plan` is NULL, and `error` says why, if the nodes are refused. */
void scenario_open(Scenario *scenario, json_object *nodes);
void scenario_close(Scenario *scenario);

FILE *scenario_create_input(const Scenario *scenario, const char *name);

/* `rows` is a list of [k, v, t], or NULL. A string in it is written as it is. */
void scenario_write_input(const Scenario *scenario, const char *name, json_object *rows);

/* Few keys and coarse times, so that there are matches and ties; now and then a null, a gap or a late row. */
void scenario_write_random_input(const Scenario *scenario, const char *name, uint64_t seed);

/* With `one_round`, the job is stopped as soon as it starts. */
bool scenario_run(Scenario *scenario, IsoOptions options, bool one_round);

/* The final table as sorted lines, each a list of values. A retraction without its row fails the test.
 * The caller frees it. */
char *scenario_output(const Scenario *scenario);

/* The same form for a list of rows. */
char *scenario_table(json_object *rows);
