/* Moves rows to the thread that owns their key. */
#include "runtime/exchange.h"

/* A copy of a batch, sorted by thread. */
struct Parcel {
    Parcel *next;
    int port;
    Vector *columns; /* per carried column */
    const Row **keys;
    uint64_t *hashes;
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
    *inbox = (Inbox){ISO_NEW_ARRAY(InboxSlot, slot_count), slot_count, threads,
                     ISO_NEW_ARRAY(Layout, op->inputs.count)};
    for (size_t port = 0; port < op->inputs.count; port++) {
        const Input *input = &op->inputs.items[port];
        inbox->carried[port] = iso_operator_layout(input->from, input->needs);
        if (input->from->updating)
            ISO_APPEND(inbox->carried[port], (Field){COLUMN_RETRACT, TYPE_OF(BOOLEAN)});
    }
    return inbox;
}

/* A stable counting sort. */
static void sort_by_thread(const uint64_t *hashes, int count, int threads, RowIndex *starts, RowIndex *order)
{
    uint8_t owners[BATCH_ROWS];
    RowIndex next[ISO_MAX_THREADS + 1];
    memset(next, 0, (threads + 1) * sizeof *next);
    for (int row = 0; row < count; row++) {
        owners[row] = (uint8_t)iso_thread_of(hashes[row], threads);
        next[owners[row] + 1]++;
    }
    for (int thread = 0; thread < threads; thread++)
        next[thread + 1] += next[thread];
    memcpy(starts, next, (threads + 1) * sizeof *next);
    for (int row = 0; row < count; row++)
        order[next[owners[row]]++] = (RowIndex)row;
}

static Parcel *wrap(const Inbox *inbox, int port, const Batch *batch, Arena *arena)
{
    const Layout *carried = &inbox->carried[port];
    int count = batch->count;
    Parcel *parcel = iso_arena_alloc(arena, sizeof *parcel + (inbox->threads + 1) * sizeof(RowIndex));
    *parcel = (Parcel){.port = port,
                       .columns = iso_arena_alloc(arena, carried->count * sizeof(Vector)),
                       .keys = iso_arena_alloc(arena, count * sizeof(Row *)),
                       .hashes = iso_arena_alloc(arena, count * sizeof(uint64_t))};
    RowIndex order[BATCH_ROWS];
    sort_by_thread(batch->hashes, count, inbox->threads, parcel->starts, order);
    const Row *last = batch->keys[count - 1];
    Row *keys = iso_arena_alloc(arena, (last + iso_row_words(last) - batch->keys[0]) * sizeof *keys);
    for (int i = 0; i < count; i++) {
        parcel->hashes[i] = batch->hashes[order[i]];
        parcel->keys[i] = keys;
        keys = iso_row_copy(keys, batch->keys[order[i]]);
    }
    for (size_t c = 0; c < carried->count; c++) {
        Field field = carried->items[c];
        parcel->columns[c] = iso_vector_in(arena, field.type, count);
        iso_vector_gather(parcel->columns[c], batch->columns[field.column], field.type, order, count);
        if (field.type.kind == TYPE_STRING)
            iso_vector_keep_texts(parcel->columns[c], count, arena);
    }
    return parcel;
}

static void exchange_push(Task *base, int port, const Batch *batch)
{
    ExchangeTask *task = (ExchangeTask *)base;
    const Row *keys[BATCH_ROWS];
    uint64_t hashes[BATCH_ROWS], seed = base->context->seed;
    iso_rows_pack(&base->op->inputs.items[port].key, batch, &base->context->scratch, keys);
    for (int row = 0; row < batch->count; row++)
        hashes[row] = iso_row_hash(keys[row], seed);
    Batch keyed = {batch->count, batch->columns, keys, hashes};
    if (task->inbox->threads == 1) {
        task->local->type->push(task->local, port, &keyed);
        return;
    }
    Parcel *parcel = wrap(task->inbox, port, &keyed, &task->sender->arena);
    InboxSlot *slot = &task->inbox->slots[task->sender->slot];
    *(slot->last ? &slot->last->next : &slot->first) = parcel;
    slot->last = parcel;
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
    Arena *scratch = &local->context->scratch;
    iso_arena_reset(scratch);
    Vector *columns =
        iso_arena_alloc(scratch, local->op->inputs.items[parcel->port].from->columns.count * sizeof *columns);
    for (size_t c = 0; c < carried->count; c++)
        columns[carried->items[c].column] =
            iso_vector_slice(parcel->columns[c], carried->items[c].type, first);
    local->type->push(local, parcel->port,
                      &(Batch){count, columns, parcel->keys + first, parcel->hashes + first});
}

void iso_inbox_deliver(const Inbox *inbox, int thread, Task *local)
{
    for (int slot = 0; slot < inbox->slot_count; slot++)
        for (const Parcel *parcel = inbox->slots[slot].first; parcel; parcel = parcel->next)
            deliver(inbox, parcel, thread, local);
}

void iso_inbox_clear(Inbox *inbox)
{
    memset(inbox->slots, 0, inbox->slot_count * sizeof *inbox->slots);
}
