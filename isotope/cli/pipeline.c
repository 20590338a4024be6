/* Gets the script or the JSON plan at a path. */
#include "pipeline.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LARGEST_PLAN ((size_t)64 << 20)

static bool read_to_end(int fd, PlanText *plan)
{
    FILE *memory = open_memstream(&plan->text, &plan->length);
    char block[65536];
    ssize_t got = -1;
    size_t total = 0;
    while (memory && (got = read(fd, block, sizeof block)) > 0 && (total += got) <= LARGEST_PLAN)
        fwrite(block, 1, got, memory);
    int cause = total > LARGEST_PLAN ? EFBIG : errno;
    close(fd);
    bool whole = memory && fclose(memory) == 0 && got == 0;
    errno = cause;
    return whole;
}

static bool report_unreadable(const char *path)
{
    fprintf(stderr, "isotope: cannot read %s: %s\n", path,
            errno == EFBIG ? "a plan has at most 64 MiB; input is named by its sources" : strerror(errno));
    return false;
}

/* $ISOTOPE_SDK, beside an installed binary, or in the source tree that this was built from. */
static bool find_compiler(char path[PATH_MAX])
{
    char installed[PATH_MAX / 2] = "";
    char *name =
        readlink("/proc/self/exe", installed, sizeof installed - 64) > 0 ? strrchr(installed, '/') : NULL;
    if (name)
        snprintf(name, 64, "/../share/isotope/sdk");
    const char *folders[] = {getenv("ISOTOPE_SDK"), installed, ISOTOPE_SDK_SOURCE};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (folders[i] && snprintf(path, PATH_MAX, "%s/dist/cli.js", folders[i]) < PATH_MAX &&
            access(path, R_OK) == 0)
            return true;
    fprintf(stderr, "isotope: the TSX SDK is not built; run make, or name its folder in ISOTOPE_SDK\n");
    return false;
}

static int spawn_compiler(char *compiler, const char *path, const PairList *params, int output, pid_t *child)
{
    /* node, the compiler, the file, and two per parameter. The file's name must not pass for an option. */
    char **argv = calloc(4 + 2 * (size_t)params->count, sizeof *argv);
    bool built = argv && asprintf(&argv[2], "%s%s", *path == '-' ? "./" : "", path) >= 0;
    for (int i = 0; built && i < params->count; i++)
        built = (argv[3 + 2 * i] = strdup("--set")) &&
                asprintf(&argv[4 + 2 * i], "%s=%s", params->items[i].name, params->items[i].value) >= 0;
    int problem = ENOMEM;
    if (built) {
        argv[0] = "node";
        argv[1] = compiler;
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        problem = posix_spawnp(child, argv[0], &actions, NULL, argv, environ);
        posix_spawn_file_actions_destroy(&actions);
        for (int i = 2; argv[i]; i++)
            free(argv[i]);
    }
    free(argv);
    return problem;
}

static bool compile(const char *path, const PairList *params, PlanText *plan)
{
    char compiler[PATH_MAX];
    int ends[2], status = 0;
    pid_t child = 0;
    if (!find_compiler(compiler))
        return false;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        perror("isotope: cannot make a pipe");
        return false;
    }
    int problem = spawn_compiler(compiler, path, params, ends[1], &child);
    close(ends[1]);
    plan->compiled = read_to_end(ends[0], plan) || report_unreadable(path);
    if (problem) {
        fprintf(stderr, "isotope: cannot run node, which compiles TSX: %s; install Node.js 18 or later\n",
                strerror(problem));
        return false;
    }
    if (waitpid(child, &status, 0) < 0 || WIFSIGNALED(status))
        fprintf(stderr, "isotope: the compiler for %s was killed\n", path);
    return plan->compiled && status == 0;
}

static bool is_script(const char *path)
{
    static const char *const extensions[] = {".tsx", ".ts", ".jsx", ".js", ".mts", ".mjs"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof extensions / sizeof *extensions; i++)
        if (strcmp(extension, extensions[i]) == 0)
            return true;
    return false;
}

bool read_plan_text(const char *path, const PairList *params, PlanText *plan)
{
    if (is_script(path))
        return compile(path, params, plan);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || !read_to_end(fd, plan))
        return report_unreadable(path);

    /* A pipe has no telling name, but only a plan starts with a brace. */
    const char *extension = strrchr(path, '.') ? strrchr(path, '.') : "";
    plan->is_sql =
        strcasecmp(extension, ".json") != 0 && plan->text[strspn(plan->text, " \t\r\n\xef\xbb\xbf")] != '{';
    return true;
}
