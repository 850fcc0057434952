// Under FENV_ACCESS each operation runs where it stands, and no conversion raises what it should not.
#include <fenv.h>
#include "check.h"

#define RAISES(expected, ...) (feclearexcept(FE_ALL_EXCEPT), (void)(__VA_ARGS__), CHECK(fetestexcept(FE_ALL_EXCEPT) == (expected)))

static double folded(void) { return 1.0 / 3.0; }

static int in_a_block(double x) {
#pragma STDC FENV_ACCESS ON
    fesetround(FE_UPWARD);
    double up = x / 3;
    fesetround(FE_DOWNWARD);
    double down = x / 3;
    fesetround(FE_TONEAREST);
    return up > down;
}

#pragma STDC FENV_ACCESS ON
int main(void) {
    static const double third = 1.0 / 3.0;
    double zero = 0, big = 1e19;
    long double long_zero = 0;
    CHECK(in_a_block(1));
    fesetround(FE_UPWARD);
    CHECK(1.0 / 3.0 > third && folded() == third && (float)0.7 > 0.7f && (float)16777217 == 16777218.0f);
    fesetround(FE_TONEAREST);
    RAISES(FE_DIVBYZERO, 1 / zero);
    RAISES(FE_DIVBYZERO, 1 / long_zero);
    RAISES(FE_INVALID, (int)big);
    RAISES(FE_DIVBYZERO, 1 / (double __attribute__((vector_size(16)))){1, zero});
    RAISES(FE_INVALID, __builtin_nan("") < zero);
    RAISES(0, __builtin_isless(__builtin_nan(""), zero) + (__builtin_nan("") == zero));
    RAISES(FE_OVERFLOW | FE_INEXACT, (float)1e300);
    for (int i = 0; i < 2; i++) {
        double x = i ? 0x1p63 : 3;
        RAISES(0, (unsigned long)x + (unsigned long)(float)x + (unsigned long)(long double)x + (unsigned)(x / x));
        RAISES(0, (double)(unsigned long)x + (float)(unsigned long)x + (long double)(unsigned long)x);
    }
}
