/* Moves frames along a partition, and reads each call's result off them. */
#include "ops/framer.h"

#include <sys/param.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static bool same_bound(FrameBound a, FrameBound b)
{
    return a.unbounded == b.unbounded && a.distance.decimal == b.distance.decimal;
}

static Sharing *find_sharing(Framer *framer, Frame frame)
{
    for (size_t f = 0; f < framer->frames.count; f++) {
        Frame other = framer->frames.items[f].frame;

        if (frame.by_rows == other.by_rows && same_bound(frame.from, other.from) &&
            same_bound(frame.to, other.to))
            return &framer->frames.items[f];
    }
    ISO_APPEND(framer->frames, (Sharing){.frame = frame});
    return &framer->frames.items[framer->frames.count - 1];
}

Framer *iso_framer_new(const FramePlan *plan, Pool *pool, uint64_t seed)
{
    Framer *framer = ISO_NEW(Framer);
    const Layout *arguments = &plan->arguments;

    *framer = (Framer){plan, .size = sizeof(Cursor), .memory = {pool, &framer->scratch, .seed = seed},
                       .results = ISO_NEW_ARRAY(Value, plan->calls.count),
                       .measured = ISO_NEW_ARRAY(Value, plan->calls.count)};
    framer->columns =
        ISO_NEW_ARRAY(Vector, arguments->count ? arguments->items[arguments->count - 1].column + 1 : 0);
    for (size_t f = 0; f < arguments->count; f++)
        framer->columns[arguments->items[f].column] = iso_vector_new(arguments->items[f].type);
    for (size_t i = 0; i < plan->calls.count; i++) {
        const OverCall *call = &plan->calls.items[i].call;

        if (call->kind == OVER_SHIFT)
            framer->lag = MAX(framer->lag, -call->count);
        if (call->kind != OVER_MEASURE)
            continue;

        Sharing *sharing = find_sharing(framer, call->frame);
        ISO_APPEND(sharing->measures, call->call.measure);
        ISO_APPEND(sharing->calls, i);
    }
    for (size_t f = 0; f < framer->frames.count; f++) {
        Sharing *sharing = &framer->frames.items[f];

        sharing->shape = iso_group_shape(sharing->measures.items, (int)sharing->measures.count,
                                         !sharing->frame.from.unbounded);
        sharing->offset = framer->size;
        framer->size += offsetof(Span, group) + sharing->shape.size;
    }
    return framer;
}

size_t iso_cursor_size(const Framer *framer)
{
    return framer->size;
}

static void unpack(Framer *framer, const Row *arguments)
{
    iso_rows_unpack(&framer->plan->arguments, &arguments, 1, framer->columns);
}

static Value read_argument(Framer *framer, const Row *arguments, int column, Type type)
{
    unpack(framer, arguments);
    return iso_vector_get(framer->columns[column], type, 0);
}

static Value read_position(Framer *framer, const Row *arguments)
{
    Field field = framer->plan->position;
    int sign = framer->plan->descending ? -1 : 1;

    if (field.column < 0)
        return NULL_VALUE;

    Value position = read_argument(framer, arguments, field.column, field.type);
    if (iso_type_is_real(field.type))
        position.cell.real *= sign;
    else
        position.cell.decimal =
            sign * (iso_type_is_wide(field.type) ? position.cell.decimal : position.cell.integer);
    return position;
}

static void resize(Cursor *cursor, Pool *pool, int64_t capacity)
{
    FrameRow *rows = capacity ? iso_pool_alloc(pool, capacity * sizeof *rows) : NULL;

    for (int64_t number = cursor->first; rows && number < cursor->end; number++)
        rows[number & (capacity - 1)] = *row_at(cursor, number);
    iso_pool_free(pool, cursor->rows, cursor->capacity * sizeof *rows);
    cursor->rows = rows;
    cursor->capacity = capacity;
}

void iso_cursor_append(Framer *framer, Cursor *cursor, const Row *arguments, bool is_peer)
{
    Pool *pool = framer->memory.pool;
    Row *copy = iso_pool_alloc(pool, iso_row_bytes(arguments));

    iso_row_copy(copy, arguments);
    if (cursor->end - cursor->first == cursor->capacity)
        resize(cursor, pool, cursor->capacity ? 2 * cursor->capacity : 1);
    cursor->peer_groups += !is_peer;
    cursor->end++;
    *row_at(cursor, cursor->end - 1) =
        (FrameRow){copy, cursor->peer_groups, .position = read_position(framer, copy)};
}

/* Whether a row is before, at or after a distance from the current one. A null is at no distance from its
 * peers, and beyond any from the rest. */
static int compare_range(const Framer *framer, const FrameRow *row, const FrameRow *current, Cell distance)
{
    Decimal apart;

    if (distance.decimal == 0 || row->position.null || current->position.null)
        return ORDER(row->peer_group, current->peer_group);
    if (iso_type_is_real(framer->plan->position.type)) {
        double bound = current->position.cell.real + distance.real;

        return __builtin_isunordered(row->position.cell.real, bound)
                   ? ORDER(row->peer_group, current->peer_group)
                   : ORDER(row->position.cell.real, bound);
    }
    if (__builtin_sub_overflow(row->position.cell.decimal, current->position.cell.decimal, &apart))
        return ORDER(row->peer_group, current->peer_group);
    return ORDER(apart, distance.decimal);
}

/* The first row from `start` on that is at a bound or past it; or with `past`, only past it. */
static int64_t find_bound(const Framer *framer, const Cursor *cursor, bool by_rows, Cell distance,
                          int64_t start, bool past)
{
    if (by_rows)
        return MAX(start, MIN(cursor->next + (int64_t)distance.decimal + past, cursor->end));

    const FrameRow *current = row_at(cursor, cursor->next);
    while (start < cursor->end && compare_range(framer, row_at(cursor, start), current, distance) < past)
        start++;
    return start;
}

static void weigh_rows(Framer *framer, Cursor *cursor, const Sharing *sharing, int64_t from, int64_t to,
                       int64_t weight)
{
    for (; from < to; from++) {
        unpack(framer, row_at(cursor, from)->arguments);
        iso_group_add(&sharing->shape, &span_of(cursor, sharing)->group,
                      &(Batch){.count = 1, .columns = framer->columns}, 0, weight, &framer->memory);
        iso_arena_reset(&framer->scratch);
    }
}

/* Rows leave before others enter, as in Flink, which shows in a sum of doubles. */
static void move_frame(Framer *framer, Cursor *cursor, const Sharing *sharing)
{
    Span *span = span_of(cursor, sharing);
    const Frame *frame = &sharing->frame;
    int64_t from = frame->from.unbounded
                       ? 0
                       : find_bound(framer, cursor, frame->by_rows, frame->from.distance, span->from, false);
    int64_t kept = MAX(span->to, from);
    int64_t to = frame->to.unbounded
                     ? cursor->end
                     : find_bound(framer, cursor, frame->by_rows, frame->to.distance, kept, true);

    weigh_rows(framer, cursor, sharing, span->from, MIN(from, span->to), -1);
    weigh_rows(framer, cursor, sharing, kept, to, 1);
    span->from = from;
    span->to = to;
    iso_group_results(&sharing->shape, &span->group, framer->measured);
    for (size_t i = 0; i < sharing->calls.count; i++)
        framer->results[sharing->calls.items[i]] = framer->measured[i];
}

static Value shift(Framer *framer, const Cursor *cursor, const FrameCall *shifting)
{
    const Measure *measure = &shifting->call.call.measure;
    int64_t origin = framer->plan->shifts_peers ? cursor->peers_end - 1 : cursor->next;
    int64_t number = origin + shifting->call.count;

    if (number >= 0 && number < cursor->end)
        return read_argument(framer, row_at(cursor, number)->arguments, measure->column, measure->result);
    return shifting->fallback < 0 ? NULL_VALUE
                                  : read_argument(framer, row_at(cursor, origin)->arguments,
                                                  shifting->fallback, measure->result);
}

/* The first tiles take a row more than the others. */
static int64_t find_tile(int64_t number, int64_t rows, int64_t tiles)
{
    int64_t size = rows / tiles, larger = rows % tiles;

    return 1 + (number < larger * (size + 1) ? number / (size + 1) : (number - larger) / size);
}

static Cell find_rank(const Cursor *cursor, const OverCall *call)
{
    Cell cell = {.decimal = 0};

    if (call->kind == OVER_PERCENT_RANK)
        cell.real = (double)cursor->peers_start / (double)MAX(cursor->end - 1, 1);
    else if (call->kind == OVER_CUME_DIST)
        cell.real = (double)cursor->peers_end / (double)cursor->end;
    else
        cell.integer = call->kind == OVER_ROW_NUMBER ? cursor->next + 1
                       : call->kind == OVER_RANK     ? cursor->peers_start + 1
                       : call->kind == OVER_NTILE    ? find_tile(cursor->next, cursor->end, call->count)
                                                     : row_at(cursor, cursor->next)->peer_group;
    return cell;
}

const Value *iso_cursor_step(Framer *framer, Cursor *cursor)
{
    if (cursor->next == cursor->peers_end) {
        cursor->peers_start = cursor->next;
        cursor->peers_end = find_bound(framer, cursor, false, (Cell){.decimal = 0}, cursor->next, true);
    }
    for (size_t f = 0; f < framer->frames.count; f++)
        move_frame(framer, cursor, &framer->frames.items[f]);
    for (size_t i = 0; i < framer->plan->calls.count; i++) {
        const FrameCall *call = &framer->plan->calls.items[i];

        if (call->call.kind == OVER_SHIFT)
            framer->results[i] = shift(framer, cursor, call);
        else if (call->call.kind != OVER_MEASURE)
            framer->results[i] = (Value){.cell = find_rank(cursor, &call->call)};
    }
    cursor->next++;
    return framer->results;
}

static void free_rows(Framer *framer, Cursor *cursor, int64_t end)
{
    for (; cursor->first < end; cursor->first++) {
        FrameRow *row = row_at(cursor, cursor->first);

        if (row->serial)
            iso_journal_strike(&row->serial);
        iso_pool_free(framer->memory.pool, row->arguments, iso_row_bytes(row->arguments));
    }
    if (cursor->first == cursor->end)
        resize(cursor, framer->memory.pool, 0);
}

int64_t iso_cursor_first_needed(const Framer *framer, Cursor *cursor)
{
    int64_t first = MAX(cursor->next - framer->lag, 0);

    for (size_t f = 0; f < framer->frames.count; f++) {
        const Span *span = span_of(cursor, &framer->frames.items[f]);

        first = MIN(first, framer->frames.items[f].frame.from.unbounded ? span->to : span->from);
    }
    return first;
}

void iso_cursor_trim(Framer *framer, Cursor *cursor)
{
    free_rows(framer, cursor, iso_cursor_first_needed(framer, cursor));
}

void iso_cursor_reset(Framer *framer, Cursor *cursor)
{
    free_rows(framer, cursor, cursor->end);
    for (size_t f = 0; f < framer->frames.count; f++)
        iso_group_release(&framer->frames.items[f].shape, &span_of(cursor, &framer->frames.items[f])->group,
                          framer->memory.pool);
    memset(cursor, 0, framer->size);
}
