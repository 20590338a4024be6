/* A query's result as rows that can be compared. */
#pragma once

#include "harness/compare/answer.h"

#include <libpq-fe.h>

/* Only columns of floating-point types get the tolerance. A repeated column name becomes "avg#2". */
bool assay_answer_read(Answer *answer, const PGresult *result, Error *error);
