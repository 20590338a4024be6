/* A join's store against a plain list, on keys with enough rows to get an index. */
#include "common/tests/unit.h"
#include "isotope.h"
#include "random.h"
#include "state/join_store.h"

#define STEPS 12000

typedef struct {
    Row key, value;
    int64_t low, high;
    bool gone;
} Known;

typedef struct {
    uint64_t seed;
    bool removes, expires;
    JoinStore store;
    Known known[STEPS];
    int count, indexed, compactions;
    int64_t now, floor;
} Trial;

/* Keys 0 and 1 are hot and have one hash. Spans are of many lengths, and a few are empty or endless. */
static StoredRow draw(Trial *trial, Row *key)
{
    uint64_t *seed = &trial->seed;
    int64_t low = trial->now + random_below(seed, 4000) - 2000;
    StoredRow head = {.low = low, .high = low + random_below(seed, 1U << random_below(seed, 9)) - 2};

    *key = random_below(seed, 16) ? random_below(seed, 2) : random_below(seed, 300);
    head.hash = (uint32_t)(*key / 2 * 64);
    head.low = random_below(seed, 400) ? head.low : INT64_MIN;
    head.high = random_below(seed, 400) ? head.high : INT64_MAX;
    return head;
}

/* A row's `matches` is its place in the list. */
static void add(Trial *trial, StoredRow head, Row key, Row value)
{
    head.matches = trial->count;
    iso_store_add(&trial->store, &head, (Row[]){2, key}, (Row[]){2, value});
    trial->known[trial->count++] = (Known){key, value, head.low, head.high, false};
}

static void take(Trial *trial, StoredRow head, Row key, Row value)
{
    int newest = trial->count - 1;

    while (newest >= 0 && (trial->known[newest].gone || trial->known[newest].key != key ||
                           trial->known[newest].value != value))
        newest--;
    assert_int_equal(iso_store_take(&trial->store, &head, (Row[]){2, key}, (Row[]){2, value}), newest >= 0);
    if (newest < 0)
        return;
    assert_int_equal(head.matches, newest);
    trial->known[newest].gone = true;
}

static void find(Trial *trial, StoredRow head, Row key)
{
    StorePositions found = {0};
    size_t checked = 0;

    head.low = trial->expires && head.low < trial->floor ? trial->floor : head.low;
    iso_store_find(&trial->store, &head, (Row[]){2, key}, &found);
    for (int i = trial->count - 1; i >= 0; i--) {
        const Known *known = &trial->known[i];

        if (known->gone || known->key != key || known->low > head.high || known->high < head.low)
            continue;
        assert_int_equal(
            checked < found.count ? iso_store_at(&trial->store, found.items[checked])->matches : STEPS, i);
        checked++;
    }
    assert_int_equal(checked, found.count);
    iso_free(found.items);
}

static void run_trial(void *context)
{
    Trial *trial = context;

    for (trial->floor = INT64_MIN; trial->now < STEPS; trial->now++) {
        Row key, value = random_below(&trial->seed, 60);
        StoredRow head = draw(trial, &key);
        uint32_t action = random_below(&trial->seed, 10);

        if (action == 0)
            find(trial, head, key);
        else if (trial->removes && action <= (trial->now < STEPS / 2 ? 1 : 8))
            take(trial, head, key, value);
        else
            add(trial, head, key, value);
        trial->indexed += trial->store.crowds.items > 0;
        if (trial->now % 100)
            continue;
        trial->floor = trial->expires ? trial->now - 500 : INT64_MIN;
        trial->compactions += iso_store_sweep(&trial->store, trial->floor);
    }
}

static void check(bool removes, bool expires)
{
    static Trial trial;
    int compactions = 0;

    for (uint64_t seed = 1; seed <= 3; seed++) {
        Heap heap;
        IsoError error;

        iso_heap_init(&heap);
        trial = (Trial){.seed = seed, .removes = removes, .expires = expires};
        assert_true(iso_try(&heap, &error, run_trial, &trial));
        iso_heap_destroy(&heap);
        assert_true(trial.indexed > STEPS / 2);
        compactions += trial.compactions;
    }
    assert_true(compactions > 0);
}

static void a_retraction_takes_the_newest_equal_row(void **unused)
{
    (void)unused;
    check(true, false);
}

static void a_probe_finds_the_rows_that_overlap_it_while_others_expire(void **unused)
{
    (void)unused;
    check(false, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_retraction_takes_the_newest_equal_row),
        cmocka_unit_test(a_probe_finds_the_rows_that_overlap_it_while_others_expire)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
