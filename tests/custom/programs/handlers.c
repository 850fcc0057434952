/* A program with signal handlers of its own. The argument says how it ends. */
#include "check.h"
#include <setjmp.h>

static sigjmp_buf escape;
static volatile int calls;

static void count(int signal) {
    USE();
    calls++;
}

static void leave(int signal, siginfo_t *info, void *context) {
    USE();
    CHECK(signal == SIGILL && memcmp(info->si_addr, "\x0f\x0b", 2) == 0);
    siglongjmp(escape, 1);
}

int main(int argc, char **argv) {
    struct sigaction action = {0}, old;
    sigaction(SIGILL, NULL, &old);
    CHECK(old.sa_handler == SIG_DFL);

    CHECK(signal(SIGILL, count) == SIG_DFL);
    USE();
    CHECK(calls == 0);
    raise(SIGILL);
    CHECK(calls == 1);

    action.sa_sigaction = leave;
    action.sa_flags = SA_SIGINFO;
    sigfillset(&action.sa_mask);
    sigaction(SIGILL, &action, &old);
    CHECK(old.sa_handler == count);
    if (sigsetjmp(escape, 1) == 0)
        __builtin_trap();
    USE();

    /* Another signal's handler, with everything blocked. */
    action.sa_handler = count;
    action.sa_flags = SA_RESETHAND;
    sigaction(SIGUSR1, &action, NULL);
    sigset_t mask, before;
    sigfillset(&mask);
    sigprocmask(SIG_SETMASK, &mask, &before);
    raise(SIGUSR1);
    USE();
    CHECK(calls == 1);
    sigdelset(&mask, SIGUSR1);
    sigsuspend(&mask);
    CHECK(calls == 2);
    CHECK(sigprocmask(-1, &mask, NULL) == -1);
    sigprocmask(SIG_SETMASK, &before, NULL);

    signal(SIGILL, SIG_IGN);
    raise(SIGILL);
    USE();
    if (strcmp(argv[1], "ignored-trap") == 0)
        __builtin_trap();

    sigaction(SIGILL, &action, NULL);
    raise(SIGILL);
    USE();
    CHECK(calls == 3);
    if (strcmp(argv[1], "trap") == 0)
        __builtin_trap();
    if (strcmp(argv[1], "raise") == 0)
        raise(SIGILL);
    puts("done");
}
