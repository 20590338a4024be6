/* Fuzzes the loading of checkpoints, for a plan with every kind of state. The checksum would stop nearly
 * every input, so it is set right first. */
#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "isotope.h"
#include "runtime/checkpoint_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static IsoPlan *plan;
static char folder[256], path[300];

static void finish(void)
{
    unlink(path);
    rmdir(folder);
    iso_plan_free(plan);
}

static void prepare(void)
{
    json_object *json = json_object_from_file(FIXTURE "/plan.json");
    const char *text = json_object_to_json_string(json), *temporary = getenv("TMPDIR");
    plan = iso_plan_parse(text, strlen(text), &(IsoError){0});
    json_object_put(json);
    snprintf(folder, sizeof folder, "%s/isotope-fuzz-XXXXXX", temporary ? temporary : "/tmp");
    if (!plan || !mkdtemp(folder))
        abort();
    snprintf(path, sizeof path, "%s/checkpoint", folder);
    atexit(finish);
}

static void write_checkpoint(const uint8_t *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        abort();
    fwrite(data, 1, size, file);
    if (size >= sizeof(CheckpointHeader)) {
        CheckpointHeader header;

        memcpy(&header, data, sizeof header);
        header.length = size - sizeof header;
        header.checksum =
            iso_checkpoint_checksum(header.format, (Text){(const char *)data + sizeof header, header.length});
        rewind(file);
        fwrite(&header, 1, sizeof header, file);
    }
    fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!plan)
        prepare();
    write_checkpoint(data, size);
    char *home = getcwd(NULL, 0);
    IsoError error;
    IsoJob *job =
        iso_job_create(plan, &(IsoOptions){.threads = 1, .state_dir = folder, .restore_only = true}, &error);
    /* The plan names its input relative to the fixture. */
    if (!job || !home || chdir(FIXTURE) != 0 ||
        (!iso_job_run(job, &error) && error.status != ISO_ERROR_STATE) || chdir(home) != 0)
        abort();
    iso_job_free(job);
    free(home);
    return 0;
}
