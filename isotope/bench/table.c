/* The hash table, counting integer keys as an aggregate does: hashing, finding or inserting, and adding. */
#include "state/table.h"
#include "bench.h"

#define ROWS 4000000

static uint64_t count_keys(void *context)
{
    uint64_t keys = *(const uint64_t *)context;
    Pool pool = {0};
    Table table = {.payload_size = sizeof(uint64_t)};
    for (uint64_t row = 0; row < ROWS; row++) {
        const Row key[] = {2, iso_word_mix(row, 1) & (keys - 1)};
        ++*(uint64_t *)iso_table_get(&table, &pool, iso_row_hash(key, 1), key);
    }
    uint64_t total = 0;
    for (uint32_t i = 0; i < table.count; i++)
        total += *(const uint64_t *)table.entries[i];
    iso_pool_release(&pool);
    return total;
}

void bench_table(void)
{
    for (int bits = 10; bits <= 20; bits += 5) {
        uint64_t keys = UINT64_C(1) << bits;
        if (bench_measure(iso_format("Hash table: count by key, 2^%d keys", bits), count_keys, &keys, ROWS,
                          0) != ROWS)
            iso_raise(ISO_ERROR_DATA, "the hash table lost rows");
    }
}
