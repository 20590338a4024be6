/* Any bytes are either refused with a reason, or give sound positions in order. */
#include "harness/spatial/data/dataset.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct {
    Position previous;
    bool may_repeat;
} Order;

static bool is_sound(const Position *at, void *context)
{
    Order *order = context;
    Position before = order->previous;

    order->previous = *at;
    return isfinite(at->ecef[0] + at->ecef[1] + at->ecef[2]) &&
           (before.unix_micros < at->unix_micros ||
            (before.unix_micros == at->unix_micros && before.object_id < at->object_id + order->may_repeat));
}

static bool gives_sound_rows(Ephemeris *ephemeris)
{
    Order order = {{.unix_micros = INT64_MIN}, ephemeris->tracks.overlapping > 0};
    Survey survey = {0};

    /* A few instants reach all the code that a day's minutes would. */
    ephemeris->catalogue.grid.step = DAY_MICROS / 3;
    assay_survey_take(&survey, ephemeris);

    Dataset dataset = survey.rows ? assay_dataset_of_ephemeris(ephemeris, &survey) : (Dataset){.span_ms = 1};
    bool sound = dataset.span_ms > 0 && assay_ephemeris_walk(ephemeris, NULL, is_sound, &order);

    assay_dataset_free(&dataset);
    assay_survey_free(&survey);
    return sound;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Ephemeris ephemeris = {0};
    Error error = {0};
    Buffer bytes = {.bytes = (char *)data, .length = size};
    bool read = assay_ephemeris_parse(&ephemeris, "input", &bytes, &(EphemerisHints){0}, &error);

    if (read ? !gives_sound_rows(&ephemeris) : !*error.text)
        abort();
    assay_ephemeris_free(&ephemeris);
    return 0;
}
