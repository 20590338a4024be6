/* The three systems, as the runner sees them: sessions on one server. */
#pragma once

#include "harness/spatial/session.h"
#include "harness/spatial/workload.h"

typedef struct {
    System base;
    SystemKind kind;
    const SessionSpec *spec;
    /* During a trial: */
    PGconn *db;
    Plan plan, cold_plan;
} SpatialSystem;

extern const SystemType assay_spatial_system;

/* For an error of its session. Stock's is the template's fault. */
void assay_system_take_out(Entry *entry, Error *fault);

/* On a table that others write, the samples between these two share a snapshot. None is held otherwise. */
void assay_snapshot_hold(Trial *trial);
void assay_snapshot_release(Trial *trial);

/* Reads the plans again after the timing, since a device may have failed part of the way through. */
void assay_plans_inspect(Trial *trial);
