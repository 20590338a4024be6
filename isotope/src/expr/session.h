/* What binding depends on beside the text: which front end is asking, and what a script has set. */
#pragma once

#include "base/buffer.h"
#include "value/zone.h"

typedef struct {
    const char *key, *value;
} Setting;

typedef struct {
    bool sql;          /* Flink's rules hold where a pipeline's differ */
    bool batch;        /* execution.runtime-mode: no row is late, and only final results count */
    int64_t state_ttl; /* table.exec.state.ttl; 0 in batch mode */
    const char *zone_name;
    const Zone *zone;                     /* table.local-time-zone; NULL for UTC */
    ISO_LIST(Setting) settings;           /* every SET so far; sql/settings.c has checked them */
    const struct UserFunction *functions; /* the newest that the script has created */
    Buffer warnings;                      /* lines for the user, on what has no effect */
} Session;

/* The thread's session: a pipeline's, unless another is in use. Kernels keep what they need of it. */
const Session *iso_session(void);

/* NULL goes back to a pipeline's. */
void iso_session_use(Session *session);

/* Sets `zone` and `zone_name` from a name such as Europe/Berlin or GMT+08:00, or raises. */
void iso_session_set_zone(Session *session, const char *name);

/* The type of a point in time, such as PROCTIME(): a pipeline has only UTC, and so a plain TIMESTAMP(3). */
static inline Type iso_session_instant_type(void)
{
    return iso_session()->sql ? TYPE_OF(TIMESTAMP_LTZ) : TYPE_OF(TIMESTAMP);
}

/* The value of a SET, or NULL. */
const char *iso_session_setting(const char *key);

/* Adds a line to the plan's warnings, unless it is there. */
void iso_session_warn(const char *format, ...) ISO_PRINTF(1, 2);
