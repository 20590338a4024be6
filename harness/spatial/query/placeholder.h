/* Finds what the harness replaces in a template's SQL, outside its strings, quoted names and comments. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    PLACEHOLDER_NUMBER,  /* :name */
    PLACEHOLDER_LITERAL, /* :'name' */
    PLACEHOLDER_SCHEMA,  /* the "assay." of assay.positions, which a run's own table stands in for */
} PlaceholderKind;

typedef struct {
    PlaceholderKind kind;
    const char *start, *end;
    const char *name;
    size_t name_length;
} Placeholder;

/* The first at or after `from`, which is the start of `sql` or the end of a placeholder in it. */
bool assay_placeholder_next(const char *sql, const char *from, Placeholder *found);
