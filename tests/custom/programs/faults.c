/* Custom loads and stores that fault. The handler sees the outputs as they were, and may mend the page. */
#include "check.h"
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, OLD = 0x1234 };

static sigjmp_buf escape;
static char *pages;
static volatile int outputs = 2, faults, mends, last_signal, last_code;
static void *volatile last_address;

static void on_fault(int signal, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    CHECK(registers[REG_RAX] == OLD && (outputs == 1 || registers[REG_RDX] == OLD));
    faults++, last_signal = signal, last_code = info->si_code, last_address = info->si_addr;
    if (!mends)
        siglongjmp(escape, 1);
    mprotect(pages, 2 * PAGE, PROT_READ | PROT_WRITE);
}

/* Runs a line with outputs among rax and rdx, and the inputs rsi and rdi. */
#define RUN(line, from, to)                                                            \
    ({                                                                                 \
        long in_rax = OLD, in_rdx = OLD;                                               \
        asm volatile(line : "+a"(in_rax), "+d"(in_rdx) : "S"(from), "D"(to) : "memory"); \
        in_rax;                                                                        \
    })

#define FAULTS(line, from, to, signal, code, address)                                  \
    do {                                                                               \
        faults = mends = 0;                                                            \
        if (!sigsetjmp(escape, 1))                                                     \
            RUN(line, from, to);                                                       \
        CHECK(faults == 1 && last_signal == signal && last_code == code);              \
        CHECK(last_address == (address));                                              \
    } while (0)

int main(int argc, char **argv) {
    pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, 1, 2 * PAGE);
    char *second = pages + PAGE;
    if (argc > 1) {
        signal(SIGSEGV, SIG_IGN);
        return __builtin_x86_load_word(0, argc);
    }
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);

    FAULTS(NEXT_WORD, 16L, 0L, SIGSEGV, SEGV_MAPERR, (void *)16);
    mprotect(second, PAGE, PROT_NONE);
    FAULTS(NEXT_WORD, second - 2, 0L, SIGSEGV, SEGV_ACCERR, second);
    char *empty = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);
    FAULTS(NEXT_WORD, empty + 8, 0L, SIGBUS, BUS_ADRERR, empty + 8);

    outputs = 1;
    mprotect(second, PAGE, PROT_READ);
    FAULTS(MOVE_WORD, pages, second + 4, SIGSEGV, SEGV_ACCERR, second + 4);
    CHECK(__builtin_x86_read_acc() == 0);
    faults = 0, mends = 1, pages[0] = 5;
    CHECK(RUN(MOVE_WORD, pages, second + 4) == 0x01010105 && faults == 1);
    CHECK(second[4] == 5 && __builtin_x86_read_acc() == 1);
    puts("done");
}
