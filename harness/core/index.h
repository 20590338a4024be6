/* Numbers texts in the order in which they are first seen. */
#pragma once

#include "harness/core/json.h"

#include <stddef.h>

/* Starts zeroed. */
typedef struct {
    json_object *numbers;
    size_t count;
} TextIndex;

/* The text's number, from 0. That of a new one is the `count` before the call. */
size_t assay_index_add(TextIndex *index, const char *text);
bool assay_index_find(const TextIndex *index, const char *text, size_t *number);
void assay_index_free(TextIndex *index);
#define OWNED_INDEX __attribute__((cleanup(assay_index_free))) TextIndex
