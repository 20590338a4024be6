/* Waiting for a turn. */
#include "runtime/turn.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"

#define BUSY_SPINS 200
#define YIELDING_MS 0.15  /* about the time that a chunk takes, and more than a sleep and a wake-up cost */
#define SLEEP_NS 20000000 /* how soon a sleeper notices a failure */

static void relax(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

bool iso_turn_comes_soon(const Turn *turn, uint32_t number)
{
    for (int spin = 0; spin < BUSY_SPINS; spin++, relax())
        if (turn->now == number)
            return true;
    return false;
}

void iso_turn_await(Turn *turn, uint32_t number, const atomic_bool *failed)
{
    if (iso_turn_comes_soon(turn, number))
        return;
    double start = iso_clock_steady_ms();
    for (uint32_t seen; (seen = turn->now) != number;) {
        if (*failed)
            iso_raise(ISO_ERROR_SYSTEM, "another thread failed");
        if (iso_clock_steady_ms() - start < YIELDING_MS) {
            sched_yield();
            continue;
        }
        turn->sleepers++;
        syscall(SYS_futex, &turn->now, FUTEX_WAIT_PRIVATE, seen, &(struct timespec){.tv_nsec = SLEEP_NS},
                NULL, 0);
        turn->sleepers--;
    }
}

void iso_turn_pass(Turn *turn)
{
    turn->now++;
    if (turn->sleepers)
        syscall(SYS_futex, &turn->now, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}
