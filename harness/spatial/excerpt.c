/* The excerpt is a WITH clause in the place of the table, so the template's text stays as it is. */
#include "harness/spatial/excerpt.h"

#include "harness/runner/entry.h"

#include <math.h>
#include <stdlib.h>

/* Stock takes a second or two for these. */
#define MOST_PAIRS 5e6
#define MOST_OBJECTS 1500
#define MOST_INSTANTS 50

/* Instants that are spread over the data, as a list of quoted literals. */
static char *choose_instants(PGconn *db, const char *with, int wanted, Error *error)
{
    OWNED char *sql =
        assay_format("%s SELECT string_agg(DISTINCT quote_literal(instant), ', ') FROM (SELECT min(time) AS "
                     "first, max(time) AS last FROM positions) span,"
                     " generate_series(0, %d) step, LATERAL (SELECT min(time) AS instant FROM positions "
                     "WHERE time >= least(last, first + (last - first) * step / %d)) later",
                     with, wanted - 1, wanted - 1);

    return assay_db_value(db, sql, NULL, error);
}

/* Assay's ids are numbers, and every so many of them have all classes. A user's need only sort. */
static char *choose_objects(PGconn *db, const char *with, double objects, Error *error)
{
    if (objects <= MOST_OBJECTS)
        return assay_copy("");
    if (!*with)
        return assay_format(" AND object_id %% %.0f = 0", ceil(objects / MOST_OBJECTS));

    OWNED char *sql = assay_format("%s SELECT ' AND object_id <= ' || quote_literal(object_id) FROM "
                                   "positions GROUP BY object_id ORDER BY object_id OFFSET %d LIMIT 1",
                                   with, MOST_OBJECTS - 1);

    return assay_db_value(db, sql, NULL, error);
}

bool assay_excerpt_choose(SpatialWorkload *workload, const SessionSpec *spec, const char *definition,
                          Error *error)
{
    if (!workload->statement.template->compares_pairs || workload->base.obstacle)
        return true;

    OWNED char *with = assay_format("%s%s", definition ? "WITH " : "", definition ? definition : "");
    OWNED char *census = assay_format("%s SELECT max(n), sum(n * (n - 1) / 2) FROM (SELECT count(*) AS n "
                                      "FROM positions GROUP BY time) instants",
                                      with);
    OWNED_CONNECTION *db = assay_visit_connect(spec->visit, error);
    OWNED_RESULT *counts = db ? assay_db_query(db, census, NULL, error) : NULL;

    if (!counts || strtod(PQgetvalue(counts, 0, 1), NULL) <= MOST_PAIRS)
        return counts != NULL;

    double objects = strtod(PQgetvalue(counts, 0, 0), NULL), taken = fmin(objects, MOST_OBJECTS);
    OWNED char *instants =
        choose_instants(db, with, (int)fmax(2, fmin(MOST_INSTANTS, MOST_PAIRS / (taken * taken))), error);
    OWNED char *others = instants ? choose_objects(db, with, objects, error) : NULL;

    if (!others)
        return false;

    OWNED char *condition = assay_format("time IN (%s)%s", instants, others);
    OWNED char *excerpt =
        assay_format("positions AS NOT MATERIALIZED (%s SELECT * FROM positions WHERE %s)", with, condition);

    workload->excerpt = workload->bound;
    assay_statement_define(&workload->excerpt, excerpt);
    assay_json_set_text(workload->base.fields, "sample", condition);
    return true;
}

bool assay_excerpt_check(Entry *entry, PGconn *db, const SessionSpec *spec, const Plan *whole, Error *error)
{
    const Statement *excerpt = &((const SpatialWorkload *)entry->trial->workload)->excerpt;
    OWNED_CONNECTION *stock = assay_session_open(spec, SYSTEM_STOCK, error);
    OWNED_ANSWER *expected = assay_answer_new(entry->trial->run->spill_dir, 0);
    OWNED_ANSWER *actual = assay_answer_new(entry->trial->run->spill_dir, 0);

    __attribute__((cleanup(assay_plan_free))) Plan plan = assay_plan_none();

    if (!stock ||
        !assay_session_answer_alike((PGconn *[]){db, stock}, excerpt, (Answer *[]){actual, expected},
                                    error) ||
        !assay_session_explain(db, excerpt, false, &plan, error))
        return false;

    OWNED char *difference =
        assay_trial_compare(entry->trial, expected, "stock", actual, entry->system->name);

    /* Another way through the extension would prove nothing of this one. */
    entry->matched_on_sample = assay_answer_total(expected) > 0 && assay_plan_took(&plan, whole->path) &&
                               isnan(plan.counted_pairs) == isnan(whole->counted_pairs);
    return !difference || assay_fail(error, "on the sample: %s", difference);
}
