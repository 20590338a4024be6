/* Collects readings. */
#include "harness/spatial/ephemeris/readings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void assay_readings_add(Readings *readings, Clock clock, const char *name, const double xyz[3])
{
    if (isnan(xyz[0]) || isnan(xyz[1]) || isnan(xyz[2]) || (xyz[0] == 0 && xyz[1] == 0 && xyz[2] == 0)) {
        readings->omissions.positions++;
        return;
    }
    readings->items = assay_grow(readings->items, &readings->capacity, readings->count + 1, sizeof(Reading));
    readings->items[readings->count++] = (Reading){clock,
                                                   {xyz[0], xyz[1], xyz[2]},
                                                   readings->names.length,
                                                   (int)readings->parts.count - 1,
                                                   readings->line};
    assay_buffer_append(&readings->names, name, strlen(name) + 1);
}

bool assay_readings_add_set(Readings *readings, ElementSet set, Error *error)
{
    if (!assay_element_set_check(&set, error))
        return assay_fail_within(error, "object %d", set.number);
    set.part = (int)readings->parts.count - 1;
    readings->sets = assay_grow(readings->sets, &readings->set_capacity, readings->set_count + 1, sizeof set);
    readings->sets[readings->set_count++] = set;
    return true;
}

void assay_readings_free(Readings *readings)
{
    free(readings->sets);
    free(readings->items);
    assay_buffer_free(&readings->names);
    assay_strings_free(&readings->parts);
}
