/* Binds a table to its connector. */
#include "io/external.h"

static const char *option(const ExternalTable *table, const char *key)
{
    for (size_t i = 0; i < table->options.count; i++)
        if (strcmp(table->options.items[i].key, key) == 0)
            return table->options.items[i].value;
    return "";
}

const TableReader *iso_external_reader(const ExternalTable *table)
{
    if (strcmp(option(table, "connector"), "filesystem") != 0 || strcmp(option(table, "format"), "json") != 0)
        iso_raise(ISO_ERROR_PLAN, "this connector or format is not supported");

    TableReader *reader = ISO_NEW(TableReader);
    *reader = (TableReader){&iso_file_source, {.name = option(table, "path")}, .bounded = true};
    return reader;
}

const TableWriter *iso_external_writer(const ExternalTable *table, bool overwrite)
{
    if (strcmp(option(table, "connector"), "print") != 0 || overwrite)
        iso_raise(ISO_ERROR_PLAN, "this connector is not supported");
    return iso_standard_output_writer();
}

const TableWriter *iso_standard_output_writer(void)
{
    static const TableWriter writer = {&iso_console_sink, {.name = "standard output"}, .takes_updates = true};

    return &writer;
}
