/* `assay report`: from results files, through a document, to one of the formats. */
#include "harness/report/report.h"

#include "harness/core/claims.h"
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/report/formats/formats.h"
#include "harness/report/sections/sections.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

typedef struct {
    int format;
    const char *out, *title, *reference;
} ReportSettings;

static const char *const names[] = {"md", "html", "csv", "svg", NULL};
static void (*const writers[])(const Document *, FILE *) = {assay_write_markdown, assay_write_html,
                                                            assay_write_csv, assay_write_svg};

static const Option options[] = {
    {OPTION("format", CHOICE, ReportSettings, format), NULL,
     "svg is the headline chart alone (default: the ending of --out, or md)", .choices = names},
    {OPTION("out", TEXT, ReportSettings, out), "FILE", "Write here, in place of standard output",
     .output = true},
    {OPTION("title", TEXT, ReportSettings, title), "TEXT",
     "What the report is called (default: the last run's --title)"},
    {OPTION("reference", TEXT, ReportSettings, reference), "SYSTEM",
     "The system that ratios are against, in each run that has it (default: that run's own)"},
    {0},
};

/* A section is about all the runs at once, or about each latest run of one suite. */
static const struct {
    const char *title;
    void (*add_all)(Document *document);
    const char *suite;
    void (*add_run)(Document *document, const StoredRun *run);
} sections[] = {
    {"Verdicts", .add_all = assay_section_verdicts},
    {"Throughput", .suite = "nexmark", .add_run = assay_section_throughput},
    {"Latency", .suite = "nexmark", .add_run = assay_section_latency},
    {"Highest sustained rate", .suite = "nexmark", .add_run = assay_section_sustained},
    {"State and memory", .suite = "nexmark", .add_run = assay_section_state},
    {"Checkpoints", .suite = "nexmark", .add_run = assay_section_checkpoints},
    {"Profiles", .suite = "nexmark", .add_run = assay_section_profiles},
    {"Spatial queries", .suite = "spatial", .add_run = assay_section_spatial},
    {"All pairs", .suite = "spatial", .add_run = assay_section_pairs},
    {"Under load", .suite = "spatial", .add_run = assay_section_load},
    {"CPU against GPU", .suite = "spatial", .add_run = assay_section_device},
    {"Is a GPU worth it?", .suite = "spatial", .add_run = assay_section_worth},
    {"Growth with size", .add_all = assay_section_growth},
    {"Change between runs", .add_all = assay_section_change},
    {"Conditions", .add_all = assay_section_conditions},
};

static void add_sections(Document *document)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        document->section = sections[i].title;
        if (sections[i].add_all && !document->is_brief)
            sections[i].add_all(document);
        FOR_EACH_RUN (document->runs)
            if (sections[i].add_run && assay_run_is(run, sections[i].suite) && !run->superseded)
                sections[i].add_run(document, run);
    }
}

/* On a terminal, what comes last is seen first. */
void assay_report_print(const Results *results, FILE *out)
{
    OWNED_JSON *file = assay_results_describe(results);
    Runs runs = {0};
    assay_runs_add(&runs, file);
    assay_runs_relate(&runs, NULL);
    Document document = {.runs = &runs, .is_brief = true};
    add_sections(&document);
    document.section = NULL;
    assay_section_verdicts(&document);
    assay_progress_clear();
    fprintf(out, "%s, median of %.0f\n", runs.items->title,
            assay_json_number(assay_json_object(results->environment, "settings"), "runs"));
    assay_write_text(&document, out);
    fflush(out);
    assay_document_free(&document);
    assay_runs_free(&runs);
}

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
    Document document = {.runs = runs, .title = "Assay report"};
    FOR_EACH_RUN (runs)
        if (assay_json_text(run->environment, "title"))
            document.title = assay_json_text(run->environment, "title");
    document.title = settings->title ? settings->title : document.title;
    add_sections(&document);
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
    bool ok = assay_runs_load(&runs, &parser->operands, error) &&
              (assay_runs_relate(&runs, settings->reference) ||
               assay_fail(error, "--reference: no run has the system %s", settings->reference)) &&
              write_report(settings, &runs, error);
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
