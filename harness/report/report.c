/* `assay report`: from results files, through a document, to one of the formats. */
#include "harness/report/report.h"

#include "harness/core/claims.h"
#include "harness/core/files.h"
#include "harness/report/formats/formats.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

typedef struct {
    int format;
    const char *out;
} ReportSettings;

static const char *const names[] = {"md", "html", "csv", "svg", NULL};
static void (*const writers[])(const Document *, FILE *) = {assay_write_markdown, assay_write_html,
                                                            assay_write_csv, assay_write_svg};

static const Option options[] = {
    {OPTION("format", CHOICE, ReportSettings, format), NULL,
     "svg is the headline chart alone (default: the ending of --out, or md)", .choices = names},
    {OPTION("out", TEXT, ReportSettings, out), "FILE", "Write here, in place of standard output",
     .output = true},
    {0},
};

static int format_by_ending(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (int i = 0; dot && names[i]; i++)
        if (strcasecmp(dot + 1, names[i]) == 0)
            return i;
    return 0;
}

static bool write_report(const ReportSettings *settings, const Runs *runs, Error *error)
{
    AtomicFile file = {0};
    if (settings->out && !assay_atomic_open(&file, settings->out, error))
        return false;
    Document document;
    assay_document_build(&document, runs);
    writers[settings->format](&document, settings->out ? file.stream : stdout);
    assay_document_free(&document);
    return !settings->out || assay_atomic_commit(&file, error);
}

static ExitStatus run(void *values, const OptionParser *parser, Error *error)
{
    ReportSettings *settings = values;
    if (!common_options_given(parser, "format"))
        settings->format = format_by_ending(settings->out);
    for (int i = 0; i < parser->operands.count; i++)
        if (!assay_claim_input(parser->operands.items[i], "the results file", error))
            return EXIT_USAGE;
    Runs runs = {0};
    bool ok = assay_runs_load(&runs, &parser->operands, error) && write_report(settings, &runs, error);
    assay_runs_free(&runs);
    return ok ? EXIT_OK : EXIT_USAGE;
}

const Command assay_report_command = {
    .name = "report",
    .operands = "RUN.json...",
    .summary = "Turn results files into a page, Markdown or CSV",
    .description =
        "Turns the files that --json or --create-baseline wrote into one report. Name them oldest\n"
        "first: work that was measured twice is shown as a change.",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .options = {options},
    .settings_size = sizeof(ReportSettings),
    .run = run,
};
