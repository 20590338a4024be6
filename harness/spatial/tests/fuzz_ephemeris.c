/* Any bytes are either refused with a reason, or give sound positions in order. */
#include "harness/spatial/data/dataset.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_sound(const Ephemeris *ephemeris)
{
    for (size_t i = 0; i < ephemeris->count; i++) {
        const Position *at = &ephemeris->positions[i];
        bool in_order = i == 0 || at[-1].unix_micros < at->unix_micros ||
                        (at[-1].unix_micros == at->unix_micros &&
                         at[-1].object_id < at->object_id + (ephemeris->overlapping > 0));
        if (!in_order || !isfinite(at->ecef[0] + at->ecef[1] + at->ecef[2]))
            return false;
    }
    Dataset dataset = assay_dataset_of_ephemeris(ephemeris);
    bool spans_time = dataset.span_ms > 0;
    assay_dataset_free(&dataset);
    return spans_time;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Ephemeris ephemeris = {0};
    Error error = {0};
    Buffer bytes = {.bytes = (char *)data, .length = size};
    bool read = assay_ephemeris_parse(&ephemeris, "input", &bytes, &(EphemerisHints){0}, &error);
    if (read ? !is_sound(&ephemeris) : !*error.text)
        abort();
    assay_ephemeris_free(&ephemeris);
    return 0;
}
