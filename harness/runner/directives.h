/* The directives that both suites take. */
#pragma once

#include "harness/compare/rules.h"
#include "harness/core/error.h"
#include "harness/core/json.h"

/* "NAME = VALUE", as in @param and in a file of properties. An error never repeats the text, which may be a
 * secret. */
bool assay_assignment_read(const char *text, json_object *into, Error *error);

/* "@scale COLUMN = NUMBER", which is also noted in `record`. */
bool assay_scale_read(const char *text, CompareRules *rules, json_object *record, Error *error);
