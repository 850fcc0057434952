// flags: -std=gnu23
// <stdbit.h> and the generic bit builtins, beside loops over single bits.
#include <stdbit.h>

#include "check.h"

typedef unsigned __int128 wide;

// How many bits equal `bit`, going from `first` in the direction `step`.
static unsigned run(wide value, int width, int first, int step, int bit) {
    int length = 0;
    while (length < width && (int)(value >> (first + step * length) & 1) == bit) length++;
    return length;
}

#define TEST(name, type, width) static void name(type x, unsigned by) { \
    unsigned ones = 0, high[2], low[2]; \
    for (int i = 0; i < width; i++) ones += x >> i & 1; \
    for (int bit = 0; bit < 2; bit++) \
        high[bit] = run(x, width, width - 1, -1, bit), low[bit] = run(x, width, 0, 1, bit); \
    CHECK(__builtin_stdc_leading_zeros(x) == high[0] && __builtin_stdc_leading_ones(x) == high[1]); \
    CHECK(__builtin_stdc_trailing_zeros(x) == low[0] && __builtin_stdc_trailing_ones(x) == low[1]); \
    CHECK(__builtin_stdc_first_leading_one(x) == (high[0] + 1) % (width + 1)); \
    CHECK(__builtin_stdc_first_leading_zero(x) == (high[1] + 1) % (width + 1)); \
    CHECK(__builtin_stdc_first_trailing_one(x) == (low[0] + 1) % (width + 1)); \
    CHECK(__builtin_stdc_first_trailing_zero(x) == (low[1] + 1) % (width + 1)); \
    CHECK(__builtin_stdc_count_ones(x) == ones && __builtin_stdc_count_zeros(x) == width - ones); \
    CHECK(__builtin_stdc_has_single_bit(x) == (ones == 1) && __builtin_stdc_bit_width(x) == width - high[0]); \
    type floor = x ? (wide)1 << (width - 1 - high[0]) : 0, turned = x; \
    CHECK(__builtin_stdc_bit_floor(x) == floor); \
    if (high[0]) CHECK(__builtin_stdc_bit_ceil(x) == (!x ? 1 : ones == 1 ? x : 2 * floor)); \
    for (unsigned i = 0; i < by; i++) turned = turned << 1 | turned >> (width - 1); \
    CHECK(__builtin_stdc_rotate_left(x, by) == turned && __builtin_stdc_rotate_right(turned, by) == x); \
    CHECK(__builtin_clzg(x, -3) == (x ? (int)high[0] : -3) && __builtin_ctzg(x, 77) == (x ? low[0] : 77)); \
    CHECK(__builtin_popcountg(x) == ones && __builtin_parityg(x) == ones % 2); \
    _BitInt(width) s = x; \
    CHECK(__builtin_ffsg(s) == (low[0] + 1) % (width + 1) && __builtin_clrsbg(s) == high[s < 0] - 1); \
}
TEST(of_8, unsigned char, 8) TEST(of_16, unsigned short, 16) TEST(of_32, unsigned, 32) TEST(of_64, unsigned long, 64)
TEST(of_128, wide, 128) TEST(of_11, unsigned _BitInt(11), 11) TEST(of_70, unsigned _BitInt(70), 70)

static_assert(__builtin_stdc_bit_ceil(100u) == 128 && __builtin_clzg((wide)1) == 127 && __builtin_ctzg(0u, 5) == 5);
static_assert(__STDC_ENDIAN_NATIVE__ == __STDC_ENDIAN_LITTLE__);

int main(void) {
    wide state = 1;
    for (int i = 0; i < 600; i++) {
        state = state * 0xda942042e4dd58b5 + 1;
        wide x = i < 4 ? i : i % 3 ? state >> i % 128 << i % 7 : (wide)1 << i % 128;
        for (int j = 0; j < 2; j++, x = ~x)
            of_8(x, i), of_16(x, i), of_32(x, i), of_64(x, i), of_128(x, i), of_11(x, i), of_70(x, i);
    }
    unsigned once = 4;
    CHECK(stdc_bit_floor(++once) == 4 && once == 5 && HAS_TYPE(stdc_bit_ceil((unsigned short)3), unsigned short));
    CHECK(stdc_leading_zeros_uc(1) == 7 && stdc_bit_width_ull(256) == 9 && HAS_TYPE(stdc_has_single_bit_ui(2), bool));
}
