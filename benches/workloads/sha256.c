/* Compresses as many blocks as the argument says, with the instructions of sha256.td. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned constants[64], hash[8], block[16];

__attribute__((noinline)) static void compress(void) {
    unsigned w[64], a = hash[0], b = hash[1], c = hash[2], d = hash[3];
    unsigned e = hash[4], f = hash[5], g = hash[6], h = hash[7];
    for (int i = 0; i < 16; i++)
        w[i] = block[i];
    for (int i = 16; i < 64; i++)
        w[i] = w[i - 16] + __builtin_x86_sigma0(w[i - 15]) + w[i - 7] + __builtin_x86_sigma1(w[i - 2]);
    for (int i = 0; i < 64; i++) {
        unsigned first = h + __builtin_x86_sum1(e) + __builtin_x86_choose(e, f, g) + constants[i] + w[i];
        unsigned second = (unsigned)__builtin_x86_sum0(a) + __builtin_x86_majority(a, b, c);
        h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
    }
    hash[0] += a, hash[1] += b, hash[2] += c, hash[3] += d;
    hash[4] += e, hash[5] += f, hash[6] += g, hash[7] += h;
}

static unsigned fraction(double x) { return (x - floor(x)) * 4294967296.0; }

int main(int argc, char **argv) {
    for (int number = 2, count = 0; count < 64; number++) {
        int divisor = 2;
        while (number % divisor)
            divisor++;
        if (divisor == number && count < 8)
            hash[count] = fraction(sqrt(number));
        if (divisor == number)
            constants[count++] = fraction(cbrt(number));
    }
    /* The padding of an empty message, so one block gives e3b0c442. */
    block[0] = 0x80000000;
    for (long blocks = atol(argv[1]); blocks > 0; blocks--)
        compress();
    printf("%08x\n", hash[0]);
}
