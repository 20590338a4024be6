/* Reads a file of SQL test cases, whose format is in sql/README.md. */
#include "sql_cases.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void append(char **text, const char *more)
{
    size_t length = strlen(*text), added = strlen(more) + 1;
    char *grown = realloc(*text, length + added);
    if (!grown)
        abort();
    memcpy(grown + length, more, added);
    *text = grown;
}

static void add_section(CaseFile *file, const char *header, int line)
{
    file->sections = reallocarray(file->sections, file->section_count + 1, sizeof(Section));
    size_t kind_length = 4 + strcspn(header + 4, " \n");
    const char *argument = header + kind_length + strspn(header + kind_length, " ");
    file->sections[file->section_count++] =
        (Section){strndup(header, kind_length), strndup(argument, strcspn(argument, "\n")), strdup(""), line};
}

static void read_sections(CaseFile *file, FILE *in)
{
    char *line = NULL;
    size_t capacity = 0;
    for (int number = 1, blanks = 0; getline(&line, &capacity, in) > 0; number++) {
        if (strncmp(line, "=== ", 4) == 0 || strncmp(line, "--- ", 4) == 0) {
            add_section(file, line, number);
            blanks = 0;
        } else if (line[0] == '\n') {
            blanks++;
        } else if (file->section_count && strncmp(line, "# ", 2) != 0) {
            char **body = &file->sections[file->section_count - 1].body;
            for (; blanks; blanks--)
                append(body, "\n");
            append(body, line);
        }
    }
    free(line);
}

static bool write_input(const char *dir, const Section *section)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", dir, section->argument);
    for (char *slash = path + strlen(dir); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *out = fopen(path, "wx");
    if (!out)
        return false;
    fputs(section->body, out);
    return fclose(out) == 0;
}

static bool include(char **setup, const char *data, const char *name)
{
    char path[PATH_MAX], *text = NULL;
    snprintf(path, sizeof path, "%s/%s", data, name);
    FILE *in = fopen(path, "r");
    if (!in)
        return false;
    size_t capacity = 0;
    bool found = getdelim(&text, &capacity, '\0', in) > 0;
    if (found)
        append(setup, text);
    free(text);
    fclose(in);
    return found;
}

static bool is_expectation(const Section *section)
{
    static const struct {
        const char *kind;
        bool has_argument;
    } flags[] = {{"--- refused", true},        {"--- error", true},  {"--- appends", false},
                 {"--- ordered", false},       {"--- late", true},   {"--- explains", true},
                 {"--- never-explains", true}, {"--- differs", true}};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        if (strcmp(section->kind, flags[i].kind) == 0)
            return !*section->body && flags[i].has_argument == (*section->argument != '\0');
    return strcmp(section->kind, "--- rows") == 0;
}

static bool take_section(CaseFile *file, const Section *section, char **setup, const char *data,
                         const char *dir)
{
    if (strcmp(section->kind, "=== file") == 0)
        return write_input(dir, section);
    if (strcmp(section->kind, "=== include") == 0)
        return !*section->body && include(setup, data, section->argument);
    if (strcmp(section->kind, "=== reset") == 0) {
        **setup = '\0';
        return !*section->body;
    }
    if (strcmp(section->kind, "=== setup") == 0) {
        append(setup, section->body);
        return true;
    }
    if (strcmp(section->kind, "=== case") == 0) {
        SqlCase *test = &file->cases[file->case_count++];
        *test = (SqlCase){section->argument, section->line, strdup(*setup), section + 1, 0};
        append(&test->script, section->body);
        return true;
    }
    if (file->case_count == 0 || !is_expectation(section))
        return false;
    SqlCase *last = &file->cases[file->case_count - 1];
    return section == last->expects + last->expect_count++;
}

bool case_file_read(CaseFile *file, const char *path, const char *data, const char *dir)
{
    *file = (CaseFile){.path = path};
    FILE *in = fopen(path, "r");
    if (!in) {
        perror(path);
        return false;
    }
    read_sections(file, in);
    fclose(in);
    file->cases = calloc(file->section_count + 1, sizeof(SqlCase));
    char *setup = strdup("");
    bool understood = true;
    for (size_t i = 0; understood && i < file->section_count; i++) {
        const Section *section = &file->sections[i];
        understood = take_section(file, section, &setup, data, dir);
        if (!understood)
            fprintf(stderr, "%s:%d: \"%s %s\" is unknown, malformed, repeated or out of place\n", path,
                    section->line, section->kind, section->argument);
    }
    free(setup);
    return understood;
}

void case_file_free(CaseFile *file)
{
    for (size_t i = 0; i < file->case_count; i++)
        free(file->cases[i].script);
    for (size_t i = 0; i < file->section_count; i++) {
        free(file->sections[i].kind);
        free(file->sections[i].argument);
        free(file->sections[i].body);
    }
    free(file->cases);
    free(file->sections);
}

const Section *case_expectation(const SqlCase *test, const char *kind)
{
    for (size_t i = 0; i < test->expect_count; i++)
        if (strcmp(test->expects[i].kind, kind) == 0)
            return &test->expects[i];
    return NULL;
}
