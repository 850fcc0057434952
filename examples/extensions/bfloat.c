/* A dot product in bfloat16, beside the same in plain C.
   tdcc run --profile --isa bfloat.td bfloat.c */
#include <stdio.h>

union number {
    float value;
    unsigned bits;
};

static float widen(unsigned half) { return (union number){.bits = half << 16}.value; }

static unsigned plain_round(float x) {
    unsigned bits = (union number){x}.bits, high = bits >> 16, rest = bits & 0xFFFF;
    return high + (rest > 0x8000 || (rest == 0x8000 && high % 2));
}

int main(void) {
    float ours = 0, plain = 0;
    unsigned noise = 1;
    int is_right = 1;
    for (int i = 0; i < 200; i++) {
        unsigned half[4];
        for (int k = 0; k < 4; k++) {
            float x = (float)((int)(noise = noise * 1103515245 + 12345) >> 14) / 1024;
            half[k] = __builtin_x86_bf16_round(x);
            is_right &= half[k] == plain_round(x);
        }
        ours = __builtin_x86_bf16_dot(ours, half[0] | half[1] << 16, half[2] | half[3] << 16);
        /* A product of two 8-bit fractions is exact in a float. */
        plain += widen(half[0]) * widen(half[2]);
        plain += widen(half[1]) * widen(half[3]);
    }
    is_right &= ours == plain;
    puts(is_right ? "ok" : "wrong");
    return !is_right;
}
