/* Hands out a plan's script for Flink. */
#include "export/export.h"

#include <string.h>

#include "lower/plan.h"

typedef struct {
    const IsoPlan *plan;
    char *text;
} Request;

static void write_script(void *context)
{
    Request *request = context;

    if (!(request->text = strdup(iso_export_script(request->plan->logical))))
        iso_raise(ISO_ERROR_SYSTEM, "out of memory");
}

char *iso_plan_export_flink(const IsoPlan *plan, IsoError *error)
{
    Heap heap;
    Request request = {plan, NULL};

    iso_heap_init(&heap);
    iso_try(&heap, error, write_script, &request);
    iso_heap_destroy(&heap);
    return request.text;
}
