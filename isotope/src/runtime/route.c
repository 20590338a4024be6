/* Hashes the route's columns, one at a time, without packing them. */
#include "runtime/route.h"

#include "value/hash.h"

void iso_route_rows(const Task *task, int port, const Batch *batch, int threads, uint8_t *owners)
{
    const Operator *op = task->op;
    int count = batch->count;
    uint64_t hashes[BATCH_ROWS], seed = task->context->seed;
    for (int row = 0; row < count; row++)
        hashes[row] = seed;
    for (size_t r = 0; r < op->route.count; r++) {
        Field field = op->inputs.items[port].key.items[op->route.items[r]];
        iso_vector_hash(batch->columns[field.column], field.type, count, seed, hashes);
    }
    for (int row = 0; row < count; row++)
        owners[row] = (uint8_t)((hashes[row] >> 32) * (uint32_t)threads >> 32);
}

int iso_route_key(const Task *task, const Row *key, int threads)
{
    if (threads == 1)
        return 0;
    const Input *input = &task->op->inputs.items[0];
    Arena *scratch = &task->context->scratch;
    Vector *columns = iso_arena_alloc(scratch, input->from->columns.count * sizeof *columns);
    for (size_t k = 0; k < input->key.count; k++)
        columns[input->key.items[k].column] = iso_vector_in(scratch, input->key.items[k].type, 1);
    iso_rows_unpack(&input->key, &key, 1, columns);
    uint8_t owner;
    iso_route_rows(task, 0, &(Batch){.count = 1, .columns = columns}, threads, &owner);
    return owner;
}
