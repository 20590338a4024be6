/* Element sets are propagated once for this, and again as they are loaded. */
#include "harness/spatial/ephemeris/survey.h"

#include "harness/core/progress.h"
#include "harness/core/table.h"
#include "harness/spatial/ephemeris/calendar.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define ROWS_BETWEEN_PROGRESS (1 << 18)
/* By then a low orbit's set is off by hundreds of kilometres. */
#define STALE_DAYS 30

typedef struct {
    Survey *survey;
    const Grid *grid;
    XXH3_state_t *hash;
    size_t known, capacity, next; /* among the ids: where the last one was found, plus one */
} Surveying;

/* Instants mostly repeat the objects of the one before, in order, so the place of an id is seldom searched
 * for. */
static void note_object(Surveying *surveying, const Position *position)
{
    Survey *survey = surveying->survey;
    size_t place = surveying->next;

    if (place == surveying->known || survey->ids[place] != position->object_id) {
        place = 0;
        for (size_t count = surveying->known; count > 0; count /= 2)
            place += survey->ids[place + count / 2] < position->object_id ? count - count / 2 : 0;
    }
    if (place == surveying->known || survey->ids[place] != position->object_id) {
        survey->ids =
            assay_grow(survey->ids, &surveying->capacity, surveying->known + 1, sizeof *survey->ids);
        memmove(survey->ids + place + 1, survey->ids + place,
                (surveying->known++ - place) * sizeof *survey->ids);
        survey->ids[place] = position->object_id;
        survey->objects[position->class]++;
    }
    surveying->next = place + 1;
}

static bool note(const Position *position, void *context)
{
    Surveying *surveying = context;
    Survey *survey = surveying->survey;
    const Grid *grid = surveying->grid;

    if (survey->rows++ == 0)
        survey->first = *position;
    survey->last = *position;
    XXH3_64bits_update(surveying->hash, position, sizeof *position);
    note_object(surveying, position);
    if (grid->step && survey->rows % ROWS_BETWEEN_PROGRESS == 0)
        assay_progress_bar("propagating",
                           (double)(position->unix_micros - grid->from) / (double)(grid->to - grid->from));
    return true;
}

void assay_survey_take(Survey *survey, Ephemeris *ephemeris)
{
    Surveying surveying = {.survey = survey, .grid = &ephemeris->catalogue.grid, .hash = XXH3_createState()};

    survey->lapses = assay_alloc(ephemeris->catalogue.count + 1, sizeof(Lapse));
    XXH3_64bits_reset(surveying.hash);
    assay_ephemeris_walk(ephemeris, survey->lapses, note, &surveying);
    survey->digest = XXH3_64bits_digest(surveying.hash);
    XXH3_freeState(surveying.hash);
}

static size_t count_stale(const Catalogue *catalogue)
{
    size_t stale = 0;

    for (size_t first = 0, end = 0; first < catalogue->count; first = end) {
        bool is_fresh = false;

        for (; end < catalogue->count && catalogue->sets[end].number == catalogue->sets[first].number; end++)
            is_fresh |= catalogue->sets[end].epoch > catalogue->grid.from - STALE_DAYS * DAY_MICROS &&
                        catalogue->sets[end].epoch < catalogue->grid.to + STALE_DAYS * DAY_MICROS;
        stale += !is_fresh;
    }
    return stale;
}

static void tell_of_catalogue(const Survey *survey, const Ephemeris *ephemeris)
{
    const Catalogue *catalogue = &ephemeris->catalogue;
    size_t stale = count_stale(catalogue);

    if (catalogue->count)
        assay_say("propagated %zu element set%s with SGP4, from %s up to %s, every %g s", catalogue->count,
                  catalogue->count == 1 ? "" : "s", assay_calendar_spell(catalogue->grid.from).text,
                  assay_calendar_spell(catalogue->grid.to).text, (double)catalogue->grid.step / MICROS);
    for (size_t i = 0; i < catalogue->count; i++) {
        const ElementSet *set = &catalogue->sets[i];
        const Lapse *lapse = &survey->lapses[i];

        if (lapse->problem)
            assay_warn("%s:%d: object %d has no position at %lld instant%s from %s on: %s",
                       ephemeris->parts.items[set->part], set->line, set->number, (long long)lapse->instants,
                       lapse->instants == 1 ? "" : "s", assay_calendar_spell(lapse->first).text,
                       lapse->problem);
    }
    if (stale)
        assay_warn("objects whose element sets are over %d days from these times, and so may be far off: %zu",
                   STALE_DAYS, stale);
    if (ephemeris->outdone)
        assay_warn("element sets left out, since a file gives positions for their catalogue number: %zu",
                   ephemeris->outdone);
}

void assay_survey_tell(const Survey *survey, const Ephemeris *ephemeris, int files)
{
    const Tracks *tracks = &ephemeris->tracks;
    const Omissions *omitted = &ephemeris->omissions;
    OWNED_BUFFER origin = {0};

    if (files > 1)
        assay_buffer_print(&origin, " from %d files,", files);
    for (size_t i = 0; i < ephemeris->conventions.count; i++)
        assay_buffer_print(&origin, "%s in %s", i ? " or" : "", ephemeris->conventions.items[i]);
    if (tracks->count)
        assay_say("read %zu positions%s", tracks->count, origin.bytes);
    if (omitted->ids)
        assay_say("files with no id column, which are one object each: %d", omitted->ids);
    if (tracks->leaping)
        assay_say("positions inside a leap second, which are timed just before it: %lld",
                  (long long)tracks->leaping);
    if (omitted->positions)
        assay_warn("records left out for having no position: %lld", (long long)omitted->positions);
    if (omitted->repeats)
        assay_warn("records left out for repeating another: %lld", (long long)omitted->repeats);
    if (omitted->padding)
        assay_warn("states left out for lying outside their segment's useable times: %lld",
                   (long long)omitted->padding);
    if (tracks->overlapping)
        assay_warn("the files overlap, and differ there by up to %s m; second positions for one object and "
                   "time, which are kept: %lld",
                   assay_figure_number(tracks->widest_overlap).text, (long long)tracks->overlapping);
    if (omitted->endings)
        assay_warn(
            "%s:%d: the states end before STOP_TIME, so the file may be cut short; segments that do: %d",
            ephemeris->parts.items[omitted->ending_part], omitted->ending_line, omitted->endings);
    tell_of_catalogue(survey, ephemeris);
    if (ephemeris->earth.series.unknown_mjd)
        assay_warn(
            "there is no Earth-orientation data for %.10s, so positions may be off by kilometres; give a "
            "finals2000A file with --eop",
            assay_calendar_spell((ephemeris->earth.series.unknown_mjd - UNIX_EPOCH_MJD) * DAY_MICROS).text);
}

void assay_survey_free(Survey *survey)
{
    free(survey->ids);
    free(survey->lapses);
    *survey = (Survey){0};
}
