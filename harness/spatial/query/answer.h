/* A query's result as rows that can be compared. */
#pragma once

#include "harness/compare/answer.h"

#include <libpq-fe.h>

/* Only columns of floating-point types get the tolerance. A repeated column name becomes "avg#2".
 * `names` starts empty, and serves for all the results of one query. */
bool assay_answer_read(Answer *answer, const PGresult *result, Strings *names, Error *error);
