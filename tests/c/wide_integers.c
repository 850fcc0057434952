// __int128, and the builtins that count bits and check for overflow.
#include <limits.h>
#include <stdio.h>

typedef __int128 i128;
typedef unsigned __int128 u128;

static void show(u128 x) { printf("%016lx%016lx\n", (long)(x >> 64), (long)x); }
static i128 values[] = {0, 1, -1, 77, LONG_MIN, ULONG_MAX, (i128)1 << 100, -((i128)3 << 70) + 5};

static int classify(i128 x) {
    switch (x) {
    case -1: return 1;
    case 1 ... 100: return 2;
    case (i128)1 << 100: return 3;
    default: return 4;
    }
}

#define CHECK(A, B, R) for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) { \
    A a = values[i]; B b = values[j]; R r; \
    int over = __builtin_add_overflow(a, b, &r); hash = hash * 31 + r + over; \
    over = __builtin_sub_overflow(a, b, &r); hash = hash * 31 + r + over; \
    over = __builtin_mul_overflow(a, b, &r); hash = hash * 31 + r + over; \
    hash = hash * 31 + __builtin_mul_overflow_p(a, 3, (R)0); \
} show(hash)
#define CHECKS(A, B) CHECK(A, B, signed char); CHECK(A, B, unsigned); CHECK(A, B, long); \
    CHECK(A, B, unsigned long); CHECK(A, B, i128); CHECK(A, B, u128)

static void mixed_overflows(void) {
    static volatile unsigned __int128 values[] = {0, 1, 2, -1, -2, -1ul, (unsigned __int128)1 << 127, ~((unsigned __int128)1 << 127)};
#define TRY(name, type) { type r; int flag = __builtin_##name##_overflow((__int128)values[i], values[j], &r); printf("%d%02x", flag, (unsigned char)r); }
    for (int i = 0; i < 8; i++, puts(""))
        for (int j = 0; j < 8; j++) {
            TRY(add, __int128) TRY(sub, __int128) TRY(mul, __int128) TRY(add, unsigned __int128)
            TRY(sub, unsigned __int128) TRY(mul, unsigned __int128) TRY(add, int) TRY(sub, unsigned char)
        }
}

int main(void) {
    mixed_overflows();
    u128 hash = 0;
    for (int i = 0; i < 8; i++) {
        i128 a = values[i];
        for (int j = 1; j < 8; j++) {
            i128 b = values[j];
            u128 c = a, d = b;
            hash = hash * 33 + (c + d) + (c - d) * (c * d) + a / b + a % b + c / d + c % d;
            hash ^= (c << j * 18) + (a >> j * 18) + (c >> j * 18) + (a < b) + (c <= d) + (a ? b : ~b);
        }
        show(hash); show(-a); show(a++);
        printf("%d %a %La %d\n", classify(values[i]), (double)a, (long double)(u128)a, !a);
    }
    show((i128)1e30); show((u128)(volatile long double){1e38L});
    CHECKS(int, int); CHECKS(long, unsigned long); CHECKS(unsigned long, unsigned long);
    CHECKS(unsigned char, long); CHECK(i128, i128, i128); CHECK(u128, u128, u128);
    CHECK(u128, unsigned long, unsigned long); CHECK(i128, long, int);
    int small;
    unsigned long large;
    printf("%d %d\n", __builtin_sadd_overflow(INT_MAX, 1, &small), __builtin_umull_overflow(1L << 32, 1L << 31, &large));
    for (volatile long x = -5; x < 1L << 40; x = x * -77 + 1) {
        printf("%d %d %d %d %d %d %d %d %d %x %x %lx\n", __builtin_clz(x), __builtin_ctzl(x),
               __builtin_clzll(x), __builtin_popcount(x), __builtin_popcountll(x), __builtin_parity(x),
               __builtin_ffs(x), __builtin_clrsb(x), __builtin_clrsbl(x), __builtin_bswap16(x),
               __builtin_bswap32(x), __builtin_bswap64(x));
    }
    static const int folded[] = {__builtin_clz(1), __builtin_ffs(0), __builtin_popcountl(-1), __builtin_bswap16(1)};
    printf("%d %d %d %d\n", folded[0], folded[1], folded[2], folded[3]);
    return 0;
}
