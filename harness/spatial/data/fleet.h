/* A data set of satellite positions: which objects it has, and the instants at which they are sampled. */
#pragma once

#include "harness/spatial/data/orbit.h"

#include <stdbool.h>
#include <stdint.h>

#define FLEET_MIXED ORBIT_CLASSES
#define FLEET_MIN_SIZE 20                     /* the smallest that splits exactly 60:25:15 */
#define FLEET_START_UNIX_SECONDS 1735689600LL /* 2025-01-01 00:00 UTC */
#define FLEET_MAX_STEP_MICROS (180 * 1000000LL)

typedef struct {
    int64_t size;      /* rows */
    OrbitClass orbits; /* one class, or FLEET_MIXED */
    int64_t timespan_ms;
    uint64_t seed;
    int64_t objects; /* or 0 to choose */
} FleetSpec;

/*
 * Object ids count from 1, class by class. Every object is sampled at the first `track_length` instants,
 * except that the last of a class stops early where the class's rows do not divide evenly. Where the objects
 * are given, the last instant lacks the last of them instead.
 */
typedef struct {
    FleetSpec spec;
    int64_t instants;     /* on the grid that covers the timespan */
    int64_t track_length; /* below `instants` only when the rows are too few to cover the timespan */
    int64_t rows[ORBIT_CLASSES];
    int32_t objects[ORBIT_CLASSES];
} Fleet;

typedef struct {
    int64_t unix_micros;
    int32_t object_id;
    OrbitClass class;
    double ecef[3];
} Position;

/* Returns false to stop the walk. */
typedef bool (*PositionVisitor)(const Position *position, void *context);

Fleet assay_fleet_plan(FleetSpec spec);

/* Visits every row, in order of time and then of object. False if the visitor stopped it. */
bool assay_fleet_walk(const Fleet *fleet, PositionVisitor visit, void *context);
