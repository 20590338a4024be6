/* Reads the columns, the watermark and the options of a CREATE TABLE. */
#pragma once

#include "harness/core/json.h"
#include "harness/nexmark/events/table.h"
#include "harness/nexmark/sql/script.h"

/* `options` gets those of its WITH. NULL on error. */
SourceTable *assay_table_parse(const SqlStatement *statement, json_object *options, Error *error);
