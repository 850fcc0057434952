// Builtins that stand for a library's function, and wrappers that fall back on one.
#include <stdio.h>

extern inline __attribute__((gnu_inline, always_inline)) int printf(const char *format, ...) {
    return fprintf(stdout, format, __builtin_va_arg_pack());
}

int main(void) {
    volatile int n = -3;
    printf("%a %a %La\n", __builtin_powif(2, n), __builtin_powi(4, n), __builtin_powil(8, -n));
    printf("%ld %s:%d\n", __builtin_imaxabs(n * 10000000000), __builtin_FILE(), __builtin_LINE());
}
