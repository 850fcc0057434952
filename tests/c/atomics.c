// flags: -pthread -latomic
// _Atomic, <stdatomic.h>, the __sync builtins and thread-local variables, under real contention.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 20000 };
static atomic_int counter;
static _Atomic unsigned char byte;
static _Atomic double real;
static _Atomic(char *) pointer;
static long synced, exchanged, guarded;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static _Thread_local int own = 5;
static char buffer[THREADS * ROUNDS];

static void *work(void *result) {
    static __thread long zeroed[4];
    for (int i = 0; i < ROUNDS; i++) {
        counter++; counter -= 3; byte += 7; real += 0.5; pointer++;
        atomic_fetch_add_explicit(&counter, 5, memory_order_relaxed);
        __sync_fetch_and_add(&synced, 2);
        long seen = __atomic_load_n(&exchanged, __ATOMIC_ACQUIRE);
        while (!__atomic_compare_exchange_n(&exchanged, &seen, seen + 3, 1, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {}
        while (atomic_flag_test_and_set(&lock)) {}
        guarded++;
        atomic_flag_clear_explicit(&lock, memory_order_release);
        own++; zeroed[2]++;
    }
    *(long *)result = own + zeroed[2];
    return 0;
}

int main(void) {
    pthread_t threads[THREADS];
    long results[THREADS];
    pointer = buffer;
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, work, &results[i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
    printf("%d %d %g %td %ld %ld %ld %ld %d\n", counter, byte, real, pointer - buffer, synced, exchanged, guarded, results[1], own);

    short x = 12;
#define STEP(call) do { long result = call; printf("%ld %d\n", result, x); } while (0)
    STEP(__sync_or_and_fetch(&x, 3)); STEP(__sync_fetch_and_nand(&x, 6)); STEP(__atomic_xor_fetch(&x, 1, 5));
    STEP(__atomic_sub_fetch(&x, 100, 0)); STEP(__sync_val_compare_and_swap(&x, 0, 1));
    STEP(__sync_bool_compare_and_swap(&x, x, -2)); STEP(__sync_lock_test_and_set(&x, 9));
    STEP(__atomic_exchange_n(&x, 4, 5)); STEP((__sync_lock_release(&x), __sync_synchronize(), 0));
    STEP(counter *= 2); STEP(atomic_is_lock_free(&counter));

    struct pair { short a, b; } first = {1, 2}, second = {3, 4};
    _Atomic struct pair both = first;
    printf("%d ", atomic_compare_exchange_strong(&both, &second, second));
    both = second;
    first = atomic_exchange(&both, ((struct pair){5, 6}));
    second = both;
    atomic_store(&real, 1.25);
    atomic_thread_fence(memory_order_seq_cst);
    printf("%d %d %g %zu\n", first.b, second.a, atomic_load(&real), _Alignof(_Atomic struct pair));
    return 0;
}
