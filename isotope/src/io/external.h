/* Binds a table outside the job to its connector and formats. */
#pragma once

#include "io/table.h"

/* Both check every option, and raise for one that is unknown or wrong. */
const TableReader *iso_external_reader(const ExternalTable *table);
const TableWriter *iso_external_writer(const ExternalTable *table, bool overwrite);

/* What a bare SELECT writes to, and what a SELECT without FROM reads: one row, with no columns. */
const TableWriter *iso_standard_output_writer(void);
const TableReader *iso_one_row_reader(void);
