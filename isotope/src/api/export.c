/* Hands out a plan's script for Flink. */
#include "export/export.h"

#include <string.h>

#include "lower/plan.h"
#include "ops/join.h"

typedef struct {
    const IsoPlan *plan;
    char *text;
} Request;

static GuardedInputs find_guards(const IsoPlan *plan)
{
    GuardedInputs guarded = {0};

    for (size_t id = 0; id < plan->operators.count; id++) {
        const Operator *op = plan->operators.items[id];

        for (int port = 0; op->type == &iso_join_operator && port < 2; port++) {
            const FilterOperator *guard = ((const JoinOperator *)op)->sides[port].guard;

            if (guard && guard->counts_late)
                ISO_APPEND(guarded, (GuardedInput){op->place, port});
        }
    }
    return guarded;
}

static void write_script(void *context)
{
    Request *request = context;

    if (!(request->text = strdup(iso_export_script(request->plan->logical, find_guards(request->plan)))))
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
