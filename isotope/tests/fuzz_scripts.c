/* Fuzzes the parsing, binding, rewriting and lowering of SQL, after a few tables. No script is run, since it
 * could name any file or broker. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "isotope.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char tables[] =
    "CREATE TABLE a (k INT, s STRING, m DECIMAL(8, 2), r ROW<x INT, l ARRAY<STRING>>, t TIMESTAMP(3), p AS "
    "PROCTIME(),"
    " WATERMARK FOR t AS t - INTERVAL '1' SECOND) WITH ('connector' = 'filesystem', 'path' = 'a', 'format' = "
    "'json');"
    "CREATE TABLE b (k INT PRIMARY KEY NOT ENFORCED, v DOUBLE, t TIMESTAMP(3), WATERMARK FOR t AS t)"
    " WITH ('connector' = 'filesystem', 'path' = 'b', 'format' = 'debezium-json');\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *script = malloc(sizeof tables + size);
    IsoError error = {0};

    memcpy(mempcpy(script, tables, strlen(tables)), data, size);

    IsoPlan *plan =
        iso_plan_parse_sql("job.sql", script, strlen(tables) + size, &(IsoParam){"x", "1"}, 1, &error);
    if (!plan && (error.status != ISO_ERROR_PLAN || !*error.message)) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    iso_plan_free(plan);
    free(script);
    return 0;
}
