// Complex numbers of each type, and `_Float128`.
#include <complex.h>
#include <stdio.h>
#include <tgmath.h>

#define SHOW(z) printf("%zu %.12Lg %.12Lg\n", sizeof(z), (long double)__real__(z), (long double)__imag__(z))
#define EXERCISE(T) do { \
    static _Complex T fixed[] = {3, 1 + 2i, (1 + 2i) * (3 - 1i), -(4 + 2i) / 2}; \
    volatile _Complex T a = fixed[2]; \
    _Complex T b = 1 + 2i, c = {0}; \
    T real = 4; \
    for (int i = 0; i < 4; i++) SHOW(fixed[i]); \
    SHOW(a + b); SHOW(a - b); SHOW(a * b); SHOW(a / (b + 1)); SHOW(-a); SHOW(~a); \
    SHOW(real - b); SHOW(b * real); SHOW(a / real); SHOW(real + b); \
    c += a; c *= b; c -= 1; __imag__ c = 9; __real__ c += 1; SHOW(c); SHOW(real ? b : real); SHOW(b ?: a); \
    printf("%d %d %d %d %d %d\n", a == b, a != b, b == 1 + 2i, !c, (_Bool)(c - __real__ c), (int)a); \
} while (0)

static double complex twice(double complex z, float complex w) { return 2 * z + w; }

int main(void) {
    EXERCISE(float);
    EXERCISE(double);
    EXERCISE(long double);
    volatile _Complex int whole = 6 + 8i;
    SHOW(whole * whole); SHOW(whole / 2); SHOW(whole + 0.5); SHOW(whole / (_Complex int)2);
    volatile double complex minus = -4, huge = __builtin_complex(__builtin_inf(), __builtin_nan(""));
    SHOW(twice(1 + I, 2 - I)); SHOW(sqrt(minus)); SHOW(conj(minus + I)); SHOW(sqrt((long double complex)minus));
    printf("%g %g %d\n", fabs(minus + 3 * I), cimag(pow(I, 3)), !!isinf(creal(huge * (1 + I))));

    static __float128 third = 1.0Q / 3;
    volatile __float128 q = 10;
    q = (q * third - 1) / -q + (unsigned long)-1 % 5;
    printf("%La %a %a %d %lu\n", (long double)q, (double)q, (float)(q - (long double)q), (int)(q * 100), (unsigned long)(q * q * 1e20));
    printf("%d%d%d%d%d%d %d %d %d\n", q < third, q <= q, q > third, q >= 0, q == q, q != 0, !q, __builtin_isnan(q), __builtin_signbit(q) != 0);
}
