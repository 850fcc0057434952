/* State under threads, signals, fork and libraries. With LIBRARY, this is a library instead. */
#include "check.h"
#include <dlfcn.h>
#include <pthread.h>
#include <sys/time.h>
#include <sys/wait.h>

typedef long Add(long);

#ifdef LIBRARY
long add(long amount) {
    __builtin_x86_accumulate(amount);
    return __builtin_x86_read_acc();
}
#else
static Add *load(const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    return (Add *)dlsym(library, "add");
}

static Add *one, *two;

static void *in_thread(void *unused) {
    CHECK(one(5) == 5 && two(6) == 11);
    return unused;
}

#ifndef HOST_WITHOUT_STATE
typedef int lanes __attribute__((vector_size(16)));

static volatile long interruptions;

static void step(void) {
    __builtin_x86_accumulate(2);
    __builtin_x86_tally(1);
    __builtin_x86_add_lanes((lanes){1, 0, 0, 1});
}

static void interrupt(int signal) {
    step();
    interruptions++;
}

static void with_signals(void) {
    __builtin_x86_clear_acc();
    signal(SIGALRM, interrupt);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    long steps = 0;
    for (; interruptions < 300; steps++)
        step();
    signal(SIGALRM, SIG_IGN);
    steps += interruptions;
    lanes sums = (lanes)__builtin_x86_add_lanes((lanes){0});
    CHECK(__builtin_x86_read_acc() == 3 * steps && __builtin_x86_tally(0) == steps % 2);
    CHECK(sums[0] == (int)steps && sums[3] == (int)steps);
}
#endif

int main(void) {
    one = load("./libone.so");
    CHECK(one(100) == 100);
    two = load("./libtwo.so");
    CHECK(two(20) == 120 && one(3) == 123);
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0)
        _exit(two(1));
    int status;
    wait(&status);
    CHECK(WEXITSTATUS(status) == 124 && one(0) == 123);
#ifndef HOST_WITHOUT_STATE
    CHECK(__builtin_x86_read_acc() == 123);
    __builtin_x86_accumulate(7);
    CHECK(two(0) == 130);
    with_signals();
#endif
    puts("done");
}
#endif
