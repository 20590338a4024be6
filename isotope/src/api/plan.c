/* Makes a plan: a front end builds the logical one, which is rewritten and then lowered to operators. */
#include "lower/plan.h"

#include <stdlib.h>

#include "expr/session.h"
#include "pipeline/pipeline.h"
#include "plan/expiry.h"
#include "rewrite/rewrite.h"
#include "sql/script.h"

typedef struct {
    IsoPlan *plan;
    Text text;
    const char *path; /* of a script; NULL for a JSON plan */
    const IsoParam *params;
    size_t param_count;
} Request;

static void lower_jobs(IsoPlan *first, LogicalPlan *logical, Session *session)
{
    Buffer explanation = {0};
    IsoPlan *plan = first;

    for (size_t j = 0; j < logical->jobs.count; j++) {
        if (j > 0)
            plan = (IsoPlan *)(plan->next = ISO_NEW(IsoPlan));
        if (logical->jobs.items[j].session) {
            Buffer warnings = session->warnings;

            *session = *logical->jobs.items[j].session;
            session->warnings = warnings;
        }
        plan->logical = logical;
        plan->fingerprint = logical->jobs.items[j].fingerprint;
        iso_plan_lower(
            plan, iso_plan_spread_ttl(iso_rewrite(logical->jobs.items[j].sinks, logical->script != NULL)));
        iso_plan_describe(plan, &explanation);
    }
    first->explanation = explanation.bytes;
}

static void read_json(const Request *request, LogicalPlan *logical, Session *session)
{
    Json *json = iso_pipeline_parse(request->text);

    iso_pipeline_read_settings(json, logical);
    if (!iso_property_find(json, "script")) {
        iso_pipeline_build(json, logical);
        return;
    }

    const char *script = iso_property_text(json, "script", NULL);
    iso_script_build("script", (Text){script, strlen(script)}, NULL, session, logical);
}

static void load(void *context)
{
    const Request *request = context;
    LogicalPlan *logical = ISO_NEW(LogicalPlan);
    Session *session = ISO_NEW(Session);

    if (request->path)
        iso_script_build(request->path, request->text, &(ScriptParams){request->params, request->param_count},
                         session, logical);
    else
        read_json(request, logical, session);
    lower_jobs(request->plan, logical, session);
    request->plan->warnings = session->warnings.bytes ? session->warnings.bytes : "";
    request->plan->json = logical->script
                              ? iso_pipeline_wrap_script(logical)
                              : iso_format("%.*s", (int)request->text.length, request->text.bytes);
}

static IsoPlan *make_plan(Request request, IsoError *error)
{
    if (!(request.plan = calloc(1, sizeof *request.plan))) {
        *error = (IsoError){ISO_ERROR_SYSTEM, "out of memory"};
        return NULL;
    }
    iso_heap_init(&request.plan->heap);

    bool loaded = iso_try(&request.plan->heap, error, load, &request);
    iso_session_use(NULL);
    if (loaded)
        return request.plan;
    iso_plan_free(request.plan);
    return NULL;
}

IsoPlan *iso_plan_parse(const char *json, size_t length, IsoError *error)
{
    return make_plan((Request){.text = {json, length}}, error);
}

IsoPlan *iso_plan_parse_sql(const char *path, const char *script, size_t length, const IsoParam *params,
                            size_t param_count, IsoError *error)
{
    return make_plan((Request){NULL, {script, length}, path ? path : "script", params, param_count}, error);
}

void iso_plan_free(IsoPlan *plan)
{
    if (plan)
        iso_heap_destroy(&plan->heap);
    free(plan);
}

const char *iso_plan_explain(const IsoPlan *plan)
{
    return plan->explanation;
}

const char *iso_plan_warnings(const IsoPlan *plan)
{
    return plan->warnings;
}

const char *iso_plan_json(const IsoPlan *plan)
{
    return plan->json;
}

const char *iso_plan_param(const IsoPlan *plan, const char *name)
{
    for (size_t i = 0; i < plan->logical->params.count; i++)
        if (strcmp(plan->logical->params.items[i].name, name) == 0)
            return plan->logical->params.items[i].value;
    return NULL;
}

int64_t iso_plan_checkpoint_ms(const IsoPlan *plan)
{
    return plan->logical->checkpoint_ms;
}
