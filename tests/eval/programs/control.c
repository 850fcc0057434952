/* Every way in which control can leave a block, or enter one. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static jmp_buf back;
static sigjmp_buf after_signal;
static volatile int seed = 7;
static _Atomic long total;

APART static int switches(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
        switch (i * seed % 11) {
        case 0: sum += 3;
        case 1: sum ^= i; break;
        case 2: continue;
        case 3: case 4: sum *= 5; break;
        case 6: sum -= seed; break;
        case 900: return 1;
        default: sum++;
        }
        while (sum > 50) sum /= 3;
    }
    return sum;
}

APART static int interpret(const char *code) {
    static void *const targets[] = {&&add, &&twice, &&skip, &&stop};
    int value = 1;
    goto *targets[*code++ - '0'];
add: value += seed; goto *targets[*code++ - '0'];
twice: value *= 2; goto *targets[*code++ - '0'];
skip: if (value & 1) code++; goto *targets[*code++ - '0'];
stop: return value;
}

APART static int irreducible(int n) {
    int sum = 0;
    if (n & 1) goto middle;
    do {
        sum += seed;
    middle:
        sum ^= n;
    } while (--n > 0);
    return sum;
}

APART static long crowded(long n) {
    long a = seed, b = seed, c = seed, d = seed, e = seed, f = seed, g = seed, h = seed, i = seed;
    for (; n > 0; n--) {
        if (n % 3) a += irreducible(n) + b, b += c, c ^= d, d += e, e -= f, f += g, g ^= h, h += i, i += a;
        else { long t = a; a = b, b = c, c = t; }
    }
    return a + b + c + d + e + f + g + h + i;
}

APART static int descend(int depth) {
    if (depth == 0) longjmp(back, 1);
    return descend(depth - 1) * seed + 1;
}

static void handler(int signal) {
    total += switches(signal);
    if (signal == SIGUSR2) siglongjmp(after_signal, 1);
}

static void *worker(void *argument) {
    total += switches(3 + (long)argument);
    if (argument) syscall(SYS_exit, 0);
    return 0;
}

static void at_exit(void) { total += irreducible(4); }

APART static void finish(void) {
    for (int i = 0; i < 100; i++)
        if (i == seed) exit(0);
        else total += irreducible(i);
}

int main(void) {
    total = switches(24) + interpret("01202120013") + crowded(9);
    for (volatile int round = 0; round < 3; round++)
        if (!setjmp(back)) total += descend(round + 2);

    signal(SIGUSR1, handler);
    signal(SIGUSR2, handler);
    raise(SIGUSR1);
    if (!sigsetjmp(after_signal, 1)) total += raise(SIGUSR2);

    pthread_t threads[2];
    for (int round = 0; round < 2; round++) {
        for (long i = 0; i < 2; i++) pthread_create(&threads[i], 0, worker, (void *)i);
        for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
    }
    if (fork() == 0) _exit(switches(9) & 1);
    wait(0);
    atexit(at_exit);
    finish();
    return 1;
}
