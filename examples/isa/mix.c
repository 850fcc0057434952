/* Ordinary C, in which AutoSelect finds all three instructions.
   tdcc run --profile --isa mix.td mix.c */
#include <stdio.h>

#define ROTATE(x, count) ((x) << (count) | (x) >> (32 - (count)))

int main(void) {
    unsigned a = 0x6a09e667, b = 0xbb67ae85, c = 0x3c6ef372, d = 0xa54ff53a;
    for (int round = 0; round < 1000; round++) {
        a += (b & c) ^ (~b & d);
        d = ROTATE(d ^ a, 16);
        c += (a & b) ^ (a & d) ^ (b & d);
        b = ROTATE(b ^ c, 7);
    }
    printf("%08x %08x %08x %08x\n", a, b, c, d);
}
