/* Time zones, from the system's database. Offsets are milliseconds east of UTC. */
#pragma once

#include "value/type.h"

typedef struct Zone Zone;

/* By a name such as Europe/Berlin, or NULL. Zones are shared by all jobs, and never freed. Raises if the
 * system has no database. */
const Zone *iso_zone_find(Text name);

const char *iso_zone_name(const Zone *zone);
int64_t iso_zone_offset(const Zone *zone, int64_t instant);

/* Without daylight saving, under the zone's latest rules. */
int64_t iso_zone_standard_offset(const Zone *zone);

/* The offset of a time on the zone's clocks. One that they skip has the offset from before; one that they
 * show twice has the later. */
int64_t iso_zone_offset_of_local(const Zone *zone, int64_t local);
