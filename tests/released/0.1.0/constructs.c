/* What the text form of the IR has to spell beyond arithmetic. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct pair { long whole; double part; };
struct big { int cells[9]; };

static jmp_buf escape;
static const char *const names[] = {"zero", "one", "two"};
static _Thread_local int counter = 4;
static int started;

__attribute__((constructor(101))) static void start(void) { started = 7; }
__attribute__((noinline)) struct pair split(double x) { return (struct pair){x, x - (long)x}; }
__attribute__((noinline)) int corners(struct big big) { return big.cells[0] + big.cells[8]; }
int other_name(struct big) __attribute__((alias("corners")));

static int sum(int count, ...) {
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--)
        total += va_arg(list, int);
    va_end(list);
    return total;
}

static int choose(int n) {
    static void *const places[] = {&&even, &&odd};
    switch (n) {
    case 0: return 10;
    case 1: n += 2; break;
    case 2: n *= 3; break;
    case 3: n -= 9; break;
    case 4: n ^= 5; break;
    }
    goto *places[n & 1];
even:
    return n / 2;
odd:
    return n % 5;
}

int main(int argc, char **argv) {
    char buffer[argc + 8];
    memset(buffer, 'x', sizeof buffer);
    buffer[argc + 2] = 0;
    struct big big = {{argc, [8] = 41}};
    struct pair pair = split(argc + 1.25);
    volatile long double third = argc / 3.0L;
    unsigned __int128 square = (unsigned __int128)(-1UL / argc) * (-3UL / argc);
    __atomic_fetch_add(&counter, argc, __ATOMIC_SEQ_CST);
    if (!setjmp(escape))
        longjmp(escape, 1);
    printf("%s %s %d %ld %g %.5Lf %lx\n", buffer, names[argc], other_name(big), pair.whole, pair.part,
           third, (unsigned long)(square >> 64));
    printf("%d %d %d %d %d\n", started, counter, sum(3, argc, 2, 3), choose(argc), choose(argc + 1));
}
