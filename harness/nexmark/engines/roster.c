/* Finds the engine that a word of --engines names. */
#include "harness/nexmark/engines/roster.h"

#include "common/suggest.h"
#include "harness/core/files.h"
#include "harness/nexmark/engines/adapter.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const EngineType *const built_in[] = {&assay_isotope_engine, &assay_flink_engine};

Engine *assay_engine_new(const char *name, const char *suite_dir, Error *error)
{
    if (strpbrk(name, "./"))
        return assay_adapter_new(name, true, error);
    Suggestion nearest = {.typed = name};
    OWNED_BUFFER names = {0};
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        if (strcasecmp(built_in[i]->name, name) == 0) {
            Engine *engine = assay_alloc(1, built_in[i]->size);
            engine->type = built_in[i];
            return engine;
        }
        common_suggest_offer(&nearest, built_in[i]->name);
        assay_buffer_print(&names, "%s, ", built_in[i]->name);
    }
    OWNED char *dir = assay_format("%s/engines", suite_dir);
    OWNED_STRINGS shipped = {0};
    if (!assay_dir_list(dir, "", &shipped, error))
        return NULL;
    for (size_t i = 0; i < shipped.count; i++) {
        OWNED char *path = assay_format("%s/%s/engine.yaml", dir, shipped.items[i]);
        if (strcasecmp(shipped.items[i], name) == 0)
            return assay_adapter_new(path, false, error);
        common_suggest_offer(&nearest, shipped.items[i]);
        assay_buffer_print(&names, "%s, ", shipped.items[i]);
    }
    OWNED char *hint = nearest.best ? assay_format("did you mean %s? ", nearest.best) : assay_copy("");
    assay_error_set(error, "unknown engine \"%s\"; %s(give %sor a YAML file)", name, hint, names.bytes);
    return NULL;
}

void assay_engine_free(Engine *engine)
{
    engine->type->close(engine);
    free(engine->dir);
    free(engine->output);
    free(engine);
}
