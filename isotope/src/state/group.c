/* Works on all the accumulators of a group at once. */
#include "state/group.h"

static const AccumulatorType *choose_type(const Measure *measure, bool retractable)
{
    MeasureKind kind = measure->kind;
    bool keeps_one = !retractable && (kind == MEASURE_MIN || kind == MEASURE_MAX || kind == MEASURE_FIRST ||
                                      kind == MEASURE_LAST);
    if (kind <= MEASURE_AVG)
        return measure->distinct ? &iso_distinct_accumulator : iso_sum_accumulator(measure);
    if (kind >= MEASURE_FIRST && measure->in_order)
        return keeps_one && !measure->distinct ? &iso_sequence_end_accumulator : &iso_sequence_accumulator;
    return keeps_one ? &iso_extreme_accumulator : &iso_sorted_accumulator;
}

GroupShape iso_group_shape(const Measure *measures, int count, bool retractable)
{
    GroupShape shape = {
        .measures = measures, .measure_count = count, .size = sizeof(Group), .results = ISO_NEW(Arena)};
    shape.accumulators.items = ISO_NEW_ARRAY(Accumulator, count);
    for (int i = 0; i < count; i++) {
        if (measures[i].column < 0)
            continue;
        const AccumulatorType *type = choose_type(&measures[i], retractable);
        shape.accumulators.items[shape.accumulators.count++] =
            (Accumulator){&measures[i], type, shape.size, i};
        shape.size += type->size;
    }
    return shape;
}

typedef struct {
    const Accumulator *accumulator;
    void *state;
    int64_t weight;
    const GroupMemory *memory;
} Merge;

static void merge_value(void *context, Cell value, int64_t weight)
{
    const Merge *merge = context;
    merge->accumulator->type->add(merge->accumulator->measure, merge->state, value, weight * merge->weight,
                                  merge->memory);
}

void iso_group_merge(const GroupShape *shape, Group *group, const GroupShape *other_shape, const Group *other,
                     int64_t weight, const GroupMemory *memory)
{
    group->rows += weight * other->rows;
    for (size_t i = 0; i < shape->accumulators.count; i++) {
        const Accumulator *to = &shape->accumulators.items[i], *from = &other_shape->accumulators.items[i];
        if (to->type->merge)
            to->type->merge(iso_group_state(group, to), iso_group_state(other, from), weight, memory->pool);
        else
            from->type->each(from->measure, iso_group_state(other, from), merge_value,
                             &(Merge){to, iso_group_state(group, to), weight, memory});
    }
}

void iso_group_results(const GroupShape *shape, const Group *group, Value *results)
{
    if (shape->results->used) /* most shapes never use it, and are spared the call */
        iso_arena_reset(shape->results);
    for (int i = 0; i < shape->measure_count; i++)
        results[i] = (Value){.cell.integer = group->rows};
    for (size_t i = 0; i < shape->accumulators.count; i++) {
        const Accumulator *a = &shape->accumulators.items[i];
        results[a->position] = a->type->result(a->measure, iso_group_state(group, a), shape->results);
    }
}

void iso_group_release(const GroupShape *shape, Group *group, Pool *pool)
{
    for (size_t i = 0; i < shape->accumulators.count; i++) {
        const Accumulator *a = &shape->accumulators.items[i];
        if (a->type->release)
            a->type->release(a->measure, iso_group_state(group, a), pool);
    }
}

typedef struct {
    Buffer *out;
    Type type;
    Arena *scratch;
} Save;

static void save_value(void *context, Cell value, int64_t weight)
{
    const Save *save = context;
    iso_put(save->out, weight);
    iso_put_row(save->out, iso_row_of_cell(save->type, value, save->scratch));
    iso_arena_reset(save->scratch);
}

/* Flat state is saved as it is; a collection as weights and values, ending with a weight of zero. */
void iso_group_save(const GroupShape *shape, const Group *group, Buffer *out, Arena *scratch)
{
    iso_put(out, group->rows);
    for (size_t i = 0; i < shape->accumulators.count; i++) {
        const Accumulator *a = &shape->accumulators.items[i];
        if (a->type->save) {
            a->type->save(iso_group_state(group, a), out);
        } else if (a->type->merge) {
            iso_buffer_append(out, iso_group_state(group, a), a->type->size);
        } else {
            a->type->each(a->measure, iso_group_state(group, a), save_value,
                          &(Save){out, a->measure->argument, scratch});
            iso_put(out, 0);
        }
    }
}

void iso_group_load(const GroupShape *shape, Group *group, Reader *reader, const GroupMemory *memory)
{
    group->rows += (int64_t)iso_get(reader);
    for (size_t i = 0; i < shape->accumulators.count; i++) {
        const Accumulator *a = &shape->accumulators.items[i];
        void *state = iso_group_state(group, a);
        if (a->type->load) {
            a->type->load(a->measure, state, reader, memory);
            continue;
        }
        if (a->type->merge) {
            SumState saved;
            memcpy(&saved, iso_get_words(reader, a->type->size / sizeof(uint64_t)), a->type->size);
            a->type->merge(state, &saved, 1, memory->pool);
            continue;
        }
        Layout layout = {&(Field){0, a->measure->argument}, 1, 1};
        for (int64_t weight; (weight = (int64_t)iso_get(reader)) != 0;)
            a->type->add(a->measure, state, iso_row_cell(iso_get_row(reader, &layout), a->measure->argument),
                         weight, memory);
    }
}
