/* Every core runs chains of additions and multiplications in its widest registers, with no load or store. */
#include "harness/spatial/arithmetic.h"

#include "harness/core/clock.h"
#include "harness/core/machine.h"
#include "harness/core/memory.h"

#include <math.h>
#include <pthread.h>

/* Near five to three, enough to fill the pipelines, and few enough for 16 registers. */
#define SUMS 8
#define PRODUCTS 5
#define OPERATIONS_PER_PAIR 8
#define ROUNDS 20000000
#define ATTEMPTS 5

/* Each returns the width of its vectors. What is volatile keeps the compiler from knowing or dropping the
 * values. */
#define DEFINE_CHAINS(name, attributes, width)                                                               \
    attributes static int name(void)                                                                         \
    {                                                                                                        \
        typedef double Vector __attribute__((vector_size((width) * sizeof(double))));                        \
        volatile Vector unknown = (Vector){0} + 1;                                                           \
        Vector one = unknown, chains[SUMS + PRODUCTS];                                                       \
        _Pragma("GCC unroll 16") for (int c = 0; c < SUMS + PRODUCTS; c++) chains[c] = unknown;              \
        for (int round = 0; round < ROUNDS; round++)                                                         \
            _Pragma("GCC unroll 16") for (int c = 0; c < SUMS + PRODUCTS; c++) chains[c] =                   \
                c < SUMS ? chains[c] + one : chains[c] * one;                                                \
        _Pragma("GCC unroll 16") for (int c = 0; c < SUMS + PRODUCTS; c++) unknown = chains[c];              \
        return (width);                                                                                      \
    }

DEFINE_CHAINS(run_narrow, , 2)
#ifdef __x86_64__
DEFINE_CHAINS(run_avx, __attribute__((target("avx"))), 4)
DEFINE_CHAINS(run_avx512, __attribute__((target("avx512f"))), 8)
#endif

static int run_widest(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return run_avx512();
    if (__builtin_cpu_supports("avx"))
        return run_avx();
#endif
    return run_narrow();
}

static void *measure_core(void *rate)
{
    double start = assay_clock_ms(), operations = (double)run_widest() * ROUNDS * (SUMS + PRODUCTS);

    *(double *)rate = operations / OPERATIONS_PER_PAIR / (assay_clock_ms() - start) * 1000;
    return NULL;
}

static double measure_cores(int cores)
{
    OWNED pthread_t *threads = assay_alloc(cores, sizeof *threads);
    OWNED double *rates = assay_alloc(cores, sizeof *rates);
    double total = 0;
    int started = 0;

    while (started < cores && pthread_create(&threads[started], NULL, measure_core, &rates[started]) == 0)
        started++;
    for (int core = 0; core < started; core++) {
        pthread_join(threads[core], NULL);
        total += rates[core];
    }
    return started == cores ? total : NAN;
}

double assay_arithmetic_limit(void)
{
    static double best = NAN;

    for (int attempt = isnan(best) ? 0 : ATTEMPTS; attempt < ATTEMPTS; attempt++)
        best = fmax(best, measure_cores(assay_machine_cores()));
    return best;
}
