/* A query template: one SQL statement with parameters, and directives in its comments. */
#pragma once

#include "common/options.h"
#include "harness/compare/compare.h"
#include "harness/spatial/server/installation.h"

typedef struct {
    char *name, *path, *sql;
    Strings parameters, defaults; /* from "-- @param NAME = VALUE", pairwise */
    Strings scaled_columns;       /* from "-- @scale COLUMN = NUMBER" */
    ColumnScale *scales;
    size_t scales_capacity;
    bool needs[EXTENSIONS]; /* from "-- @requires EXTENSION" */
} Template;

typedef struct {
    Template *items;
    size_t count;
} Templates;

/* Reads `text`, which came from the file `path`. The template must be freed even on failure. */
bool assay_template_parse(Template *template, const char *path, const char *text, Error *error);
void assay_template_free(Template *template);

/* Of its SQL, apart from comments and layout. The caller frees it. */
char *assay_template_digest(const Template *template);

/* Reads the .sql files in `dir`: those in `names`, or all of them if that is empty. */
bool assay_templates_load(Templates *templates, const char *dir, const TextList *names, Error *error);
void assay_templates_free(Templates *templates);
