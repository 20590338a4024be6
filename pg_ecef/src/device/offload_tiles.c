/* Sends a block of tiles to the device, a stretch at a time, so that other sessions' jobs come between. */
#include "device/offload.h"

#include "settings.h"

/* About a tenth of a second. */
#define GPU_PAIRS_PER_JOB (INT64CONST(1) << 34)
#define CPU_PAIRS_PER_JOB (INT64CONST(1) << 27)

static const char *add_result(EcefJob *job, const EcefTiling *tiling, int64 *counts)
{
    const int64 *result = (const int64 *)ecef_job_result(job);
    int64 width = tiling->shell_count + ECEF_EXTRA_COUNTS;

    for (int64 set = 0; set < tiling->set_count; set++)
        if (result[set * width + tiling->shell_count + ECEF_COUNT_FUSED] != 0)
            return ECEF_FUSES;
    for (int64 i = 0; i < tiling->set_count * width; i++)
        counts[i] += result[i];
    return NULL;
}

static const char *run_jobs(EcefRun *run, EcefPins *pins, EcefJob plan, const EcefTiling *tiling,
                            int64 *counts)
{
    for (int64 stride = plan.tiles; plan.first_tile < tiling->streamed_tiles; plan.first_tile += stride) {
        plan.tiles = Min(stride, tiling->streamed_tiles - plan.first_tile);

        EcefJob *job = ecef_job_create(pins, plan);

        if (!job)
            return ECEF_NO_ROOM;
        ecef_job_submit(job);

        const char *problem = ecef_job_await(job);

        if (problem || (problem = add_result(job, tiling, counts)))
            return pstrdup(problem);
        run->statistics->transfer_time += job->transfer_time;
        ecef_pins_release(pins, job->self);
    }
    return NULL;
}

static const char *count_on_device(EcefRun *run, const EcefDeviceInfo *info, const EcefTiling *tiling,
                                   size_t bytes, uint32 most_held, int64 *counts)
{
    EcefPins *pins = ecef_pins_create();
    EcefJob plan = {
        .inputs = {ecef_cache_reserve(pins, NULL, bytes)},
        .result_bytes = tiling->set_count * (tiling->shell_count + ECEF_EXTRA_COUNTS) * sizeof *counts,
        .tiles = 1 + (info->is_gpu ? GPU_PAIRS_PER_JOB : CPU_PAIRS_PER_JOB) / ECEF_TILE / most_held,
    };

    if (!plan.inputs[0])
        return ECEF_NO_ROOM;
    memcpy(ecef_entry_data(plan.inputs[0]), tiling, bytes);

    const char *problem = run_jobs(run, pins, plan, tiling, counts);

    ecef_pins_release_all(pins);
    if (problem)
        memset(counts, 0, plan.result_bytes);
    else
        ecef_offload_note(run->statistics, info, bytes + plan.result_bytes);
    return problem;
}

bool ecef_offload_tiles(EcefRun *run, const EcefTiling *tiling, size_t bytes, uint32 most_held, int64 *counts)
{
    if ((int64)run->rows < ecef_settings_min_batch_rows() || run->tiles_stay_on_cpu)
        return false;

    EcefDeviceStatus status = ecef_device_status();
    const char *problem = ecef_device_refusal(&status);

    if (!problem)
        problem = count_on_device(run, &status.info, tiling, bytes, most_held, counts);
    if (problem)
        strlcpy(run->statistics->fallback_reason, problem, sizeof run->statistics->fallback_reason);
    run->tiles_stay_on_cpu = problem != NULL;
    return !problem;
}
