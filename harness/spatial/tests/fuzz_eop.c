/* Any bytes are either refused with a reason, or give values in range for each of their days. */
#include "harness/spatial/ephemeris/eop.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    EopSeries series = {0};
    Error error = {0};

    if (!assay_eop_parse(&series, "input", &(Buffer){.bytes = (char *)data, .length = size}, &error) &&
        !*error.text)
        abort();
    for (size_t i = 0; i < series.count; i++) {
        Eop noon = assay_eop_at(&series, (series.days[i].mjd - UNIX_EPOCH_MJD) * DAY_MICROS + DAY_MICROS / 2);

        if (!(fabs(noon.dut1) <= 1.25 && fabs(noon.xp) <= 1 && fabs(noon.yp) <= 1))
            abort();
    }
    assay_eop_free(&series);
    return 0;
}
