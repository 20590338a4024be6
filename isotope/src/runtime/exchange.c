/* Moves rows to the thread that owns their key. */
#include "runtime/exchange.h"

#include <assert.h>

#include "runtime/route.h"

#define FEW_THREADS 4

/* A copy of a batch, sorted by thread. */
struct Parcel {
    Parcel *next;
    int port;
    Vector *columns;   /* per carried column */
    RowIndex starts[]; /* per thread, then the end */
};

typedef struct {
    Task base;
    Inbox *inbox;
    Sender *sender;
    Task *local;
} ExchangeTask;

Inbox *iso_inbox_new(const Operator *op, int slot_count, int threads)
{
    Inbox *inbox = ISO_NEW(Inbox);
    *inbox = (Inbox){ISO_NEW_ARRAY(InboxSlot, slot_count), ISO_NEW_ARRAY(InboxShare, threads), slot_count,
                     threads, .carried = ISO_NEW_ARRAY(Layout, op->inputs.count)};
    for (size_t port = 0; port < op->inputs.count; port++) {
        const Input *input = &op->inputs.items[port];
        bool *carried = ISO_NEW_ARRAY(bool, input->from->columns.count);
        memcpy(carried, input->needs, input->from->columns.count * sizeof *carried);
        for (size_t k = 0; k < input->key.count; k++)
            carried[input->key.items[k].column] = true;
        inbox->carried[port] = iso_operator_layout(input->from, carried);
        if (input->from->updating)
            ISO_APPEND(inbox->carried[port], (Field){COLUMN_RETRACT, TYPE_OF(BOOLEAN)});
    }
    return inbox;
}

/* A stable sort. With few threads, a pass for each is quicker than counters that wait for their own last
 * increment. May write one more than `count` to `order`. */
static void sort_by_thread(const uint8_t *owners, int count, int threads, RowIndex *starts, RowIndex *order)
{
    if (threads <= FEW_THREADS) {
        size_t filled = starts[0] = 0;
        for (int thread = 0; thread < threads; starts[++thread] = (RowIndex)filled) {
#pragma GCC unroll 4
            for (int row = 0; row < count; row++) {
                order[filled] = (RowIndex)row;
                filled += owners[row] == thread;
            }
        }
        return;
    }
    RowIndex next[ISO_MAX_THREADS + 1];
    memset(next, 0, (threads + 1) * sizeof *next);
    for (int row = 0; row < count; row++)
        next[owners[row] + 1]++;
    for (int thread = 0; thread < threads; thread++)
        next[thread + 1] += next[thread];
    memcpy(starts, next, (threads + 1) * sizeof *next);
    for (int row = 0; row < count; row++)
        order[next[owners[row]]++] = (RowIndex)row;
}

static Parcel *wrap(const ExchangeTask *task, int port, const Batch *batch)
{
    const Layout *carried = &task->inbox->carried[port];
    Arena *arena = &task->inbox->shares[task->sender->thread].arena;
    int count = batch->count, threads = task->inbox->threads;
    Parcel *parcel = iso_arena_alloc(arena, sizeof *parcel + (threads + 1) * sizeof(RowIndex));
    *parcel = (Parcel){.port = port, .columns = iso_arena_alloc(arena, carried->count * sizeof(Vector))};
    uint8_t owners[BATCH_ROWS];
    RowIndex order[BATCH_ROWS + 1];
    iso_route_rows(task->local, port, batch, threads, owners);
    sort_by_thread(owners, count, threads, parcel->starts, order);
    for (size_t c = 0; c < carried->count; c++) {
        Field field = carried->items[c];
        parcel->columns[c] = iso_vector_keep(batch->columns[field.column], field.type, order, count, arena);
    }
    return parcel;
}

#ifndef NDEBUG
/* Whether no time is below what the plan has promised for it. */
static bool is_on_time(const Task *local, int port, const Batch *batch)
{
    const Input *input = &local->op->inputs.items[port];
    bool on_time = true;

    for (size_t c = COLUMN_WINDOW_START; c < input->from->columns.count; c++) {
        Column column = input->from->columns.items[c];

        if (!input->needs[c] || !iso_timing_is_firm(column.timing) || column.timing.domain != EVENT_TIME ||
            !iso_type_is_instant(column.type))
            continue;

        int64_t floor = iso_timing_floor(column.timing, *local->reached);
        for (int row = 0; row < batch->count; row++)
            on_time &= batch->columns[c].nulls[row] || batch->columns[c].integers[row] >= floor;
    }
    return on_time;
}
#endif

/* Keys are packed by the thread that owns them, so that they never cross between cores. */
static void push_with_keys(Task *local, int port, const Batch *batch)
{
    const Row *keys[BATCH_ROWS];
    uint64_t hashes[BATCH_ROWS], seed = local->context->seed;
    assert(is_on_time(local, port, batch));
    iso_rows_pack(&local->op->inputs.items[port].key, batch, &local->context->scratch, keys);
    for (int row = 0; row < batch->count; row++)
        hashes[row] = iso_row_hash(keys[row], seed);
    local->type->push(local, port, &(Batch){batch->count, batch->columns, .keys = keys, .hashes = hashes});
}

static void exchange_push(Task *base, int port, const Batch *batch)
{
    ExchangeTask *task = (ExchangeTask *)base;
    if (task->inbox->threads == 1 || base->op->in_place) {
        push_with_keys(task->local, port, batch);
        return;
    }
    Parcel *parcel = wrap(task, port, batch);
    InboxSlot *slot = &task->inbox->slots[task->sender->slot];
    *(slot->last ? &slot->last->next : &slot->first) = parcel;
    slot->last = parcel;
    if (task->inbox->shares[task->sender->thread].arena.size > FULL_SHARE)
        task->sender->make_room(task->sender->context, base->op);
}

Task *iso_exchange_new(Inbox *inbox, Sender *sender, Task *local)
{
    static const OperatorType exchange = {.name = "exchange", .push = exchange_push};
    ExchangeTask *task = ISO_NEW(ExchangeTask);
    *task =
        (ExchangeTask){{.type = &exchange, .op = local->op, .context = local->context}, inbox, sender, local};
    return &task->base;
}

static void deliver(const Inbox *inbox, const Parcel *parcel, int thread, Task *local)
{
    const Layout *carried = &inbox->carried[parcel->port];
    int first = parcel->starts[thread], count = parcel->starts[thread + 1] - first;
    if (count == 0)
        return;
    Interrupted outer = iso_task_enter(local);
    Arena *scratch = &local->context->scratch;
    Vector *columns =
        iso_arena_alloc(scratch, local->op->inputs.items[parcel->port].from->columns.count * sizeof *columns);
    for (size_t c = 0; c < carried->count; c++)
        columns[carried->items[c].column] =
            iso_vector_slice(parcel->columns[c], carried->items[c].type, first);
    push_with_keys(local, parcel->port, &(Batch){.count = count, .columns = columns});
    iso_task_leave(local, outer);
}

void iso_inbox_deliver(const Inbox *inbox, int thread, Task *local)
{
    for (int slot = 0; slot < inbox->slot_count; slot++)
        for (const Parcel *parcel = inbox->slots[slot].first; parcel; parcel = parcel->next)
            deliver(inbox, parcel, thread, local);
}

size_t iso_inbox_bytes(const Inbox *inbox)
{
    size_t bytes = 0;

    for (int thread = 0; thread < inbox->threads; thread++)
        bytes += inbox->shares[thread].arena.size;
    return bytes;
}

void iso_inbox_clear(Inbox *inbox)
{
    memset(inbox->slots, 0, inbox->slot_count * sizeof *inbox->slots);
    for (int thread = 0; thread < inbox->threads; thread++)
        iso_arena_reset(&inbox->shares[thread].arena);
}
