/* Takes from a data set the facts that give every template an answer on it. */
#include "harness/spatial/data/dataset.h"

#include "harness/spatial/ephemeris/calendar.h"

#include <math.h>
#include <stdlib.h>

static int64_t divide_down(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

static void set_instant(Dataset *dataset, const char *name, int64_t unix_ms)
{
    OWNED char *text = assay_format("%s.%03d+00", assay_calendar_spell(unix_ms * 1000).text,
                                    (int)(unix_ms - divide_down(unix_ms, 1000) * 1000));

    assay_json_set_text(dataset->facts, name, text);
}

Dataset assay_dataset_new(int64_t rows, int64_t start_ms, int64_t end_ms)
{
    Dataset dataset = {.rows = rows,
                       .start_ms = start_ms,
                       .span_ms = end_ms - start_ms,
                       .facts = json_object_new_object(),
                       .compression_ratio = NAN};
    set_instant(&dataset, "start", start_ms);
    set_instant(&dataset, "middle", dataset.span_ms > 1 ? start_ms + dataset.span_ms / 2 : end_ms);
    set_instant(&dataset, "end", end_ms);
    return dataset;
}

static void set_number(Dataset *dataset, const char *name, double number)
{
    OWNED char *text = assay_format("%.0f", number);
    assay_json_set_text(dataset->facts, name, text);
}

void assay_dataset_set_track(Dataset *dataset, const double point[3])
{
    set_number(dataset, "track_x", point[0]);
    set_number(dataset, "track_y", point[1]);
    set_number(dataset, "track_z", point[2]);
}

static bool take_first(const Position *first, void *dataset)
{
    assay_dataset_set_track(dataset, first->ecef);
    return false;
}

static Buffer count_objects(Dataset *dataset, const int32_t objects[ORBIT_CLASSES])
{
    Buffer text = {0};
    int32_t total = dataset->object_count = objects[ORBIT_LEO] + objects[ORBIT_MEO] + objects[ORBIT_GEO];
    assay_buffer_print(&text, "%s object%s", assay_figure_count(total).text, total == 1 ? "" : "s");
    const char *separator = " (";
    for (OrbitClass class = 0; class < ORBIT_CLASSES; class ++) {
        if (objects[class]) {
            assay_buffer_print(&text, "%s%d %s", separator, objects[class], assay_orbit_class_name(class));
            separator = ", ";
        }
    }
    assay_buffer_print(&text, ")");
    return text;
}

Dataset assay_dataset_of_fleet(Fleet fleet)
{
    int64_t start_ms = FLEET_START_UNIX_SECONDS * 1000;
    Dataset dataset = assay_dataset_new(fleet.spec.size, start_ms, start_ms + fleet.spec.timespan_ms);
    dataset.fleet = fleet;
    assay_fleet_walk(&fleet, take_first, &dataset);
    set_number(&dataset, "id_20", FACT_ID_RANK);
    Buffer objects = count_objects(&dataset, fleet.objects);
    assay_buffer_print(&objects, " every %s s",
                       assay_figure_number((double)dataset.span_ms / 1000 / (double)fleet.instants).text);
    dataset.objects = assay_buffer_take(&objects);
    return dataset;
}

Dataset assay_dataset_of_ephemeris(Ephemeris *ephemeris, const Survey *survey)
{
    Dataset dataset = assay_dataset_new(survey->rows, divide_down(survey->first.unix_micros, 1000),
                                        divide_down(survey->last.unix_micros, 1000) + 1);
    Buffer objects = count_objects(&dataset, survey->objects);

    dataset.ephemeris = ephemeris;
    assay_dataset_set_track(&dataset, survey->first.ecef);
    set_number(&dataset, "id_20",
               survey->ids[(dataset.object_count < FACT_ID_RANK ? dataset.object_count : FACT_ID_RANK) - 1]);
    assay_buffer_print(&objects, " over %s h", assay_figure_number((double)dataset.span_ms / 3600e3).text);
    dataset.objects = assay_buffer_take(&objects);
    return dataset;
}

bool assay_dataset_walk(const Dataset *dataset, PositionVisitor visit, void *context)
{
    return dataset->ephemeris ? assay_ephemeris_walk(dataset->ephemeris, NULL, visit, context)
                              : assay_fleet_walk(&dataset->fleet, visit, context);
}

void assay_dataset_free(Dataset *dataset)
{
    json_object_put(dataset->facts);
    free(dataset->objects);
    free(dataset->storage);
    *dataset = (Dataset){0};
}
