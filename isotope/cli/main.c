/* The isotope command: its subcommands and their options. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/manual.h"
#include "common/suggest.h"
#include "pipeline.h"
#include "run.h"

static const Option options[] = {
    {OPTION("set", PAIRS, Settings, params), "NAME=VALUE",
     "give a value to a script's ${NAME}, or a pipeline's param(NAME)"},
    {OPTION("threads", COUNT, Settings, threads), "N",
     "threads to run on (default: the pipeline's parallelism, or every core)", .min = 1,
     .max = ISO_MAX_THREADS},
    {OPTION("state-dir", TEXT, Settings, state_dir), "DIR",
     "keep checkpoints here, and resume from the one that is there"},
    {OPTION("checkpoint", DURATION, Settings, checkpoint_ms), "TIME",
     "time between checkpoints (default: the pipeline's, or 10s)", .min = 1},
    {OPTION("drop-state", FLAG, Settings, drop_state), NULL,
     "resume a changed job without the state that it cannot use"},
    {OPTION("kafka-config", TEXT, Settings, kafka_config), "FILE",
     "librdkafka properties for every client, such as SASL and TLS"},
    {OPTION("bad-lines", TEXT, Settings, bad_lines), "FILE",
     "skip input lines that cannot be read, and keep them here"},
    {OPTION("dead-letters", TEXT, Settings, dead_letters), "FILE",
     "skip records that cannot be read or computed, and keep them here with the reason"},
    {OPTION("metrics", TEXT, Settings, metrics), "HOST:PORT", "serve /metrics there, for Prometheus"},
    {OPTION("memory-limit", COUNT, Settings, memory_limit), "BYTES",
     "stop with an error past this, such as 2GiB (default: 80% of what there is)", .min = 1 << 20},
    {OPTION("stats", TEXT, Settings, stats), "FILE",
     "write the run's figures as JSON, in place of the summary line"},
    {OPTION("digest", FLAG, Settings, digest), NULL,
     "compute a digest of the results that does not depend on their order"},
    {OPTION("discard", FLAG, Settings, discard), NULL, "compute the results but write none"},
    {OPTION("measure-state", FLAG, Settings, measure_state), NULL,
     "report the size of a snapshot after the last row"},
    {OPTION("batch-bytes", COUNT, Settings, batch_bytes), "N",
     "input that a thread takes at a time (default: 262144)", .min = 1},
    {OPTION("simd", TEXT, Settings, simd), "PATH",
     "avx512, avx2, neon or portable (default: the best that the CPU has)"},
    {0},
};

typedef struct {
    const char *path;
    const IsoPlan *plan;
    const PlanText *text;
    const Settings *settings;
} Request;

/* The messages of a script or a compiled pipeline name its file already. */
static void report(const char *path, const PlanText *text, const IsoError *error)
{
    bool named = text->compiled || (text->is_sql && strncmp(error->message, path, strlen(path)) == 0);

    fprintf(stderr, "isotope: %s%s%s\n", named ? "" : path, named ? "" : ": ", error->message);
}

static int run(const Request *request)
{
    return run_plan(request->plan, request->path, request->settings);
}

static int check(const Request *request)
{
    printf("%s: ok\n", request->path);
    return request->settings->state_dir ? check_checkpoint(request->plan, request->settings) : 0;
}

static int explain(const Request *request)
{
    fputs(iso_plan_explain(request->plan), stdout);
    return 0;
}

static int compile(const Request *request)
{
    fputs(iso_plan_json(request->plan), stdout);
    return 0;
}

static int export(const Request *request)
{
    IsoError error;
    char *script = iso_plan_export_flink(request->plan, &error);
    if (!script) {
        report(request->path, request->text, &error);
        return EXIT_BAD_INPUT;
    }
    fputs(script, stdout);
    free(script);
    return 0;
}

typedef struct {
    const char *name, *summary;
    int (*act)(const Request *request);
} Command;

static const Command commands[] = {
    {"run", "Run a job until its input ends. SIGTERM stops it; SIGUSR1 drains its topics.", run},
    {"check", "Check a job's columns and types; with --state-dir, its checkpoint too.", check},
    {"explain", "Show a job's operators, their columns, and what frees their state.", explain},
    {"compile", "Print a job's JSON plan, which runs without Node.js.", compile},
    {"export", "Print a Flink SQL script that gives the same results on a Flink cluster.", export},
    {0},
};

static void print_commands(FILE *out)
{
    fputs("Usage: isotope COMMAND JOB.sql|PIPELINE.tsx|PLAN.json [OPTION]...\n\nIsotope is a stream "
          "engine.\n\n",
          out);
    for (const Command *command = commands; command->name; command++)
        fprintf(out, "  %-8s %s\n", command->name, command->summary);
    fputs("\n`isotope COMMAND --help` lists the options, and `isotope --version` gives the version.\n", out);
}

static int generate(const char *kind)
{
    ManualCommand rows[sizeof commands / sizeof *commands] = {0};
    for (size_t i = 0; commands[i].name; i++)
        rows[i] = (ManualCommand){
            commands[i].name, "JOB.sql|PIPELINE.tsx|PLAN.json", commands[i].summary, NULL, {options}};
    Manual manual = {"isotope", iso_version(), "a stream engine",
                     "0, or 2 with a message that names the place and the cause.", rows};
    if (common_manual_write(&manual, kind, stdout))
        return 0;
    fputs("isotope: --generate takes one of " COMMON_MANUAL_KINDS "\n", stderr);
    return EXIT_BAD_INPUT;
}

/* A compiled plan has its parameters built in, so it cannot take other values. */
static bool check_params(const Request *request)
{
    for (int i = 0; i < request->settings->params.count; i++) {
        Pair given = request->settings->params.items[i];
        const char *used = iso_plan_param(request->plan, given.name);
        if (!used) {
            fprintf(stderr, "isotope: warning: %s never reads the parameter \"%s\"\n", request->path,
                    given.name);
        } else if (!request->text->compiled && !request->text->is_sql && strcmp(used, given.value) != 0) {
            fprintf(stderr,
                    "isotope: %s was compiled with %s=%s; to change that, compile its pipeline again\n",
                    request->path, given.name, used);
            return false;
        }
    }
    return true;
}

/* A run has more files, and checks them itself. */
static bool check_output(const Command *command, const Request *request)
{
    const IsoFile files[] = {{"the command, as its pipeline", request->path, false},
                             {"standard output", "/dev/stdout", true}};
    IsoError error;
    if (command->act == run || iso_plan_check_files(request->plan, NULL, files, 2, &error))
        return true;
    fprintf(stderr, "isotope: %s\n", error.message);
    return false;
}

static IsoPlan *parse(const char *path, const PlanText *text, const PairList *pairs, IsoError *error)
{
    if (!text->is_sql)
        return iso_plan_parse(text->text, text->length, error);

    IsoParam params[pairs->count + 1];
    for (int i = 0; i < pairs->count; i++)
        params[i] = (IsoParam){pairs->items[i].name, pairs->items[i].value};
    return iso_plan_parse_sql(path, text->text, text->length, params, pairs->count, error);
}

static void print_warnings(const char *lines)
{
    for (; *lines; lines = strchr(lines, '\n') + 1)
        fprintf(stderr, "isotope: warning: %.*s\n", (int)strcspn(lines, "\n"), lines);
}

static int act_on(const Command *command, const char *path, const Settings *settings)
{
    PlanText text = {0};
    IsoPlan *plan = NULL;
    IsoError error;
    if (read_plan_text(path, &settings->params, &text) &&
        !(plan = parse(path, &text, &settings->params, &error)))
        report(path, &text, &error);
    print_warnings(plan ? iso_plan_warnings(plan) : "");
    Request request = {path, plan, &text, settings};
    int status = plan && check_params(&request) && check_output(command, &request) ? command->act(&request)
                                                                                   : EXIT_BAD_INPUT;
    iso_plan_free(plan);
    free(text.text);
    return status;
}

static int parse_and_act(const Command *command, int argc, char **argv)
{
    char usage[128];
    snprintf(usage, sizeof usage, "isotope %s JOB.sql|PIPELINE.tsx|PLAN.json [OPTION]...", command->name);
    Settings settings = {0};
    OptionParser parser = {usage,
                           command->summary,
                           {{.options = options, .values = &settings}},
                           .min_operands = 1,
                           .max_operands = 1};
    int status = 0;
    if (!common_options_parse(&parser, argc, argv)) {
        fprintf(stderr, "isotope: %s\n", parser.error);
        status = EXIT_BAD_INPUT;
    } else if (parser.help) {
        common_options_help(&parser, stdout);
    } else {
        status = act_on(command, parser.operands.items[0], &settings);
    }
    common_options_free(&parser);
    return status;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_commands(argc < 2 ? stderr : stdout);
        return argc < 2 ? EXIT_BAD_INPUT : 0;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("isotope %s\n", iso_version());
        return 0;
    }
    if (strcmp(argv[1], "--generate") == 0)
        return generate(argv[2]);
    Suggestion suggestion = {.typed = argv[1]};
    for (const Command *command = commands; command->name; command++) {
        if (strcmp(argv[1], command->name) == 0)
            return parse_and_act(command, argc - 2, argv + 2);
        common_suggest_offer(&suggestion, command->name);
    }
    if (suggestion.best)
        fprintf(stderr, "isotope: unknown command \"%s\"; did you mean \"%s\"?\n", argv[1], suggestion.best);
    else
        fprintf(stderr, "isotope: unknown command \"%s\"; `isotope --help` lists them\n", argv[1]);
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    /* The next file to be opened would take the place of a closed stream. On this one, reads and writes fail.
     */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
            return EXIT_BAD_INPUT;
    signal(SIGXFSZ, SIG_IGN);
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("isotope: cannot write standard output");
    return EXIT_BAD_INPUT;
}
