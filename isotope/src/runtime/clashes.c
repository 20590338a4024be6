/* Refuses a job that would write a file which it also reads, or writes in another role. */
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/files.h"
#include "lower/plan.h"
#include "ops/sink.h"
#include "ops/source.h"

#define MOST_LINKS 40

/* A file that does not exist yet is known by its folder and its name. */
typedef struct {
    IsoFile file;
    uint64_t device, inode;
    const char *name;
    bool shared; /* it is written through an inherited descriptor, on which writers take turns */
} Use;

typedef struct {
    const IsoPlan *plan;
    const IsoOptions *options;
    const IsoFile *files;
    size_t count;
    ISO_LIST(Use) uses;
} Check;

static const char *follow_links(const char *path)
{
    char target[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(path, target, sizeof target)) > 0; i++)
        path = *target == '/' ? iso_format("%.*s", (int)length, target)
                              : iso_format("%s/%.*s", dirname(iso_format("%s", path)), (int)length, target);
    return path;
}

/* Pipes, terminals and devices hold nothing that could be lost. */
static void add(Check *check, IsoFile file)
{
    struct stat status;
    const char *name = "";
    if (!file.path)
        return;
    if (stat(file.path, &status) != 0) {
        const char *path = follow_links(file.path);
        name = basename(iso_format("%s", path));
        if (!file.written || stat(dirname(iso_format("%s", path)), &status) != 0)
            return;
    } else if (!S_ISREG(status.st_mode)) {
        return;
    }
    ISO_APPEND(check->uses,
               (Use){file, status.st_dev, status.st_ino, name, iso_file_descriptor_named(file.path) >= 0});
}

typedef struct {
    const char *path;
    FileList files;
} Listing;

static void list_files(void *listing)
{
    iso_files_list(((Listing *)listing)->path, &((Listing *)listing)->files);
}

/* An input that cannot be listed is reported by the job that opens it. */
static void add_input(Check *check, const char *path)
{
    Listing listing = {.path = strcmp(path, "-") == 0 ? "/dev/stdin" : path};
    iso_try(iso_current_heap(), &(IsoError){0}, list_files, &listing);
    for (size_t i = 0; i < listing.files.count; i++) {
        ListedFile file = listing.files.items[i];
        ISO_APPEND(check->uses,
                   (Use){{"another element", file.path, false}, file.device, file.inode, "", false});
    }
}

static void add_job_files(Check *check, const IsoOptions *options)
{
    static const char *const state_files[] = {"checkpoint", "checkpoint.pending", "checkpoint.partial"};
    add(check, (IsoFile){"--kafka-config", options->kafka_config, false});
    for (size_t i = 0; options->state_dir && i < ISO_LENGTH(state_files); i++)
        add(check, (IsoFile){"--state-dir", iso_format("%s/%s", options->state_dir, state_files[i]), true});
    for (size_t id = 0; id < check->plan->operators.count && !options->discard; id++) {
        const Operator *op = check->plan->operators.items[id];
        const SinkOperator *sink = op->type->flush ? (const SinkOperator *)op : NULL;
        if (sink && sink->connector->file)
            add(check, (IsoFile){op->place, sink->connector->file(&sink->endpoint), true});
    }
    add(check, (IsoFile){"--bad-lines", options->bad_lines, true});
}

static bool clash(const Use *a, const Use *b)
{
    return a->device == b->device && a->inode == b->inode && strcmp(a->name, b->name) == 0 &&
           !(a->shared && b->shared && a->file.written && b->file.written);
}

static void check_files(void *context)
{
    Check *check = context;
    for (size_t id = 0; id < check->plan->operators.count; id++) {
        const SourceOperator *source = (const SourceOperator *)check->plan->operators.items[id];
        if (check->plan->operators.items[id]->type == &iso_source_operator &&
            source->reader->connector->reads_files)
            add_input(check, iso_source_name(source));
    }
    if (check->options)
        add_job_files(check, check->options);
    for (size_t i = 0; i < check->count; i++)
        add(check, check->files[i]);
    for (size_t i = check->uses.count; i-- > 0;) {
        const Use *writer = &check->uses.items[i];
        for (size_t j = 0; writer->file.written && j < check->uses.count; j++) {
            const Use *other = &check->uses.items[j];
            if (j != i && clash(writer, other))
                iso_raise(ISO_ERROR_PLAN, "%s: %s is also read or written by %s", writer->file.role,
                          writer->shared ? other->file.path : writer->file.path, other->file.role);
        }
    }
}

bool iso_plan_check_files(const IsoPlan *plan, const IsoOptions *options, const IsoFile *files, size_t count,
                          IsoError *error)
{
    Heap heap;
    iso_heap_init(&heap);
    Check check = {.plan = plan, .options = options, .files = files, .count = count};
    bool apart = iso_try(&heap, error, check_files, &check);
    iso_heap_destroy(&heap);
    return apart;
}
