/* `isotope run`: runs a plan under signals, and reports on it. */
#pragma once

#include "common/options.h"
#include "isotope.h"

#define EXIT_BAD_INPUT 2

typedef struct {
    PairList params;
    int64_t threads, batch_bytes, checkpoint_ms, memory_limit;
    const char *state_dir, *kafka_config, *stats, *simd, *bad_lines, *dead_letters, *metrics;
    bool digest, discard, drop_state, measure_state;
} Settings;

/* These return the exit status. `path` is the pipeline's. */
int run_plan(const IsoPlan *plan, const char *path, const Settings *settings);
int check_checkpoint(const IsoPlan *plan, const Settings *settings);
