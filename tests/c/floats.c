// float, double and long double: literals, folding, conversions and the macros of <math.h>.
#define _GNU_SOURCE
#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <tgmath.h>

static long double table[] = {0.1L, 1.0L / 3, LDBL_MAX, LDBL_MIN, LDBL_TRUE_MIN, -0.0L, 0.1f, 0.1,
    18446744073709551615u, 0x1.fffffffffffffffep+3L, 1e4000L, INFINITY, -HUGE_VAL, NAN, 1.0 / 0};
static float singles[] = {0.1, 16777217, 1e-45f, 0x1.8p1, 1.00000005960464477539062501f, 1 / 3.0f};

static long double sum(int count, ...) {
    va_list list;
    long double total = 0;
    va_start(list, count);
    while (count--) total += va_arg(list, long double) * va_arg(list, double);
    va_end(list);
    return total;
}

#define CLASSIFY(x) printf("%d %d %d %d %d %d %d %d %d\n", fpclassify(x), isnan(x) != 0, isinf(x), \
    isfinite(x) != 0, isnormal(x) != 0, signbit(x) != 0, !(x), (x) == (x), (x) < 1)

#define CONVERT(F) do { \
    volatile F x = 3e9, y = -2.75, z = 1.5e19; \
    volatile unsigned long big = -1024; volatile unsigned mid = -1; volatile signed char low = -3; \
    printf("%u %d %d %lu %d %La %La %La\n", (unsigned)x, (int)y, (short)y, (unsigned long)z, (_Bool)y, \
           (long double)(F)big, (long double)(F)mid, (long double)(F)low); \
    F v = y; \
    printf("%La ", (long double)v++); printf("%La ", (long double)--v); \
    v *= 3; v /= x; v = -v; \
    printf("%La %d %d %d\n", (long double)v, isgreater(x, y), islessgreater(x, x), isunordered(x, NAN)); \
    printf("%La %La %zu\n", (long double)copysign(x, y), (long double)fabs(y), sizeof(sqrt(x))); \
} while (0)

int main(void) {
    for (unsigned i = 0; i < sizeof table / sizeof *table; i++) {
        long double x = table[i];
        printf("%La %a %a\n", x, (double)x, (float)x);
        CLASSIFY(x); CLASSIFY((double)x); CLASSIFY((float)x);
    }
    for (unsigned i = 0; i < sizeof singles / sizeof *singles; i++) printf("%a\n", singles[i]);
    CONVERT(float); CONVERT(double); CONVERT(long double);
    printf("%La\n", sum(2, 0.1L, 2.0, 1e300L, 1e300));
    volatile double negative = -4;
    printf("%g %g %g %Lg\n", sqrt(negative), sqrt(-negative), pow(2, 10), ldexp(1.0L, 3));
    printf("%d %d %g\n", (int)2.9, issignaling(negative), __builtin_floor(negative / 3));
    _Float32 single = 1.5f32;
    _Float64x extended = single * 0.1f64x;
    printf("%La %zu\n", (long double)extended, sizeof(_Float128));
    return 0;
}
