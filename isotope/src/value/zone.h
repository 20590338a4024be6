/* Time zones, from the system's database. Offsets are milliseconds east of UTC. */
#pragma once

#include "value/type.h"

typedef struct Zone Zone;

/* By a name such as Europe/Berlin, or NULL. Zones are shared by all jobs, and never freed. Raises if the
 * system has no database. */
const Zone *iso_zone_find(Text name);

const char *iso_zone_name(const Zone *zone);

/* One that always has this offset. It lives in the current heap. */
const Zone *iso_zone_fixed(int64_t offset);

/* Here and below, a NULL zone is UTC. */
int64_t iso_zone_offset(const Zone *zone, int64_t instant);

/* Without daylight saving, under the zone's latest rules. */
int64_t iso_zone_standard_offset(const Zone *zone);

/* The offset of a time on the zone's clocks. One that they skip has the offset from before; one that they
 * show twice has the later. */
int64_t iso_zone_offset_of_local(const Zone *zone, int64_t local);

/* From an instant to the time on the zone's clocks, and back. As in java.time, a time that they skip moves on
 * by the gap, and one that they show twice is the earlier. */
int64_t iso_zone_to_local(const Zone *zone, int64_t instant);
int64_t iso_zone_to_instant(const Zone *zone, int64_t local);
