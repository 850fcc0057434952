/* a × b + a on 512-bit numbers, beside the same in plain C.
   tdcc run --profile --isa bignum.td bignum.c */
#include <stdio.h>
#include <string.h>

typedef unsigned long long limb;
enum { LIMBS = 8 };

static void multiply_add(limb *r, const limb *a, const limb *b) {
    for (int i = 0; i < LIMBS; i++) {
        limb carry = 0;
        for (int j = 0; j < LIMBS; j++)
            r[i + j] = __builtin_x86_mul_add2(a[i], b[j], r[i + j], carry, &carry);
        r[i + LIMBS] = carry;
    }
    limb carry = 0, first, second;
    for (int i = 0; i < 2 * LIMBS; i++) {
        limb sum = __builtin_x86_add_carry(r[i], i < LIMBS ? a[i] : 0, &first);
        r[i] = __builtin_x86_add_carry(sum, carry, &second);
        carry = first | second;
    }
}

static void plain_multiply_add(limb *r, const limb *a, const limb *b) {
    memcpy(r, a, LIMBS * sizeof *a);
    for (int i = 0; i < LIMBS; i++) {
        unsigned __int128 sum = 0;
        for (int j = 0; j < LIMBS; j++, sum >>= 64)
            r[i + j] = sum += (unsigned __int128)a[i] * b[j] + r[i + j];
        r[i + LIMBS] = sum;
    }
}

int main(void) {
    limb a[LIMBS], b[LIMBS], noise = 1;
    int is_right = 1;
    for (int round = 0; round < 20; round++) {
        limb ours[2 * LIMBS] = {0}, plain[2 * LIMBS] = {0};
        for (int i = 0; i < LIMBS; i++) {
            noise = noise * 6364136223846793005ull + 1442695040888963407ull;
            a[i] = round ? noise : ~0ull, b[i] = noise >> 62 ? ~0ull : noise * noise;
        }
        multiply_add(ours, a, b), plain_multiply_add(plain, a, b);
        is_right &= !memcmp(ours, plain, sizeof ours);
    }
    puts(is_right ? "ok" : "wrong");
    return !is_right;
}
