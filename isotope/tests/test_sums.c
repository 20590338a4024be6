/* A sum of doubles is the nearest double to the true sum, whatever has been added, taken back, merged or
 * saved. */
#include <gmp.h>
#include <math.h>

#include "common/tests/unit.h"
#include "random.h"
#include "state/accumulator.h"

#define VALUES 40

static const Measure measure = {
    .kind = MEASURE_SUM, .argument.kind = TYPE_DOUBLE, .result.kind = TYPE_DOUBLE};
static const AccumulatorType *const type = &iso_double_sum_accumulator;

static double random_double(uint64_t *seed, int least_exponent, int exponents)
{
    double digits = (double)random_below(seed, 1 << 27) * (1 << 26) + random_below(seed, 1 << 26);
    double value =
        ldexp(random_below(seed, 4) ? digits : 1, least_exponent + (int)random_below(seed, exponents));
    return random_below(seed, 2) ? value : -value;
}

/* The sign of |exact - a| - |exact - b|. */
static int compare_distances(const mpq_t exact, double a, double b)
{
    mpq_t distances[2];
    for (int i = 0; i < 2; i++) {
        mpq_init(distances[i]);
        mpq_set_d(distances[i], i ? b : a);
        mpq_sub(distances[i], distances[i], exact);
        mpq_abs(distances[i], distances[i]);
    }
    int order = mpq_cmp(distances[0], distances[1]);
    mpq_clears(distances[0], distances[1], NULL);
    return order;
}

static void expect_sum(SumState *state, const double *values, int count)
{
    mpq_t exact, term;
    mpq_inits(exact, term, NULL);
    for (int i = 0; i < count; i++) {
        mpq_set_d(term, values[i]);
        mpq_add(exact, exact, term);
    }
    double sum = type->result(&measure, state, NULL).cell.real;
    int ties_allowed = iso_word_load(&sum) % 2 == 0;
    assert_true(isfinite(sum));
    assert_true(compare_distances(exact, sum, nextafter(sum, INFINITY)) < ties_allowed);
    assert_true(compare_distances(exact, sum, nextafter(sum, -INFINITY)) < ties_allowed);
    mpq_clears(exact, term, NULL);
}

static SumState saved_and_loaded(SumState *state, Pool *pool)
{
    Buffer saved = {0};
    SumState loaded = {0};
    type->save(state, &saved);
    Record record = {.words = {(uint64_t *)saved.bytes, (uint64_t *)(saved.bytes + saved.length)}};
    type->load(&measure, &loaded, &record, &(GroupMemory){.pool = pool});
    assert_true(iso_reader_done(&record.words));
    return loaded;
}

static void add_and_take_back(void *unused)
{
    (void)unused;
    static const double extremes[] = {1.7e308, 1.7e308, -1e308, INFINITY, NAN, 5e-324};
    static const int ranges[][2] = {{-60, 10}, {-100, 160}, {-1074, 70}, {-1074, 2000}};
    GroupMemory memory = {.pool = ISO_NEW(Pool)};
    for (uint64_t round = 0, seed = 1; round < 400; round++) {
        double values[VALUES];
        SumState total = {0}, part = {0};
        for (int i = 0; i < VALUES; i++) {
            values[i] = random_double(&seed, ranges[round % 4][0], ranges[round % 4][1]);
            type->add(&measure, &total, (Cell){.real = values[i]}, 1, &memory);
            type->add(&measure, &part, (Cell){.real = extremes[random_below(&seed, ISO_LENGTH(extremes))]}, 1,
                      &memory);
        }
        type->merge(&total, &part, 1, memory.pool);
        total = saved_and_loaded(&total, memory.pool);
        type->merge(&total, &part, -1, memory.pool);
        for (int count = VALUES; count > 0; count--) {
            expect_sum(&total, values, count);
            type->add(&measure, &total, (Cell){.real = values[count - 1]}, -1, &memory);
        }
        assert_true(type->result(&measure, &total, NULL).null);
    }
}

TEST(a_retraction_leaves_no_error_in_a_sum)
{
    Heap heap;
    IsoError error;
    iso_heap_init(&heap);
    assert_true(iso_try(&heap, &error, add_and_take_back, NULL));
    iso_heap_destroy(&heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_retraction_leaves_no_error_in_a_sum)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
