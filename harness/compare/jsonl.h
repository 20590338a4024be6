/* Result files: JSON Lines, one object a row. A row with "_retract":true takes back an equal one. */
#pragma once

#include "harness/compare/answer.h"

/* Adds a file's rows, or those of each file in a folder. With no `answer`, only checks them. */
bool assay_jsonl_load(Answer *answer, const char *path, const CompareRules *rules, Error *error);
/* The same for what an engine wrote, whose lines may also be the items of one array, as SQL shells print
 * them. */
bool assay_jsonl_load_output(Answer *answer, const char *path, const CompareRules *rules, Error *error);

/* Writes the folded rows, atomically. */
bool assay_jsonl_save(Answer *answer, const char *path, Error *error);
