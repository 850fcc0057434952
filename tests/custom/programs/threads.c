/* Constructors, destructors, threads that block every signal, a fork, and real locked instructions. */
#include "check.h"
#include <pthread.h>
#include <sys/wait.h>

static int finished;

__attribute__((constructor(101))) static void first(void) { USE(); }
__attribute__((destructor)) static void last(void) { USE(); }

static void *work(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (int i = 0; i < 2000; i++) {
        USE();
        __atomic_fetch_add(&finished, 1, __ATOMIC_SEQ_CST);
    }
    return unused;
}

int main(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    if (fork() == 0) {
        USE();
        _exit(7);
    }
    int status;
    wait(&status);
    CHECK(WEXITSTATUS(status) == 7);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    printf("%d\n", finished);
}
