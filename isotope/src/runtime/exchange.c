/* Moves rows to the thread that owns their key. */
#include "runtime/exchange.h"

#include <assert.h>

#include "runtime/route.h"

#define FEW_THREADS 4

/* A copy of a batch, sorted by thread. */
struct Parcel {
    Parcel *next;
    int port;
    const Layout *carried;
    Vector *columns; /* per carried column */
    const Row **packed;
    const struct Group **partials;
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
        for (size_t f = 0; f < input->packed.count; f++)
            carried[input->packed.items[f].column] = false;
        for (size_t c = 0; c < input->loose.count; c++)
            carried[input->loose.items[c]] = true;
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

static const Row **pack_sorted(const Layout *layout, const Batch *batch, const RowIndex *order, Arena *arena)
{
    const Row *rows[BATCH_ROWS], **sorted = iso_arena_alloc(arena, batch->count * sizeof *sorted);

    iso_rows_pack_in_order(layout, batch, order, arena, rows);
    for (int i = 0; i < batch->count; i++)
        sorted[i] = rows[order[i]];
    return sorted;
}

static Parcel *wrap(const ExchangeTask *task, int port, const Layout *carried, const Batch *batch)
{
    const Layout *packed = &task->base.op->inputs.items[port].packed;
    Arena *arena = &task->inbox->shares[task->sender->thread].arena;
    int count = batch->count, threads = task->inbox->threads;
    Parcel *parcel = iso_arena_alloc(arena, sizeof *parcel + (threads + 1) * sizeof(RowIndex));
    *parcel = (Parcel){
        .port = port, .carried = carried, .columns = iso_arena_alloc(arena, carried->count * sizeof(Vector))};
    uint8_t owners[BATCH_ROWS];
    RowIndex order[BATCH_ROWS + 1] = {0};
    iso_route_rows(task->local, port, batch, threads, owners);
    sort_by_thread(owners, count, threads, parcel->starts, order);
    for (size_t c = 0; c < carried->count; c++) {
        Field field = carried->items[c];
        parcel->columns[c] = iso_vector_keep(batch->columns[field.column], field.type, order, count, arena);
    }
    if (packed->count)
        parcel->packed = pack_sorted(packed, batch, order, arena);
    if (batch->partials)
        parcel->partials = iso_arena_alloc(arena, count * sizeof(void *));
    for (int i = 0; batch->partials && i < count; i++)
        parcel->partials[i] = batch->partials[order[i]];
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

        if (!input->needs[c] || !batch->columns[c].cells || !iso_timing_is_firm(column.timing) ||
            column.timing.domain != EVENT_TIME || !iso_type_is_instant(column.type))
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
    local->type->push(local, port,
                      &(Batch){batch->count, batch->columns, .keys = keys, .hashes = hashes,
                               .packed = batch->packed, .partials = batch->partials});
}

static size_t share_bytes(const InboxShare *share)
{
    size_t bytes = share->arena.size;
    for (size_t i = 0; i < share->pools.count; i++)
        bytes += share->pools.items[i]->arena.size;
    return bytes;
}

static void send(const ExchangeTask *task, Parcel *parcel)
{
    InboxSlot *slot = &task->inbox->slots[task->sender->slot];

    *(slot->last ? &slot->last->next : &slot->first) = parcel;
    slot->last = parcel;
    if (task->inbox->shares[task->sender->thread].arena.size > FULL_SHARE)
        task->sender->make_room(task->sender->context, task->base.op);
}

static void exchange_push(Task *base, int port, const Batch *batch)
{
    ExchangeTask *task = (ExchangeTask *)base;

    if (task->inbox->threads == 1 || base->op->in_place)
        push_with_keys(task->local, port, batch);
    else
        send(task, wrap(task, port, &task->inbox->carried[port], batch));
}

void iso_exchange_send_partials(Task *exchange, const Layout *carried, const Batch *batch)
{
    send((ExchangeTask *)exchange, wrap((ExchangeTask *)exchange, 0, carried, batch));
}

void iso_exchange_hand_over(Task *exchange, Pool *pool, size_t rows)
{
    const ExchangeTask *task = (ExchangeTask *)exchange;
    InboxShare *share = &task->inbox->shares[task->sender->thread];

    ISO_APPEND(share->pools, pool);
    share->combined_rows += rows;
    if (share_bytes(share) > FULL_SHARE)
        task->sender->make_room(task->sender->context, exchange->op);
}

Task *iso_exchange_new(Inbox *inbox, Sender *sender, Task *local)
{
    static const OperatorType exchange = {.name = "exchange", .push = exchange_push};
    ExchangeTask *task = ISO_NEW(ExchangeTask);
    *task =
        (ExchangeTask){{.type = &exchange, .op = local->op, .context = local->context}, inbox, sender, local};
    return &task->base;
}

static void deliver(const Parcel *parcel, int thread, Task *local)
{
    const Layout *carried = parcel->carried;
    int first = parcel->starts[thread], count = parcel->starts[thread + 1] - first;
    if (count == 0)
        return;
    Interrupted outer = iso_task_enter(local);
    size_t size = local->op->inputs.items[parcel->port].from->columns.count * sizeof(Vector);
    Vector *columns = memset(iso_arena_alloc(&local->context->scratch, size), 0, size);
    for (size_t c = 0; c < carried->count; c++)
        columns[carried->items[c].column] =
            iso_vector_slice(parcel->columns[c], carried->items[c].type, first);
    push_with_keys(local, parcel->port,
                   &(Batch){count, columns, .packed = parcel->packed ? parcel->packed + first : NULL,
                            .partials = parcel->partials ? parcel->partials + first : NULL});
    iso_task_leave(local, outer);
}

void iso_inbox_deliver(const Inbox *inbox, int thread, Task *local)
{
    for (int slot = 0; slot < inbox->slot_count; slot++)
        for (const Parcel *parcel = inbox->slots[slot].first; parcel; parcel = parcel->next)
            deliver(parcel, thread, local);
}

size_t iso_inbox_bytes(const Inbox *inbox)
{
    size_t bytes = 0;

    for (int thread = 0; thread < inbox->threads; thread++)
        bytes += share_bytes(&inbox->shares[thread]) +
                 inbox->shares[thread].combined_rows * inbox->carried->count * sizeof(int64_t);
    return bytes;
}

void iso_inbox_clear(Inbox *inbox)
{
    memset(inbox->slots, 0, inbox->slot_count * sizeof *inbox->slots);
    for (InboxShare *share = inbox->shares; share < inbox->shares + inbox->threads; share++) {
        iso_arena_reset(&share->arena);
        share->combined_rows = 0;
        for (size_t i = 0; i < share->pools.count; i++) {
            iso_pool_release(share->pools.items[i]);
            iso_free(share->pools.items[i]);
        }
        share->pools.count = 0;
    }
}
