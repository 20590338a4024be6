/* The files of queries: finding them, choosing among them, and the directives in their comments. */
#pragma once

#include "common/options.h"
#include "harness/core/memory.h"

#define QUERY_ENDING ".sql"

/* It and its texts last as long as the command. */
typedef struct {
    const char *name; /* that of the file, without its ending */
    const char *path, *dir, *text;
    bool is_users;
} QueryFile;

typedef struct {
    QueryFile *items;
    size_t count, capacity;
} QueryFiles;

void assay_query_files_add(QueryFiles *files, QueryFile file);

/* Adds a file, or those of a folder. */
bool assay_query_files_read(QueryFiles *files, const char *path, bool is_users, Error *error);

/* Each item of --queries names one of the `offered`, or a file or a folder of the user's. None stands for
 * all. */
bool assay_query_files_choose(const QueryFiles *offered, const TextList *items, QueryFiles *chosen,
                              Error *error);

/* Reads the rest of a line "-- @NAME ...". A table of them ends with a zeroed row. */
typedef struct {
    const char *name;
    bool (*read)(void *context, char *words, Error *error);
} Directive;

/* A file with nothing but comments is refused. */
bool assay_directives_read(const QueryFile *file, const Directive *directives, void *context, Error *error);
