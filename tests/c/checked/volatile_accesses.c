// Counts the instructions that touch a page: each volatile access must be made every time.
#define _GNU_SOURCE
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <ucontext.h>
#include "check.h"

enum { PAGE = 4096, TRAP_FLAG = 0x100, ROUNDS = 5 };
static void *page;
static volatile int touches;

static void on_signal(int number, siginfo_t *info, void *context) {
    greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    touches += number == SIGSEGV;
    *flags = number == SIGSEGV ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    mprotect(page, PAGE, number == SIGSEGV ? PROT_READ | PROT_WRITE : PROT_NONE);
}

#define REPEATS(type, statement) do { \
    typeof(type) *p = page; \
    typeof(((void)0, *p)) plain = {0}; \
    int before = touches; \
    statement; \
    int once = touches - before; \
    for (int i = 0; i < ROUNDS; i++) { statement; statement; } \
    CHECK(#type #statement && once > 0 && touches - before == once * (2 * ROUNDS + 1)); \
} while (0)
#define WHOLE(type) REPEATS(type, *p); REPEATS(type, plain = *p); REPEATS(type, *p = plain); REPEATS(type, (void)(touches < 0 ? plain : *p))
#define NUMBER(type) WHOLE(type); REPEATS(type, *p += 0); REPEATS(type, (void)!*p); REPEATS(type, *p * 0)

struct pair { int a, b; };
struct large { char bytes[100]; };
struct inner { int a; volatile int b; };
struct bits { int a : 3; long b : 40; __int128 c : 70; };
union either { double d; char c[3]; };
typedef int narrow __attribute__((vector_size(8)));
typedef int full __attribute__((vector_size(16)));

static void take(struct pair unused) {}

int main(void) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, 0);
    sigaction(SIGTRAP, &action, 0);
    page = mmap(0, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    NUMBER(volatile long double); NUMBER(volatile __int128); NUMBER(volatile _Complex float); NUMBER(volatile _Float128);
    WHOLE(volatile struct pair); WHOLE(volatile struct large); WHOLE(struct inner); WHOLE(volatile union either);
    WHOLE(volatile narrow); WHOLE(volatile full);
    REPEATS(volatile struct pair, take(*p));
    REPEATS(volatile full, (*p)[1]);
    REPEATS(volatile _Complex double, __imag__ *p);
    REPEATS(volatile struct large, p->bytes[3] = 1);
    REPEATS(volatile struct bits, p->a);
    REPEATS(volatile struct bits, p->b = 1);
    REPEATS(volatile struct bits, p->c++);
}
