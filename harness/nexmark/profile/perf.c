/* Records with perf, and turns its samples into stacks with addr2line. */
#include "harness/nexmark/profile/perf.h"

#include "harness/core/files.h"
#include "harness/core/process.h"
#include "harness/core/progress.h"
#include "harness/core/resources.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PERIOD_US 499 /* not a round number, which could beat with the engine's timers */
#define TOOL_TIMEOUT_MS 300000
#define KERNEL "[kernel]"

/* Neither tool may go to the network for symbols. */
static char *const offline[] = {"DEBUGINFOD_URLS", NULL};

static bool may_see_kernel(void)
{
    OWNED char *level = assay_file_read("/proc/sys/kernel/perf_event_paranoid", &(Error){0});
    return geteuid() == 0 || !level || strtol(level, NULL, 10) < 2;
}

/* cpu-clock needs no hardware counters, and DWARF needs no frame pointers. */
void assay_perf_record(const char *dir, Strings *argv)
{
    static const char *const words[] = {
        "perf", "record", "--quiet", "--event=cpu-clock", "--no-buildid", "--call-graph=dwarf,16384"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assay_strings_add(argv, "%s", words[i]);
    if (!may_see_kernel())
        assay_strings_add(argv, "--user-callchains");
    assay_strings_add(argv, "--count=%d", PERIOD_US * 1000);
    assay_strings_add(argv, "--output=%s/perf.data", dir);
    assay_strings_add(argv, "--");
}

static char *run_tool(const char *dir, char *const *argv, Error *error)
{
    OWNED char *log = assay_format("%s/perf.log", dir);
    char *output = NULL;
    assay_process_run(&(ProcessSpec){.argv = argv, .env = offline, .dir = dir, .log_path = log},
                      TOOL_TIMEOUT_MS, &output, error);
    return output;
}

bool assay_perf_check(const char *dir, Error *error)
{
    OWNED char *perf = assay_program_find("perf"), *addr2line = assay_program_find("addr2line");
    if (!perf || !addr2line)
        return assay_fail(error, "--profile needs perf and addr2line; run `make setup`");
    OWNED_STRINGS argv = {0};
    assay_perf_record(dir, &argv);
    assay_strings_add(&argv, "true");
    OWNED char *recorded = run_tool(dir, argv.items, error);
    if (!recorded)
        return assay_fail_within(error,
                                 "--profile: perf cannot record; try `sysctl kernel.perf_event_paranoid=1`");
    OWNED char *events = run_tool(dir, (char *[]){"perf", "evlist", "--input=perf.data", NULL}, error);
    if (events && strstr(events, ":u"))
        assay_warn("perf may not see the kernel, where most reading happens; `sysctl "
                   "kernel.perf_event_paranoid=1` allows it");
    return events != NULL;
}

/* Cuts up a line of perf script, which reads "ADDRESS SYMBOL (FILE)". */
static bool split_frame(char *line, char **address, char **symbol, char **file)
{
    char *rest = line + strspn(line, " \t");
    *address = strsep(&rest, " ");
    char *bracket = rest ? strstr(rest, " (") : NULL;
    if (!bracket)
        return false;
    bracket[strlen(bracket) - 1] = '\0';
    *bracket = '\0';
    *symbol = rest;
    *file = bracket + 2;
    return true;
}

static void put_caller(const char *frame, char **stack)
{
    char *longer = *stack ? assay_format("%s;%s", frame, *stack) : assay_copy(frame);
    free(*stack);
    *stack = longer;
}

/* "/a/b/folder/file.c:12" gives "folder/file.c". */
static const char *folder_and_file(char *place)
{
    char *colon = strrchr(place, ':'), *slash = strrchr(place, '/');
    if (colon)
        *colon = '\0';
    char *earlier = slash ? memrchr(place, '/', slash - place) : NULL;
    return earlier ? earlier + 1 : place;
}

/* addr2line gives each address, and then a function and its place for each inlined call, innermost first. */
static void read_names(char *text, json_object *names)
{
    const char *address = "";
    for (char *line; (line = strsep(&text, "\n")) && text;) {
        if (strncmp(line, "0x", 2) == 0) {
            address = line + strspn(line, "0x");
            continue;
        }
        const char *inner = assay_json_text(names, address);
        OWNED char *frames = assay_format("%s (%s)%s%s", line, folder_and_file(strsep(&text, "\n")),
                                          inner ? ";" : "", inner ? inner : "");
        assay_json_set_text(names, address, frames);
    }
}

/* Maps each of the program's addresses in `script` to its frames. */
static bool find_names(const char *dir, const char *script, const char *program, json_object *names,
                       Error *error)
{
    OWNED_STRINGS argv = {0};
    assay_strings_add(&argv, "addr2line");
    assay_strings_add(&argv, "-afi");
    assay_strings_add(&argv, "--exe=%s", program);
    OWNED char *copy = assay_copy(script);
    for (char *rest = copy, *line, *address, *symbol, *file; (line = strsep(&rest, "\n"));) {
        if (split_frame(line, &address, &symbol, &file) && strcmp(file, program) == 0 &&
            !json_object_object_get_ex(names, address, NULL)) {
            assay_json_set_text(names, address, NULL);
            assay_strings_add(&argv, "%s", address);
        }
    }
    OWNED char *text = run_tool(dir, argv.items, error);
    if (text)
        read_names(text, names);
    return text != NULL;
}

/* A sample's frames come innermost first, and an empty line ends them. The kernel's count as one. */
static void read_samples(char *script, const char *program, json_object *names, Profile *profile)
{
    OWNED char *stack = NULL;
    for (char *line, *address, *symbol, *file; (line = strsep(&script, "\n"));) {
        if (!split_frame(line, &address, &symbol, &file)) {
            if (stack)
                assay_profile_add(profile, stack, PERIOD_US);
            free(stack);
            stack = NULL;
        } else if (strcmp(file, program) == 0 && assay_json_text(names, address)) {
            put_caller(assay_json_text(names, address), &stack);
        } else if (strlen(address) == 2 * sizeof(void *) && *address == 'f') {
            if (!stack)
                put_caller(KERNEL, &stack);
        } else {
            OWNED char *frame = assay_format("%s (%s)", symbol, basename(file));
            put_caller(frame, &stack);
        }
    }
}

bool assay_perf_read(const char *dir, const char *program, Profile *profile, Error *error)
{
    OWNED char *real = realpath(program, NULL);
    OWNED char *script = run_tool(
        dir, (char *[]){"perf", "script", "--input=perf.data", "--no-inline", "--fields=ip,sym,dso", NULL},
        error);
    OWNED_JSON *names = json_object_new_object();
    if (!script || !find_names(dir, script, real ? real : program, names, error))
        return false;
    read_samples(script, real ? real : program, names, profile);
    return true;
}
