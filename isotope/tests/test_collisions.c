/* Keys that were chosen to collide cost a hash table no more steps than any others. */
#include "common/tests/unit.h"
#include "runtime/job.h"
#include "state/table.h"

#define KEYS 2048
#define SLOTS (2 * KEYS)

typedef struct {
    Row keys[KEYS][3];
    uint64_t seed, steps;
} Trial;

/* Each slot between a key's home and its place is a step that finding it takes. */
static void count_steps(void *context)
{
    Trial *trial = context;
    Table table = {.payload_size = sizeof(uint64_t)};
    Pool pool = {0};
    for (int i = 0; i < KEYS; i++)
        iso_table_get(&table, &pool, iso_row_hash(trial->keys[i], trial->seed), trial->keys[i]);
    assert_int_equal(table.count, KEYS);
    trial->steps = 0;
    for (uint32_t at = 0; at < table.capacity; at++)
        if (table.slots[at])
            trial->steps += 1 + ((at - (table.slots[at] >> 32)) & (table.capacity - 1));
}

static uint64_t steps_with(Trial *trial, uint64_t seed)
{
    Heap heap;
    iso_heap_init(&heap);
    trial->seed = seed;
    assert_true(iso_try(&heap, &(IsoError){0}, count_steps, trial));
    iso_heap_destroy(&heap);
    return trial->steps;
}

/* The seed that a real job drew. */
static uint64_t seed_of_a_job(void)
{
    static const char json[] =
        "{\"format\":1,\"nodes\":[{\"kind\":\"FileSource\",\"path\":\"/dev/null\",\"format\":\"json\","
        "\"schema\":[{\"name\":\"k\",\"type\":\"BIGINT\"}]},{\"kind\":\"ConsoleSink\",\"inputs\":[0]}]}";
    IsoError error;
    IsoPlan *plan = iso_plan_parse(json, strlen(json), &error);
    IsoJob *job = plan ? iso_job_create(plan, &(IsoOptions){.threads = 1, .discard = true}, &error) : NULL;
    bool ran = job && iso_job_run(job, &error);
    uint64_t seed = ran ? job->seed : 0;
    iso_job_free(job);
    iso_plan_free(plan);
    if (!ran)
        fail_msg("%s", error.message);
    return seed;
}

TEST(keys_that_collide_in_one_job_scatter_in_the_next)
{
    static Trial trial;
    uint64_t known = seed_of_a_job(), candidate = 0;
    for (int i = 0; i < KEYS; i++) {
        trial.keys[i][0] = 2;
        do
            trial.keys[i][1] = candidate++;
        while (iso_row_hash(trial.keys[i], known) % SLOTS != 0);
    }
    assert_true(steps_with(&trial, known) > KEYS * KEYS / 2);
    assert_in_range(steps_with(&trial, seed_of_a_job()), KEYS, 4 * KEYS);
}

/* Strides defeat a hash that keeps low bits. Equal or opposite words defeat one that adds or XORs fields. */
TEST(patterns_that_need_no_seed_scatter)
{
    static Trial trial;
    for (uint64_t shift = 0, seed = 1; shift <= 53; shift++) {
        for (int second = -1; second <= 1; second++) {
            for (uint64_t i = 0; i < KEYS; i++)
                memcpy(trial.keys[i], (Row[]){3, i << shift, (i << shift) * (uint64_t)second},
                       sizeof(Row[3]));
            seed = iso_word_mix(seed, shift);
            assert_in_range(steps_with(&trial, seed), KEYS, 4 * KEYS);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(keys_that_collide_in_one_job_scatter_in_the_next),
                                       cmocka_unit_test(patterns_that_need_no_seed_scatter)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
