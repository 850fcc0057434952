/* Compares each instruction of kinds.td with plain C. */
#include "check.h"
#include <fenv.h>

typedef unsigned long u64;
typedef int lanes __attribute__((vector_size(16)));

static unsigned words[64];
static u64 longs[8];

__attribute__((noinline)) static void round_of(u64 a, u64 b, int i) {
    unsigned local[4] = {a, b, a >> 32, i};
    CHECK(__builtin_x86_load_word((long)words, i) == words[i]);
    CHECK(__builtin_x86_load_plus(&longs[i % 8], a, 9) == (u64)((unsigned __int128)longs[i % 8] * a >> 64) + 9);
    CHECK(__builtin_x86_load_xor(&words[i + 33], a, -70000) == ((words[i + 33] + (unsigned)a) ^ -70000));
    CHECK(__builtin_x86_load_xor(&local[i % 4], 1, 5) == ((local[i % 4] + 1) ^ 5));
    __builtin_x86_store_if(&local[1], 77, i & 1);
    __builtin_x86_store_if(NULL, 77, i >> 8);
    CHECK(local[1] == (i & 1 ? 77 : (unsigned)b));

    long long next, carry;
    CHECK(__builtin_x86_next_word((long)&words[i], &next) == words[i] && next == (long)&words[i + 1]);
    CHECK(__builtin_x86_add_carry(a, b, &carry) == a + b && carry == (a + b < a));

    __builtin_x86_clear_acc();
    __builtin_x86_accumulate(a);
    __builtin_x86_accumulate(b);
    CHECK(__builtin_x86_move_word((long)&words[i], (long)&local[0]) == words[i] && local[0] == words[i]);
    unsigned peak = __builtin_x86_tally(b);
    CHECK(__builtin_x86_tally(0) == (peak ^ (unsigned)b) && __builtin_x86_read_acc() == a + b + 3);

    CHECK(__builtin_x86_gray(a) == (a % 8 ^ a % 8 / 2));
    unsigned c = a >> 20, e = i + 1;
    CHECK(__builtin_x86_four(a, b, c, e, 0x12345678, -2) == (unsigned)(a - b) * 0x12345678 + (c / e ^ -2));

    lanes v = {a, b, i, 7};
    CHECK(__builtin_x86_sum_lanes(v) == (int)(a + b + i + 7));
    lanes before = (lanes)__builtin_x86_add_lanes(v), after = (lanes)__builtin_x86_add_lanes(v);
    for (int lane = 0; lane < 4; lane++)
        CHECK((unsigned)after[lane] - before[lane] == v[lane]);

    volatile float x = (int)a / 7.0f;
    volatile double y = (int)b / 3.0;
    CHECK(__builtin_x86_scale(x, y, i) == x * i + (float)y);
}

int main(void) {
    u64 random = 88172645463325252;
#define NEXT (random ^= random << 13, random ^= random >> 7, random ^= random << 17)
    CHECK(__builtin_x86_read_acc() == 0);
    for (int i = 0; i < 64; i++)
        words[i] = NEXT, longs[i % 8] = NEXT;
    for (int i = 0; i < 30; i++) {
        fesetround(i % 2 ? FE_UPWARD : FE_TONEAREST);
        u64 a = NEXT;
        round_of(a, NEXT, i);
    }
    puts("done");
}
