/* Uses each instruction of records.td. */
#ifndef MIX
#define MIX mix
#endif

static const unsigned char steps[] = {3, 1, 4, 1, 5, 9, 2, 6};
static _Thread_local unsigned calls;

static __attribute__((noinline)) unsigned flip(unsigned x) { return x ^ 85; }

unsigned long MIX(unsigned a, unsigned b) {
    unsigned long wide = 0x0123456789ABCDEF + calls++;
    for (int i = 0; i < 8; i++) {
        a += __builtin_x86_absdiff(a, b) + __builtin_x86_max_qb(a, b);
        b ^= __builtin_x86_bitreverse(a) + __builtin_x86_gray(steps[i], b);
        a = __builtin_x86_spin(a, b, 7) - __builtin_x86_spin(b, a, 16);
        b += __builtin_x86_add_halves(a, b) * __builtin_x86_long_way(a);
        a ^= flip(__builtin_x86_quotient(a, b, steps[i] - 1));
        wide = __builtin_x86_high_sum(wide, __builtin_x86_nudge(wide, -3), a, 200) + b;
    }
    return wide;
}
