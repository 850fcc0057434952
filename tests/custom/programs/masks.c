/* Runs an instruction after each way that the C library has to block every signal. */
#include "check.h"
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>

static sem_t done;
static volatile int uses;

static void use(void) { USE(); uses++; }
static void on_signal(int signal) { use(); }
static void *in_thread(void *unused) { use(); return NULL; }
static void on_timer(union sigval value) { uses += value.sival_int; use(); sem_post(&done); }
static void on_other_timer(union sigval value) { uses -= value.sival_int; use(); sem_post(&done); }

static void wait_for_timer(void (*function)(union sigval), int value) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_int = value};
    event.sigev_notify_function = function;
    struct itimerspec soon = {.it_value = {0, 1000}};
    timer_t timer;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &soon, NULL) == 0);
    sem_wait(&done);
    CHECK(timer_delete(timer) == 0);
}

int main(void) {
    sigset_t all, others, one;
    sigfillset(&all);
    sem_init(&done, 0, 0);
    wait_for_timer(on_timer, 300);
    wait_for_timer(on_other_timer, 200);
    CHECK(uses == 102);

    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, 8);
    sigemptyset(&one);
    sigaddset(&one, SIGILL);
    pthread_sigmask(SIG_UNBLOCK, &one, NULL);
    use();

    /* The handler of a signal that is waiting runs with the mask of each call. */
    signal(SIGUSR1, on_signal);
    others = all;
    sigdelset(&others, SIGUSR1);
    struct epoll_event event;
    CHECK(raise(SIGUSR1) == 0 && ppoll(NULL, 0, NULL, &others) == -1);
    CHECK(raise(SIGUSR1) == 0 && pselect(0, NULL, NULL, NULL, NULL, &others) == -1);
    CHECK(raise(SIGUSR1) == 0 && epoll_pwait(epoll_create1(0), &event, 1, -1, &others) == -1);

    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &all);
    CHECK(pthread_create(&thread, &attributes, in_thread, NULL) == 0);
    pthread_join(thread, NULL);

    static char stack[1 << 16];
    static ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    there.uc_link = &here;
    there.uc_sigmask = all;
    makecontext(&there, use, 0);
    swapcontext(&here, &there);
    printf("%d\n", uses);
}
