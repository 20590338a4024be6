/* Reads a YAML file of modest size and depth. */
#pragma once

#include "harness/core/error.h"

#include <yaml.h>

/* On success, the caller deletes the document. An empty file gives one with no root. */
bool assay_yaml_load(const char *path, yaml_document_t *document, Error *error);
