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

/* One for each saved entry. Unless it `drops`, it raises if that would lose state or give wrong results. */
Bequest *iso_changes_match(const Manifest *saved, const Manifest *today, const IsoPlan *plan, bool drops,
                           const IoContext *io);

/* For the same job. */
Bequest *iso_changes_none(const Manifest *today);
