/* A template with a value for each parameter: the text that every system runs. */
#pragma once

#include "harness/core/json.h"
#include "harness/spatial/query/template.h"

typedef struct {
    const Template *template;
    char *sql;
    char *preparation;       /* the PREPARE before it, if it is an EXECUTE; or NULL */
    json_object *parameters; /* the values used, by name */
    int added_lines;         /* by assay_statement_define */
} Statement;

/*
 * A parameter takes its value from `given` (--param), else from the template's default, else from a fact
 * about the data such as "start". The statement lasts as long as the command.
 */
bool assay_statement_bind(Statement *statement, const Template *template, const PairList *given,
                          json_object *facts, Error *error);

/* Makes `definition`, "NAME AS (...)", the first item of the statement's WITH clause. */
void assay_statement_define(Statement *statement, const char *definition);

/* Refuses a --param that no template reads. */
bool assay_statement_check_given(const Templates *templates, const PairList *given, Error *error);

/* The line of the template that holds a character of the statement, counting both from 1. */
int assay_statement_line(const Statement *statement, long character);
