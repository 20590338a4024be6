/* Works out what a job can take over from the checkpoint of one that differs from it. */
#pragma once

#include "io/endpoint.h"
#include "runtime/manifest.h"

#define NO_ENTRY (-1)

/* What becomes of an entry of the checkpoint. */
typedef struct {
    int heir; /* today's entry that takes it over */
    Conversion conversions[KEPT_PARTS];
} Bequest;

typedef struct {
    Bequest *bequests; /* per saved entry */
    int *origins;      /* per entry of today, the saved one. Sources that read the same input may share one */
} Changes;

/* `positions` are those of the saved entries. Unless it `drops`, it raises if state would be lost, or results
 * wrong. */
Changes iso_changes_match(const Manifest *saved, Reader *const *positions, const Manifest *today,
                          const IsoPlan *plan, bool drops, const IoContext *io);

/* For the same job. */
Changes iso_changes_none(const Manifest *today);
