/* The state of one group of an aggregation: its row count, then an accumulator per measure. */
#pragma once

#include "state/accumulator.h"

typedef struct Group {
    int64_t rows;
} Group;

typedef struct {
    const Measure *measure;
    const AccumulatorType *type;
    size_t offset;
    int position; /* among the measures */
} Accumulator;

/* COUNT(*) has no accumulator: it is the row count. */
typedef struct {
    const Measure *measures;
    int measure_count;
    ISO_LIST(Accumulator) accumulators;
    size_t size;
    Arena *results;
} GroupShape;

GroupShape iso_group_shape(const Measure *measures, int count, bool retractable);

static inline void *iso_group_state(const Group *group, const Accumulator *accumulator)
{
    return (char *)group + accumulator->offset;
}

static inline void iso_group_add(const GroupShape *shape, Group *group, const Batch *batch, int row,
                                 int64_t weight, const GroupMemory *memory)
{
    group->rows += weight;
    for (size_t i = 0; i < shape->accumulators.count; i++) {
        const Accumulator *accumulator = &shape->accumulators.items[i];
        const Measure *measure = accumulator->measure;
        Value value = iso_vector_get(batch->columns[measure->column], measure->argument, row);
        if (!value.null)
            accumulator->type->add(measure, iso_group_state(group, accumulator), value.cell, weight, memory);
    }
}

/* The same for the rows from `first` up to `end` that have a group, an accumulator at a time; or for the
 * batch's partial groups. Their `rows` are left to the caller. */
void iso_groups_add(const GroupShape *shape, Group *const *groups, const Batch *batch, int first, int end,
                    const int64_t *retractions, const GroupMemory *memory);

/* What a row of a batch adds to its group's `rows`. */
static inline int64_t iso_group_weight(const Batch *batch, const int64_t *retractions, int row)
{
    return batch->partials ? batch->partials[row]->rows : retractions && retractions[row] ? -1 : 1;
}

/* Adds a whole group, or with a weight of -1 takes it back. The shapes may differ in being retractable. */
void iso_group_merge(const GroupShape *shape, Group *group, const GroupShape *other_shape, const Group *other,
                     int64_t weight, const GroupMemory *memory);

/* One value per measure. Strings last until the group changes, or until this shape's next results. */
void iso_group_results(const GroupShape *shape, const Group *group, Value *results);

void iso_group_release(const GroupShape *shape, Group *group, Pool *pool);
/* Saves its large collections apart. False if the step has ended first. */
bool iso_group_save_apart(const GroupShape *shape, Group *group, ItemWriter items);

/* All that has not been saved apart. */
void iso_group_save(const GroupShape *shape, const Group *group, Buffer *out, Arena *scratch);

/* Adds to the group what either of them saved. A conversion of `part` is one of its accumulators. */
void iso_group_load(const GroupShape *shape, Group *group, Record *record, int part,
                    const GroupMemory *memory);

/* For a KeptValue. */
uint64_t iso_accumulator_encoding(const Accumulator *accumulator);

/* Strikes out the items that were saved apart, so that they are saved again. */
void iso_group_unsave(const GroupShape *shape, Group *group, const GroupMemory *memory);
