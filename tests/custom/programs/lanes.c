/* Loops that the records of lanes.td fit, and some that they only nearly fit. */
int printf(const char *, ...);
typedef unsigned char u8;
typedef signed char s8;

#define LOOP(name, Out, A, B, statement)                                                  \
    __attribute__((noinline)) long name(void *out, void *left, void *right, int n, u8 k) { \
        Out *o = out; A *a = left; B *b = right;                                          \
        long sum = 0;                                                                     \
        for (int i = 0; i < n; i++) { statement; }                                        \
        return sum;                                                                       \
    }
#define MAX(x, y) ((x) > (y) ? (x) : (y))

LOOP(larger, u8, u8, u8, o[i] = MAX(a[i], b[i]))
LOOP(branches, u8, u8, u8, if (a[i] < b[i]) o[i] = b[i]; else o[i] = a[i])
LOOP(twice, u8, u8, u8, u8 t = MAX(a[i], b[i]); o[i] = MAX(t, 100))
LOOP(summed, u8, u8, u8, sum += MAX(a[i], b[i]))
LOOP(signed_larger, s8, s8, s8, o[i] = MAX(a[i], b[i]))
LOOP(signed_smaller, int, s8, s8, o[i] = a[i] < b[i] ? a[i] : b[i])
LOOP(product, u8, u8, s8, o[i] = a[i] * b[i] + k)
LOOP(high_product, u8, u8, u8, o[i] = a[i] * b[i] >> 8)
LOOP(scaled, u8, u8, u8, o[i] = a[i] * k >> 8)
LOOP(signed_high_product, u8, s8, s8, o[i] = a[i] * b[i] >> 8)
LOOP(ones, u8, u8, u8, o[i] = __builtin_popcount(a[i]))
LOOP(shift_xor, s8, s8, s8, o[i] = a[i] >> 3 ^ b[i])
LOOP(long_shift, s8, s8, s8, o[i] = a[i] >> 9 ^ b[i])
LOOP(threshold, u8, u8, u8, u8 x = a[i]; u8 y = b[i]; o[i] = x > k ? x : y)
LOOP(moving_threshold, u8, u8, u8, u8 x = a[i]; u8 y = b[i]; o[i] = x > b[i + 1] ? x : y)
LOOP(wide_product, short, s8, u8, o[i] = a[i] * b[i])
LOOP(pairs, u8, u8, u8, o[2 * i] = MAX(a[2 * i], b[2 * i]); o[2 * i + 1] = MAX(a[2 * i + 1], b[2 * i + 1]))
LOOP(mean, u8, u8, u8, o[i] = a[i] + b[i] + 1 >> 1)
LOOP(cube, float, float, float, o[i] = a[i] * a[i] * a[i] - b[i])

int main(void) {
    long (*loops[])(void *, void *, void *, int, u8) = {
        larger, branches, twice, summed, signed_larger, signed_smaller, product, high_product, scaled, signed_high_product,
        ones, shift_xor, long_shift, threshold, moving_threshold, wide_product, pairs, mean, cube,
    };
    static union { u8 bytes[2048]; float floats[512]; } memory;
    unsigned seed = 1;
    for (unsigned at = 0; at < sizeof loops / sizeof *loops; at++) {
        unsigned long hash = 0;
        for (int n = 0; n < 100; n++) {
            for (int i = 0; i < 2048; i++) memory.bytes[i] = (seed = seed * 1103515245 + 12345) >> 20;
            for (int i = 0; i < 512 && loops[at] == cube; i++) memory.floats[i] = (s8)memory.bytes[4 * i] / 300.0f;
            /* In every third run, the output overlaps an input. */
            u8 *out = memory.bytes + (n % 3 ? 1024 : 512 + n % 5 * 4);
            hash += loops[at](out, memory.bytes, memory.bytes + 512, n, n * 7);
            for (int i = 0; i < 2048; i++) hash = hash * 31 + memory.bytes[i];
        }
        printf("%lx\n", hash);
    }
}
