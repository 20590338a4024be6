/* Binds a table of the connector 'filesystem'. */
#include "io/filesystem.h"

#include "format/catalog.h"
#include "io/connector.h"

#define AT(member) offsetof(FilesystemSettings, member)

static const OptionSpec specs[] = {
    {"path", OPTION_TEXT, AT(path), .required = true},
    {"partition.default-name", OPTION_TEXT, AT(default_partition), .fallback = "__DEFAULT_PARTITION__"},
    {0}};

static const TypeChild metadata[] = {
    [FILE_PATH] = {"file.path", {.kind = TYPE_STRING}},
    [FILE_NAME] = {"file.name", {.kind = TYPE_STRING}},
    [FILE_SIZE] = {"file.size", {.kind = TYPE_BIGINT}},
    [FILE_MODIFIED] = {"file.modification-time", {.kind = TYPE_TIMESTAMP_LTZ, .precision = MILLIS_PRECISION}},
    {0}};

static const char *local_path(const TableOption *option)
{
    const char *path = option->value, *scheme_end = strstr(path, "://");

    if (strncmp(path, "file:", strlen("file:")) == 0) {
        path += strlen("file:");
        while (path[0] == '/' && path[1] == '/')
            path++;
    } else if (scheme_end && !memchr(path, '/', scheme_end - path)) {
        iso_option_fail(option, "is on the file system '%.*s', which is not supported; give a local path",
                        (int)(scheme_end - path), path);
    }
    if (!*path)
        iso_option_fail(option, "is empty");
    return path;
}

static FilesystemSettings *read_settings(const ExternalTable *table, Options *options)
{
    FilesystemSettings *settings = ISO_NEW(FilesystemSettings);

    iso_options_read(options, "", specs, settings);
    settings->path = local_path(iso_options_take(options, "", "path"));
    for (size_t k = 0; k < table->partition_key.count; k++)
        ISO_APPEND(settings->partition_keys, table->columns.items[table->partition_key.items[k]].name);
    return settings;
}

/* The files hold neither the partition columns nor the metadata. */
static RecordPart bind_format(const ExternalTable *table, Options *options, FormatUse use)
{
    RecordPart part = {0};

    iso_part_take_columns(&part, table, table->partition_key.items, table->partition_key.count);
    part.format =
        iso_format_bind(options, "format", use, iso_part_fields(table, &part, ""), (int)part.columns.count);
    if (!part.format)
        iso_options_read(options, "", (OptionSpec[]){{"format", OPTION_TEXT, .required = true}, {0}}, &part);
    return part;
}

static void bind_reader(const ExternalTable *table, Options *options, TableReader *reader)
{
    const FilesystemSettings *settings = read_settings(table, options);

    reader->connector = &iso_file_source;
    reader->value = bind_format(table, options, FORMAT_READ);
    reader->endpoint = (Endpoint){settings->path, .settings = settings, .framing = reader->value.format};
    reader->bounded = settings->monitor_ms == 0;
    for (int k = 0; k < (int)table->partition_key.count; k++)
        iso_reader_add_attribute(reader, table,
                                 (Attribute){table->partition_key.items[k],
                                             .number = FILE_FIRST_PARTITION + k, .type = TYPE_OF(STRING)});
    iso_reader_add_metadata(reader, table, metadata, "");
}

const Connector iso_filesystem_connector = {"filesystem", bind_reader, NULL};
