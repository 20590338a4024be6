/* Collects call stacks, and adds up their time by the kind of work. */
#include "harness/nexmark/profile/stacks.h"

#include "harness/core/files.h"
#include "harness/core/lines.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const assay_work_names[WORK_COUNT] = {"reading", "decoding", "operators", "state",
                                                  "output",  "gc",       "other"};

void assay_profile_add(Profile *profile, const char *stack, int64_t microseconds)
{
    if (!profile->stacks)
        profile->stacks = json_object_new_object();
    int64_t earlier = json_object_get_int64(json_object_object_get(profile->stacks, stack));
    json_object_object_add(profile->stacks, stack, json_object_new_int64(earlier + microseconds));
}

bool assay_profile_load(Profile *profile, const char *path, Error *error)
{
    OWNED_LINES lines = {0};
    if (!assay_lines_open(&lines, path, error))
        return false;
    while (assay_lines_next(&lines)) {
        const char *space = strrchr(lines.text, ' ');
        if (!space) {
            assay_error_set(error, "expected a stack and its weight");
            return assay_lines_blame(&lines, error);
        }
        OWNED char *stack = assay_format("%.*s", (int)(space - lines.text), lines.text);
        assay_profile_add(profile, stack, strtoll(space, NULL, 10));
    }
    return assay_lines_check(&lines, error);
}

bool assay_profile_save(const Profile *profile, const char *path, Error *error)
{
    OWNED_BUFFER text = {0};
    json_object_object_foreach (profile->stacks, stack, time)
        assay_buffer_print(&text, "%s %" PRId64 "\n", stack, json_object_get_int64(time));
    return assay_file_write(path, text.length ? text.bytes : "", error);
}

void assay_profile_free(Profile *profile)
{
    json_object_put(profile->stacks);
    *profile = (Profile){0};
}

Work assay_frame_work(const Profile *profile, const char *frame, Work callers)
{
    if (callers == WORK_OUTPUT) /* Nothing lies downstream of a sink, whatever code it borrows. */
        return callers;
    for (const WorkRule *rule = profile->rules; rule->pattern; rule++)
        if (fnmatch(rule->pattern, frame, FNM_NOESCAPE) == 0)
            return rule->work;
    return callers;
}

int64_t assay_profile_shares(const Profile *profile, double shares[WORK_COUNT])
{
    int64_t times[WORK_COUNT] = {0}, total = 0;
    if (!profile->stacks)
        return 0;
    json_object_object_foreach (profile->stacks, stack, time) {
        OWNED char *frames = assay_copy(stack);
        Work work = WORK_OTHER;
        for (char *rest = frames, *frame; (frame = strsep(&rest, ";"));)
            work = assay_frame_work(profile, frame, work);
        times[work] += json_object_get_int64(time);
        total += json_object_get_int64(time);
    }
    for (Work work = 0; total && work < WORK_COUNT; work++)
        shares[work] = (double)times[work] / (double)total;
    return total;
}
