// flags: -pthread -latomic
#include <pthread.h>
#include <stdatomic.h>
#include "check.h"

enum { THREADS = 3, ROUNDS = 20000 };
struct three { long a, b, c; };
static _Atomic unsigned __int128 wide;
static _Atomic long double real;
static _Atomic _Complex float both;
static _Atomic struct three large;
static unsigned __int128 plain;
static const _Atomic __int128 fixed = 5;
static const unsigned __int128 STEP = (unsigned __int128)1 << 64 | -1ul;

static void *count(void *unused) {
    for (int i = 0; i < ROUNDS; i++) {
        wide += STEP, real++, both += 1 + 1i;
        i % 2 ? __atomic_fetch_add(&plain, STEP, __ATOMIC_RELAXED) : __sync_add_and_fetch(&plain, STEP);
        struct three old = large;
        while (!atomic_compare_exchange_weak(&large, &old, ((struct three){old.a + 1, old.b + 2, old.c + 3}))) {}
    }
    return unused;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, count, 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
    long all = THREADS * ROUNDS;
    CHECK(wide == STEP * all && plain == STEP * all && real == all && both == all + all * 1i && fixed == 5);
    CHECK(atomic_exchange(&large, (struct three){0}).c == 3 * all && atomic_exchange(&wide, 1) == plain && wide == 1);
    CHECK(__sync_bool_compare_and_swap(&plain, plain, STEP) && __sync_val_compare_and_swap(&plain, 1, 2) == STEP);
}
