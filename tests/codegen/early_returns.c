// Functions whose first tests need no frame. An unwinder must find its way from every instruction.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <unwind.h>

#define SEPARATE __attribute__((noinline))

static volatile long sink;
SEPARATE long work(long x) { return sink += x; }

SEPARATE long one_exit(long *p, long a, long b) {
    if (!p) return -1;
    return work(*p) + work(a) + b;
}

SEPARATE long many_exits(long a, long b, long c, long d, long e, long f, long on_stack) {
    if (a < 0) return b + c;
    if (a == 1) return d;
    if (a == 2) return work(e);
    long sum = 0;
    while (a--) sum += work(b) * c + d - e * f + on_stack;
    return sum;
}

SEPARATE long loop_first(const char *text, long a) {
    while (*text == ' ') text++;
    if (!*text) return a;
    char copy[300];
    for (int i = 0; i < 2; i++) copy[i] = text[i];
    return work((long)copy & 15) + *(volatile char *)copy + a;
}

SEPARATE long by_table(int kind, long a, long b) {
    switch (kind) {
    case 0: return a;
    case 1: return b;
    case 2: return a * b;
    case 3: return work(a) + work(b) + a;
    case 4: return a - b;
    default: return work(b) + a;
    }
}

SEPARATE long alike_ends(int kind, long a, long *out) {
    if (kind == 0) *out = work(a + 1) + work(7) + a;
    else if (kind == 1) *out = work(a * 3) + work(7) + a;
    else if (kind != 5) *out = work(a - 9) + work(7) + a;
    return *out;
}

SEPARATE long run(void) {
    long x = 5, sum = one_exit(0, 1, 2) + one_exit(&x, 1, 2);
    sum += loop_first("  ", 3);
    sum += loop_first("  ab", 3);
    for (int i = -1; i < 6; i++) {
        sum += many_exits(i, 2, 3, 4, 5, 6, 7);
        sum += by_table(i, 8, 9);
        sum += alike_ends(i, 4, &x);
    }
    return sum;
}

int main(void);
static volatile int steps, lost;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *is_found) {
    *(int *)is_found |= _Unwind_GetRegionStart(frame) == (_Unwind_Ptr)main;
    return _URC_NO_REASON;
}

static void on_step(int signal) {
    int is_found = 0;
    _Unwind_Backtrace(visit, &is_found);
    steps++, lost += !is_found;
}

// With the trap flag, each instruction raises a signal.
__asm__(".text\n"
        "toggle_stepping: .cfi_startproc; pushfq; .cfi_adjust_cfa_offset 8; xorl $256, (%rsp)\n"
        "popfq; .cfi_adjust_cfa_offset -8; ret; .cfi_endproc");
void toggle_stepping(void);

int main(void) {
    signal(SIGTRAP, on_step);
    toggle_stepping();
    long sum = run();
    toggle_stepping();
    printf("%ld, stepped: %d, lost: %d\n", sum, steps > 100, lost);
    return 0;
}
