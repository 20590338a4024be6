/* Fuzzes the reading of plans, and their export. No plan is run, since it could name any file or broker. */
#include <stdlib.h>

#include "isotope.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    IsoError error = {0};
    IsoPlan *plan = iso_plan_parse((const char *)data, size, &error);
    char *script = plan ? iso_plan_export_flink(plan, &error) : NULL;
    if (!script && (error.status != ISO_ERROR_PLAN || !*error.message))
        abort();
    free(script);
    iso_plan_free(plan);
    return 0;
}
