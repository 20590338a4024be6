/* `assay up`, `assay down` and `assay clean`: servers that stay running, and what killed runs leave. */
#include "common/suggest.h"
#include "harness/commands/commands.h"
#include "harness/core/progress.h"
#include "harness/core/service.h"
#include "harness/core/workdir.h"
#include "harness/nexmark/kafka/broker.h"
#include "harness/nexmark/nexmark.h"
#include "harness/nexmark/settings.h"
#include "harness/spatial/data/schema.h"
#include "harness/spatial/server/service.h"

#include <string.h>

static const Service *const services[] = {
    &assay_postgres_service,
    &assay_kafka_service,
    NULL,
};

static const Service *find_service(const char *name, Error *error)
{
    Suggestion nearest = {.typed = name};
    OWNED_BUFFER names = {0};
    assay_buffer_append(&names, "", 0);
    for (const Service *const *service = services; *service; service++) {
        if (strcmp((*service)->name, name) == 0)
            return *service;
        common_suggest_offer(&nearest, (*service)->name);
        assay_buffer_print(&names, "%s%s", names.length ? " or " : "", (*service)->name);
    }
    assay_error_set(error, "unknown service \"%s\"; did you mean %s?", name,
                    nearest.best ? nearest.best : names.bytes);
    return NULL;
}

typedef struct {
    TextList topics;
    int64_t partitions;
} UpSettings;

static const Option up_options[] = {
    {OPTION("topics", LIST, UpSettings, topics), "NAME,...",
     "Kafka topics to create, unless they exist; NAME:N has N partitions"},
    {OPTION("partitions", COUNT, UpSettings, partitions), "N",
     "The partitions of each of the others (default: 4)", .min = 1, .max = MAX_PARTITIONS},
    {0},
};

static ExitStatus run_up(void *values, const OptionParser *parser, Error *error)
{
    const UpSettings *settings = values;
    const Service *service = find_service(parser->operands.items[0], error);
    if (service && (settings->topics.count ? service != &assay_kafka_service : settings->partitions > 0)) {
        assay_error_set(error,
                        settings->topics.count ? "--topics is for kafka" : "--partitions needs --topics");
        return EXIT_USAGE;
    }
    OWNED char *address = service ? assay_service_up(service, error) : NULL;
    if (!address || (settings->topics.count &&
                     !assay_nexmark_create_topics(address, &settings->topics, settings->partitions, error)))
        return EXIT_USAGE;
    assay_progress_clear();
    puts(address);
    return EXIT_OK;
}

static bool remove_services(bool only_if_dead, int *removed, Error *error)
{
    bool ok = true;
    for (const Service *const *service = services; *service; service++)
        ok &= assay_service_down(*service, only_if_dead, removed, error);
    return ok;
}

static ExitStatus run_down(void *settings, const OptionParser *parser, Error *error)
{
    (void)settings, (void)parser;
    int removed = 0;
    if (!remove_services(false, &removed, error))
        return EXIT_USAGE;
    if (removed == 0)
        puts("nothing is up");
    return EXIT_OK;
}

typedef struct {
    const char *work_dir, *dsn, *kafka_config;
} CleanSettings;

static const Option clean_options[] = {
    {OPTION("work-dir", TEXT, CleanSettings, work_dir), "DIR",
     "The --work-dir that the killed run was given"},
    {OPTION("dsn", TEXT, CleanSettings, dsn), "CONNINFO", "The --dsn that the killed run was given"},
    {OPTION("kafka-config", TEXT, CleanSettings, kafka_config), "FILE",
     "For its broker, if the file that the killed run was given is gone"},
    {0},
};

static ExitStatus run_clean(void *values, const OptionParser *parser, Error *error)
{
    (void)parser;
    const CleanSettings *settings = values;
    int removed = 0;
    if (!assay_workdir_clean(settings->work_dir, &removed, error) ||
        !remove_services(true, &removed, error) ||
        (settings->dsn && !assay_schema_clean(settings->dsn, &removed, error)) ||
        !assay_nexmark_clean(settings->work_dir, settings->kafka_config, &removed, error))
        return EXIT_USAGE;
    if (removed == 0)
        puts("nothing to clean");
    return EXIT_OK;
}

const Command assay_up_command = {
    .name = "up",
    .operands = "postgres|kafka",
    .summary = "Start a private server, leave it running, and print its address",
    .min_operands = 1,
    .max_operands = 1,
    .options = {up_options},
    .settings_size = sizeof(UpSettings),
    .run = run_up,
};

const Command assay_down_command = {
    .name = "down",
    .summary = "Stop what `assay up` started, and delete its data",
    .run = run_down,
};

const Command assay_clean_command = {
    .name = "clean",
    .summary = "Remove what a killed run left behind",
    .options = {clean_options},
    .settings_size = sizeof(CleanSettings),
    .run = run_clean,
};
