/* The statements SET and RESET. */
#pragma once

#include "expr/parser.h"
#include "plan/plan.h"

/* What the settings so far come to. Durations are in milliseconds. */
typedef struct {
    const char *name, *zone;
    int mode, dialect, legacy_casts;
    int64_t parallelism, checkpoint_ms, state_ttl;
    bool waits; /* for each INSERT to end */
    enum {
        LENGTHS_IGNORE,
        LENGTHS_FIT
    } lengths; /* of a sink's text and bytes */
} ScriptSettings;

/* False, with nothing taken, if the statement is another. */
bool iso_settings_statement(Parser *parser, Session *session, ScriptSettings *settings);
