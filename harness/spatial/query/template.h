/* A query template: one SQL statement with parameters, and directives in its comments. */
#pragma once

#include "harness/runner/directives.h"
#include "harness/runner/query_files.h"
#include "harness/spatial/data/companions.h"
#include "harness/spatial/server/installation.h"

/* It lasts as long as the command. */
typedef struct {
    const char *name, *path, *sql;
    json_object *defaults;  /* from "-- @param NAME = VALUE" */
    CompareRules rules;     /* from "-- @scale COLUMN = NUMBER" */
    json_object *scales;    /* the same, for the results */
    bool needs[EXTENSIONS]; /* from "-- @requires EXTENSION" */
    bool compares_pairs;    /* from "-- @pairs" */
    bool needs_community;   /* from "-- @requires community" */
    Companions companions;  /* from "-- @uses TABLE" */
} Template;

typedef struct {
    Template *items;
    size_t count;
} Templates;

bool assay_template_parse(Template *template, const QueryFile *file, Error *error);

/* Of its SQL, apart from comments and layout. The caller frees it. */
char *assay_template_digest(const Template *template);
