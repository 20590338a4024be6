/* Gets the events ready: generated, or the user's own after a check of every line. */
#include "harness/nexmark/input.h"

#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/nexmark/kafka/producer.h"

#include <stdlib.h>

#define DEFAULT_EVENTS 1000000
#define EVENT_BYTES 300

/* Engines differ on an event that is exactly at the watermark, so none comes near it. */
#define WATERMARK_MARGIN_MS 1000

bool assay_input_plan(Input *input, const NexmarkSettings *settings, const OptionParser *parser, Error *error)
{
    static const char *const for_generating[] = {"events", "duration", "mix", "seed"};
    *input =
        (Input){.origin.dir = settings->input, .watermark_ms = settings->disorder_ms + WATERMARK_MARGIN_MS};
    if (settings->bad_lines && !settings->input)
        return assay_fail(error, "--bad-lines needs --input");
    if (!settings->input)
        return assay_settings_workload(settings, FILE_RATE, DEFAULT_EVENTS, &input->origin.workload, error);
    if (settings->rate && settings->source == SOURCE_FILES)
        return assay_fail(error, "--rate cannot go with --input, except to replay it with --source kafka");
    for (size_t i = 0; i < COUNT_OF(for_generating); i++)
        if (common_options_given(parser, for_generating[i]))
            return assay_fail(error, "--%s describes generated events, so it cannot go with --input",
                              for_generating[i]);
    return true;
}

/* A reference that dropped late rows is no reference, so the watermark gives way unless --disorder fixed it.
 */
static void fit_watermark(Input *input, const OptionParser *parser)
{
    double disorder = (double)input->census.disorder_ms / 1000;
    if (input->census.disorder_ms < input->watermark_ms)
        return;
    if (common_options_given(parser, "disorder")) {
        assay_warn(
            "the input is up to %g s out of order, so rows will be late; drop --disorder to allow for that",
            disorder);
        return;
    }
    input->watermark_ms = input->census.disorder_ms + WATERMARK_MARGIN_MS;
    assay_say("the input is up to %g s out of order, so the watermark stays %g s behind", disorder,
              (double)input->watermark_ms / 1000);
}

static void warn_of_empty_fields(const Input *input, const Findings *findings)
{
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++) {
        OWNED_BUFFER names = {0};
        assay_findings_list_empty(findings, stream, &names);
        if (names.length && input->census.rows[stream])
            assay_warn("no %s has a value for %s", assay_stream_names[stream], names.bytes);
    }
}

static bool convert(Input *input, Origin given, const char *bad_lines, const char *work_dir, Error *error)
{
    OWNED_BAD_LINES bad = {0};
    given.bad_lines = bad_lines ? &bad : NULL;
    input->origin.dir = input->converted = assay_format("%s/converted", work_dir);
    if ((bad_lines && !assay_bad_lines_open(&bad, bad_lines, error)) ||
        !assay_origin_save(&given, input->converted, &input->census, error) ||
        (bad_lines && !assay_bad_lines_commit(&bad, error)))
        return false;
    input->bad_lines = bad.count;
    return bad.count == 0 || assay_census_total(&input->census) > 0 ||
           assay_fail(error, "every line of %s is bad", given.dir);
}

bool assay_input_check(Input *input, const char *bad_lines, const char *work_dir, const OptionParser *parser,
                       Error *error)
{
    if (!input->origin.dir)
        return true;
    /* A single file may be a pipe, and a bad line is to be kept once, so such input is read only once. */
    Findings findings = {.respelled = bad_lines || !assay_input_is_folder(input->origin.dir)};
    Origin given = {.dir = input->origin.dir, .findings = &findings};
    if (!findings.respelled &&
        !assay_origin_play(&given, "checking the input", NULL, NULL, &input->census, error))
        return false;
    if (findings.respelled && !convert(input, given, bad_lines, work_dir, error))
        return false;
    warn_of_empty_fields(input, &findings);
    fit_watermark(input, parser);
    return true;
}

double assay_input_bytes(const Input *input)
{
    const int64_t *bytes = input->census.bytes;
    return input->origin.dir ? (double)(bytes[PERSON] + bytes[AUCTION] + bytes[BID])
                             : EVENT_BYTES * (double)input->origin.workload.events;
}

bool assay_input_to_files(Input *input, const char *work_dir, Error *error)
{
    const char *given = input->origin.dir;
    /* The largest answers are about the size of the input. */
    if (!assay_dir_check_space(work_dir, (given ? 1 : 2) * assay_input_bytes(input),
                               given ? "the answers" : "the events and the answers", error))
        return false;
    if (!given && !assay_origin_save(&input->origin, work_dir, &input->census, error))
        return false;
    OWNED char *dir = realpath(given ? given : work_dir, NULL);
    if (!dir)
        return assay_fail(error, "cannot find the input's folder: %m");
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++)
        input->paths[stream] = assay_stream_path(dir, stream);
    return true;
}

bool assay_input_to_kafka(Input *input, const Cluster *cluster, const NexmarkSettings *settings, Error *error)
{
    int64_t even_share = (DEFAULT_PARTITIONS + settings->threads - 1) / settings->threads * settings->threads;
    input->cluster = cluster;
    input->partitions = (int)(settings->partitions ? settings->partitions : even_share);
    return assay_topics_borrow(&input->topics, cluster, settings->topic_prefix, input->partitions, false,
                               error) &&
           assay_topics_fill(&input->topics, &input->origin, &(Pace){0}, &input->census, error);
}

void assay_input_free(Input *input)
{
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++)
        free(input->paths[stream]);
    free(input->converted);
    assay_topics_close(&input->topics);
    *input = (Input){0};
}

int64_t assay_input_events(const Input *input, const Query *query)
{
    int64_t events = 0;
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++)
        events += query->reads[stream] ? input->census.rows[stream] : 0;
    return events;
}
