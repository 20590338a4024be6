/* The YAML file that describes a user's engine. docs/extending.md gives its keys and placeholders. */
#pragma once

#include "harness/core/json.h"
#include "harness/core/memory.h"

#include <stdint.h>

/* A command or a text that the file leaves out is empty or NULL. */
typedef struct {
    char *path, *dir; /* of the file */
    char *format, *name, *kind, *started, *ready, *done;
    Strings sources, queries;
    Strings version, start, run, live, stop;
    /* "sql": what the command reads from its standard input. */
    char *setup, *table, *column, *query, *digest_query;
    json_object *types;
    bool digest;
    int64_t timeout_ms;
} Description;

/* It lasts as long as the command. */
bool assay_description_read(Description *description, const char *path, Error *error);

/* Adds the command's words to `argv`. A placeholder with no text in `values` becomes empty. */
void assay_command_expand(const Strings *command, json_object *values, Strings *argv);
/* Appends a text with its placeholders filled in likewise. */
void assay_template_expand(const char *text, json_object *values, Buffer *out);
