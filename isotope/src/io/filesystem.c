/* Binds a table of the connector 'filesystem'. */
#include "io/filesystem.h"

#include <strings.h>

#include "expr/session.h"
#include "io/connector.h"
#include "io/formats.h"

#define AT(member) offsetof(FilesystemSettings, member)
#define ONLY_JAVA "Isotope runs no Java classes"

static const OptionSpec specs[] = {
    {"path", OPTION_TEXT, AT(path), .required = true},
    {"partition.default-name", OPTION_TEXT, AT(default_partition), .fallback = "__DEFAULT_PARTITION__"},
    {"source.monitor-interval", OPTION_DURATION, .offset = AT(monitor_ms)},
    {"sink.rolling-policy.file-size", OPTION_SIZE, AT(roll_bytes), .fallback = "128MB"},
    {"sink.rolling-policy.rollover-interval", OPTION_DURATION, AT(roll_ms), .fallback = "30 min"},
    {"sink.rolling-policy.inactivity-interval", OPTION_DURATION, AT(roll_idle_ms), .fallback = "30 min"},
    {"auto-compaction", OPTION_FLAG, .offset = AT(rolls_at_checkpoints)},
    {"sink.partition-commit.success-file.name", OPTION_TEXT, AT(success_file), .fallback = "_SUCCESS"},
    {"sink.partition-commit.trigger", OPTION_CHOICE, AT(trigger),
     .choices = (const char *const[]){"process-time", "partition-time", NULL}},
    {"sink.partition-commit.delay", OPTION_DURATION, .offset = AT(commit_delay)},
    {"partition.time-extractor.timestamp-pattern", OPTION_TEXT, .offset = AT(time_pattern)},
    {"partition.time-extractor.timestamp-formatter", OPTION_REFUSED,
     .fallback = "make the pattern give yyyy-MM-dd HH:mm:ss"},
    {"partition.time-extractor.class", OPTION_REFUSED, .fallback = ONLY_JAVA},
    {"sink.partition-commit.policy.class", OPTION_REFUSED, .fallback = ONLY_JAVA},
    {"sink.partition-commit.policy.class.parameters", OPTION_REFUSED, .fallback = ONLY_JAVA},
    {0}};

/* These tune Flink's planner and its tasks. */
static const char *const idle_options[] = {"source.report-statistics", "sink.shuffle-by-partition.enable",
                                           "sink.rolling-policy.check-interval", "compaction.file-size",
                                           "compaction.parallelism"};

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

static void read_commit_policy(Options *options, FilesystemSettings *settings)
{
    const TableOption *policy = iso_options_take(options, "", "sink.partition-commit.policy.kind"),
                      *extractor = iso_options_take(options, "", "partition.time-extractor.kind"),
                      *zone = iso_options_take(options, "", "sink.partition-commit.watermark-time-zone");

    if (policy && strcasecmp(policy->value, "success-file") != 0)
        iso_option_fail(policy, "can only be 'success-file', not '%s'", policy->value);
    if (extractor && strcmp(extractor->value, "default") != 0)
        iso_option_fail(extractor, "can only be 'default', not '%s'", extractor->value);
    if (zone && strcmp(zone->value, "UTC") != 0)
        settings->zone = iso_zone_find((Text){zone->value, strlen(zone->value)});
    if (zone && strcmp(zone->value, "UTC") != 0 && !settings->zone)
        iso_option_fail(zone, "names no time zone: '%s'", zone->value);
    if (!policy)
        settings->success_file = NULL;
}

static FilesystemSettings *read_settings(const ExternalTable *table, Options *options)
{
    FilesystemSettings *settings = ISO_NEW(FilesystemSettings);

    iso_options_read(options, "", specs, settings);
    settings->path = local_path(iso_options_take(options, "", "path"));
    settings->pattern = iso_name_pattern(iso_options_take(options, "", "source.path.regex-pattern"));
    read_commit_policy(options, settings);
    for (size_t i = 0; i < ISO_LENGTH(idle_options); i++)
        if (iso_options_take(options, "", idle_options[i]))
            iso_session_warn("the option '%s' has no effect", idle_options[i]);
    for (size_t k = 0; k < table->partition_key.count; k++) {
        const TableColumn *column = &table->columns.items[table->partition_key.items[k]];

        if (iso_type_is_nested(column->type) || column->type.kind == TYPE_BYTES || column->metadata)
            iso_raise(ISO_ERROR_PLAN, "\"%s\" is %s, and cannot name a partition's folder", column->name,
                      column->metadata ? "metadata" : iso_type_name(column->type));
        ISO_APPEND(settings->partition_keys, (TypeChild){column->name, column->type});
    }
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
        iso_reader_add_attribute(
            reader, table,
            (Attribute){table->partition_key.items[k], .number = FILE_FIRST_PARTITION + k,
                        .type = iso_partition_supply(settings->partition_keys.items[k].type)});
    iso_reader_add_metadata(reader, table, metadata, "");
}

static void bind_writer(const ExternalTable *table, Options *options, TableWriter *writer)
{
    const FilesystemSettings *settings = read_settings(table, options);

    if (settings->rolls_at_checkpoints)
        iso_session_warn("with 'auto-compaction', part files are closed at each checkpoint, but not merged");
    writer->connector = &iso_folder_sink;
    writer->parts.value = bind_format(table, options, FORMAT_WRITE);
    writer->endpoint = (Endpoint){settings->path, .settings = settings};
    for (int k = 0; k < (int)table->partition_key.count; k++) {
        Type type = settings->partition_keys.items[k].type;

        ISO_APPEND(writer->attributes,
                   (Attribute){table->partition_key.items[k], NULL, k, type, iso_expr_column(0, type)});
    }
    iso_writer_add_metadata(writer, table, NULL);
}

const Connector iso_filesystem_connector = {"filesystem", bind_reader, bind_writer, .overwrites = true};
