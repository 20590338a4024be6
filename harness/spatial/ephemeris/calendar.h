/* Dates and times as people and programs write them. */
#pragma once

#include "harness/core/table.h"
#include "harness/spatial/ephemeris/timescale.h"

typedef enum {
    ORDER_UNKNOWN,
    ORDER_DAY_FIRST,
    ORDER_MONTH_FIRST,
} DateOrder;

typedef struct {
    int64_t micros;  /* since 1970, with any offset from Greenwich removed */
    TimeScale scale; /* if the text names one; an offset or a Unix time means UTC */
    bool leap;       /* it is second 60 */
} Instant;

/* The start of a day. False unless the day exists, and lies between the first satellite and 2200. */
bool assay_calendar_day(int year, int month, int day, int64_t *micros);

/* The order that a date such as 25/12/2025 proves. */
DateOrder assay_calendar_order(const char *text);

/* Refuses a date such as 01/02/2025 while the order is unknown. */
bool assay_calendar_parse(const char *text, DateOrder order, Instant *instant, Error *error);
/* "2025-01-31 12:00:00" */
Figure assay_calendar_spell(int64_t micros);
