/* Reads a file of SQL test cases, whose format is in sql/README.md. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A line such as "--- rows big", and the text below it. */
typedef struct {
    char *kind, *argument, *body;
    int line;
} Section;

typedef struct {
    const char *name;
    int line;
    char *script;           /* with the set-up before it */
    const Section *expects; /* its "---" sections */
    size_t expect_count;
} SqlCase;

typedef struct {
    const char *path;
    Section *sections;
    SqlCase *cases;
    size_t section_count, case_count;
} CaseFile;

/* Also writes the file's inputs into `dir`. `data` is the folder for includes. Says why on standard error if
 * it fails; the caller frees `file` either way. */
bool case_file_read(CaseFile *file, const char *path, const char *data, const char *dir);
void case_file_free(CaseFile *file);

/* The first expectation of this kind, such as "--- late", or NULL. */
const Section *case_expectation(const SqlCase *test, const char *kind);
