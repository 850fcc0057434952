// Shapes that the optimiser rewrites, with inputs on both sides of each rule.
#include <limits.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))

static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
static unsigned gcd(unsigned a, unsigned b) { return b ? gcd(b, a % b) : a; }
static void count_down(int n) { if (n) { printf("%d ", n); count_down(n - 1); } }

// Each call has its own `here`, so this must stay a recursion.
struct link { int value; struct link *next; };
static int chain(int n, struct link *next) {
    struct link here = {n, next};
    if (n) return chain(n - 1, &here);
    int sum = 0;
    for (; next; next = next->next) sum = sum * 10 + next->value;
    return sum;
}

KEEP int kind(signed char c) {
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) return 1;
    if (c == 9 || c == 10 || c == 11) return 2;
    return c < -100 || c > 125 ? 3 : 0;
}

KEEP int32_t big_endian(const unsigned char *p) {
    return 16777216 * (signed char)p[0] | p[1] << 16 | p[2] << 8 | p[3];
}

KEEP void accumulate(int *total, const int *items, int count) {
    for (int i = 0; i < count; i++) *total += items[i];
}

struct pair { short a; char b; float c; };
static struct pair swap_in(struct pair pair, short a) { pair.b = pair.a; pair.a = a; return pair; }

KEEP long double polynomial(long double x, int n) {
    long double sum = 1;
    while (n--) sum = (2 - sum * x) / (x + n) - 1 / sum;
    return sum < x * x ? -sum : (long)(sum * 1000);
}

#define DIVIDE(type, by) printf("%lld %lld ", (long long)((type)x / by), (long long)((type)x % by))
KEEP void divide(long long x) {
    DIVIDE(int, 7); DIVIDE(int, -10); DIVIDE(int, INT_MIN); DIVIDE(unsigned, 7); DIVIDE(unsigned, 641);
    DIVIDE(long, 15); DIVIDE(long, -8); DIVIDE(unsigned long, 7); DIVIDE(unsigned long, 10);
    DIVIDE(unsigned long, (ULONG_MAX - 2));
    puts("");
}

static jmp_buf place;
KEEP void leave(void) { longjmp(place, 1); }
KEEP int after_long_jump(void) {
    volatile int steps = 1;
    if (setjmp(place)) return steps;
    steps = 2;
    leave();
    return 0;
}

// The shift comes between the `and` and the branch on it, and changes the flags.
#define BETWEEN(name, shifted) KEEP void name(unsigned flags, int count) { \
    unsigned bit = flags & 1; \
    count = shifted; \
    if (bit) printf("%d ", count); \
    printf("%u %d\n", bit, count); }
BETWEEN(after_sar, count >> 1) BETWEEN(after_shl, count << 5) BETWEEN(after_shr, (unsigned)count >> 3)

int main(void) {
    for (int i = 0; i < 4; i++) after_sar(i, i / 2 * 64), after_shl(i, i / 2 * 64), after_shr(i, i / 2 * 64);
    count_down(3);
    printf("%d %u %d %d\n", fib(20), gcd(1071, 462), chain(4, 0), after_long_jump());
    for (int c = SCHAR_MIN; c <= SCHAR_MAX; c++) putchar('0' + kind(c));
    printf("\n%d\n", big_endian((const unsigned char *)"\xfe\x01\x82\x03"));

    int items[] = {1, 2, 3, 4};
    accumulate(&items[2], items, 4);
    accumulate(0, items, 0);
    struct pair first = {300, 1, 2.5f}, second = swap_in(first, -7);
    printf("%d %d %d %d %g\n", items[2], first.a, second.a, second.b, second.c);
    printf("%La %La\n", polynomial(1.25L, 5), polynomial(0.1L, 3));

    long long dividends[] = {0, 1, -1, 69, -70, INT_MAX, INT_MIN, UINT_MAX, LLONG_MAX, LLONG_MIN, -3};
    for (unsigned i = 0; i < sizeof dividends / sizeof *dividends; i++) divide(dividends[i]);
}
