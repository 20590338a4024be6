/* Works on all the accumulators of a group at once. */
#include "state/group.h"

static const AccumulatorType *choose_type(const Measure *measure, bool retractable)
{
    MeasureKind kind = measure->kind;
    bool keeps_one = !retractable && (kind == MEASURE_MIN || kind == MEASURE_MAX || kind == MEASURE_FIRST ||
                                      kind == MEASURE_LAST);
    if (kind == MEASURE_COUNT && measure->distinct && !retractable)
        return &iso_value_set_accumulator;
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

static void merge_accumulators(const GroupShape *shape, Group *group, const GroupShape *other_shape,
                               const Group *other, int64_t weight, const GroupMemory *memory)
{
    for (size_t i = 0; i < shape->accumulators.count; i++) {
        const Accumulator *to = &shape->accumulators.items[i], *from = &other_shape->accumulators.items[i];

        if (to->type->merge)
            to->type->merge(iso_group_state(group, to), iso_group_state(other, from), weight, memory->pool);
        else if (to->type->unite && to->type == from->type)
            to->type->unite(to->measure, iso_group_state(group, to), iso_group_state(other, from), memory);
        else
            from->type->each(from->measure, iso_group_state(other, from), merge_value,
                             &(Merge){to, iso_group_state(group, to), weight, memory});
    }
}

void iso_group_merge(const GroupShape *shape, Group *group, const GroupShape *other_shape, const Group *other,
                     int64_t weight, const GroupMemory *memory)
{
    group->rows += weight * other->rows;
    merge_accumulators(shape, group, other_shape, other, weight, memory);
}

/* FILTER makes nulls that no branch could predict. */
static int list_known(const uint8_t *nulls, const RowIndex *rows, int count, RowIndex *known)
{
    size_t kept = 0;

#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): each row is written before it is counted
        RowIndex row = known[kept] = rows[i];
        kept += nulls[row] ^ 1;
    }
    return (int)kept;
}

static void add_values(const Accumulator *a, const Additions *additions, const GroupMemory *memory)
{
    for (int i = 0; i < additions->count; i++) {
        int row = additions->rows[i]; // NOLINT(clang-analyzer-core.uninitialized.Assign): likewise
        a->type->add(a->measure, iso_addition_state(additions, row),
                     iso_vector_get(additions->values, a->measure->argument, row).cell,
                     iso_addition_weight(additions, row), memory);
    }
}

void iso_groups_add(const GroupShape *shape, Group *const *groups, const Batch *batch, int first, int end,
                    const int64_t *retractions, const GroupMemory *memory)
{
    RowIndex rows[BATCH_ROWS], known[BATCH_ROWS];
    int count = 0;

    for (int row = first; batch->partials && row < end; row++)
        merge_accumulators(shape, groups[row], shape, batch->partials[row], 1, memory);
    if (batch->partials || shape->accumulators.count == 0)
        return;

    for (int row = first; row < end; row++) {
        rows[count] = (RowIndex)row;
        count += groups[row] != NULL;
    }
    for (size_t i = 0; i < shape->accumulators.count; i++) {
        const Accumulator *a = &shape->accumulators.items[i];
        Additions additions = {groups,      a->offset, batch->columns[a->measure->column],
                               retractions, rows,      count};

        if (memchr(additions.values.nulls + first, true, end - first)) {
            additions.rows = known;
            additions.count = list_known(additions.values.nulls, rows, count, known);
        }
        if (a->type->add_all)
            a->type->add_all(a->measure, &additions, memory);
        else
            add_values(a, &additions, memory);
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
        Value result = a->type->result(a->measure, iso_group_state(group, a), shape->results);

        iso_cell_copy(&results[a->position].cell, &result.cell, true);
        results[a->position].null = result.null;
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

bool iso_group_save_apart(const GroupShape *shape, Group *group, ItemWriter items)
{
    uint64_t *number = &items.lead[items.lead_words++];

    for (*number = 0; *number < shape->accumulators.count; ++*number) {
        const Accumulator *a = &shape->accumulators.items[*number];

        if (a->type->save_apart)
            a->type->save_apart(iso_group_state(group, a), &items);
    }
    return !items.snapshot->unfinished;
}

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

void iso_group_unsave(const GroupShape *shape, Group *group, const GroupMemory *memory)
{
    Group *old = memcpy(iso_arena_alloc(memory->scratch, shape->size), group, shape->size);

    iso_group_merge(shape, memset(group, 0, shape->size), shape, old, 1, memory);
    iso_group_release(shape, old, memory->pool);
    iso_arena_reset(memory->scratch);
}

/* Flat state is saved as it is, and its encoding is ENCODED_FLAT plus its words. */
enum {
    ENCODED_VALUES,
    ENCODED_DOUBLE_SUM,
    ENCODED_SECTION,
    ENCODED_FLAT
};

uint64_t iso_accumulator_encoding(const Accumulator *accumulator)
{
    const AccumulatorType *type = accumulator->type;

    if (type->load)
        return type == &iso_double_sum_accumulator ? ENCODED_DOUBLE_SUM : ENCODED_SECTION;
    return type->merge ? ENCODED_FLAT + type->size / sizeof(uint64_t) : ENCODED_VALUES;
}

static void skip_accumulator(Reader *words, uint64_t encoding)
{
    if (encoding == ENCODED_DOUBLE_SUM)
        iso_double_sum_skip(words);
    else if (encoding == ENCODED_SECTION)
        iso_get_section(words);
    else if (encoding >= ENCODED_FLAT)
        iso_get_words(words, encoding - ENCODED_FLAT);
    while (encoding == ENCODED_VALUES && iso_get(words))
        iso_get_words(words, (uint32_t)iso_get(words) - (size_t)1);
}

static void load_accumulator(const Accumulator *a, void *state, Record *record, const GroupMemory *memory)
{
    Reader *words = &record->words;
    Layout layout = {&(Field){0, a->measure->argument}, 1, 1};
    SumState flat;

    if (a->type->load) {
        a->type->load(a->measure, state, record, memory);
    } else if (a->type->merge) {
        memcpy(&flat, iso_get_words(words, a->type->size / sizeof(uint64_t)), a->type->size);
        a->type->merge(state, &flat, 1, memory->pool);
    } else {
        for (int64_t weight; (weight = (int64_t)iso_get(words)) != 0;)
            a->type->add(a->measure, state, iso_row_cell(iso_get_row(words, &layout), a->measure->argument),
                         weight, memory);
    }
}

/* Loads the saved accumulator with this number into each of today's that stands for it. */
static void load_picked(const GroupShape *shape, Group *group, const Record *record, const int *picks,
                        uint64_t number, const GroupMemory *memory)
{
    for (size_t i = 0; i < shape->accumulators.count; i++) {
        const Accumulator *a = &shape->accumulators.items[i];
        Record copy = *record;

        if ((uint64_t)picks[i] != number)
            continue;
        if (!record->is_run)
            load_accumulator(a, iso_group_state(group, a), &copy, memory);
        else if (a->type->load_apart)
            a->type->load_apart(a->measure, iso_group_state(group, a), &copy, memory);
    }
}

static void load_run(const GroupShape *shape, Group *group, Record *run, const int *picks,
                     const GroupMemory *memory)
{
    uint64_t number = iso_get(&run->words);

    if (picks) {
        load_picked(shape, group, run, picks, number, memory);
        return;
    }
    if (number >= shape->accumulators.count || !shape->accumulators.items[number].type->load_apart)
        iso_raise_damaged();

    const Accumulator *a = &shape->accumulators.items[number];
    a->type->load_apart(a->measure, iso_group_state(group, a), run, memory);
}

void iso_group_load(const GroupShape *shape, Group *group, Record *record, int part,
                    const GroupMemory *memory)
{
    const Conversion *conversion = &record->conversions[part];

    if (record->is_run) {
        load_run(shape, group, record, conversion->picks, memory);
        return;
    }
    group->rows += (int64_t)iso_get(&record->words);
    for (size_t i = 0; !conversion->picks && i < shape->accumulators.count; i++)
        load_accumulator(&shape->accumulators.items[i], iso_group_state(group, &shape->accumulators.items[i]),
                         record, memory);
    for (size_t number = 0; conversion->picks && number < conversion->saved.count; number++) {
        load_picked(shape, group, record, conversion->picks, number, memory);
        skip_accumulator(&record->words, conversion->saved.items[number].encoding);
    }
}
