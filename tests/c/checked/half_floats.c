// _Float16, with the results that gcc 12 gives.
#include <math.h>
#include <stdarg.h>

#include "check.h"

static unsigned bits(_Float16 value) { return (union { _Float16 h; unsigned short u; }){value}.u; }
struct mixed { _Float16 a, b; char c; };
static const _Float16 table[] = {1.0f16 / 3, -2, 65520.0, 1e-7, __FLT16_MAX__};

__attribute__((noinline)) static struct mixed sum(struct mixed m, int count, ...) {
    va_list list;
    va_start(list, count);
    while (count--) m.b += va_arg(list, _Float16);
    return m;
}

int main(void) {
    CHECK(bits(table[0]) == 0x3555 && bits(table[1]) == 0xc000 && bits(table[2]) == 0x7c00);
    CHECK(bits(table[3]) == 2 && bits(table[4]) == 0x7bff && sizeof(table[0] + 1) == 2);
    volatile _Float16 big = 2048, one = 1, zero = -0.0, tiny = table[3];
    // Only an assignment or a cast rounds.
    _Float16 kept = big + one + one, rounded = (_Float16)(big + one) + one;
    CHECK(kept == 2050 && rounded == 2048 && big + one > big && HAS_TYPE(big * 2.f, float));
    CHECK(!zero && (one ? 1 : 0) && !(_Bool)zero && bits(-zero) == 0 && -one < zero && (int)-big == -2048);
    volatile double just_above = 2049.0000001;
    volatile long double extended = 0.1L;
    volatile unsigned long huge = -1;
    CHECK((_Float16)just_above == 2050 && bits(extended) == 0x2e66 && isinf((_Float16)huge));
    CHECK(fpclassify(tiny) == FP_SUBNORMAL && fpclassify(one) == FP_NORMAL && fpclassify(zero) == FP_ZERO);
    CHECK(signbit(zero) && isnan(zero / zero) && isfinite(big) && isless(one, big));
    struct mixed m = sum((struct mixed){1, 2, 3}, 10, one, one, one, one, one, one, one, one, one, 0.5f16);
    CHECK(m.a++ == 1 && m.a == 2 && m.b == 11.5 && m.c == 3);
}
