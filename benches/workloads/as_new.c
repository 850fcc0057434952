/* as_new KERNEL ROUNDS: kernels for the instructions of as_new.td. With -DREAL they use the processor's own. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef REAL
#define ones(a) ({ uint64_t d_; __asm__("popcnt %1, %0" : "=r"(d_) : "r"((uint64_t)(a))); d_; })
#define zeros(a) ({ uint64_t d_; __asm__("lzcnt %1, %0" : "=r"(d_) : "r"((uint64_t)(a))); d_; })
#define and_not(a, b) ({ uint64_t d_; __asm__("andn %2, %1, %0" : "=r"(d_) : "r"(a), "r"(b)); d_; })
#define crc_byte(crc, byte) ({ uint32_t d_ = crc; __asm__("crc32b %b1, %0" : "+r"(d_) : "r"((uint32_t)(byte))); d_; })
#else
#define ones(a) ((uint64_t)__builtin_x86_ones(a))
#define zeros(a) ((uint64_t)__builtin_x86_zeros(a))
#define and_not(a, b) ((uint64_t)__builtin_x86_and_not(a, b))
#define crc_byte(crc, byte) ((uint32_t)__builtin_x86_crc_byte(crc, byte))
#endif

enum { N = 1024 };
static uint64_t a[N], b[N];

static uint64_t rotate(uint64_t x, int n) { return x << n | x >> (64 - n); }

static uint64_t hamming(uint64_t sum) {
    for (int i = 0; i < N; i++) sum += ones(a[i] ^ b[i]);
    return sum;
}

static uint64_t tanimoto(uint64_t both) {
    uint64_t either = 1;
    for (int i = 0; i < N; i++) both += ones(a[i] & b[i]), either += ones(a[i] | b[i]);
    return (both << 16) / either;
}

/* A walk down a trie whose nodes are bitmaps. */
static uint64_t trie(uint64_t at) {
    for (int i = 0; i < N; i++) at = (at * 5 + ones(a[at % N] << (i & 63))) % N;
    return at;
}

static uint64_t parity_code(uint64_t sum) {
    for (int i = 0; i < N; i++)
        sum += (ones(a[i] & 0xAB55555556AAAD5B) & 1) | (ones(a[i] & 0xCD9999999B33366D) & 1) << 1 | (ones(a[i]) & 1) << 2;
    return sum;
}

static uint64_t code_lengths(uint64_t sum) {
    for (int i = 0; i < N; i++) sum += 2 * (64 - zeros(b[i])) + 1;
    return sum;
}

static uint64_t normalise(uint64_t sum) {
    for (int i = 0; i < N; i++) {
        uint64_t shift = zeros(b[i]) & 63;
        sum ^= (1086 - shift) << 52 | (b[i] << shift << 1) >> 12;
    }
    return sum;
}

/* Each code's length depends on the one before. */
static uint64_t unary_codes(uint64_t bits) {
    for (int i = 0; i < N; i++) bits = bits << ((zeros(bits) + 1) & 63) ^ a[i];
    return bits;
}

static uint64_t set_difference(uint64_t sum) {
    for (int i = 0; i < N; i++) sum = rotate(sum, 1) ^ and_not(a[i], b[i]);
    return sum;
}

static uint64_t keccak_chi(uint64_t seed) {
    for (uint64_t *row = a; row + 5 <= a + N; row += 5) {
        uint64_t v = row[0], w = row[1], x = row[2], y = row[3], z = row[4];
        row[0] = v ^ and_not(w, x), row[1] = w ^ and_not(x, y), row[2] = x ^ and_not(y, z);
        row[3] = y ^ and_not(z, v), row[4] = z ^ and_not(v, w);
    }
    return seed + a[seed % N];
}

static uint64_t sha_rounds(uint64_t e) {
    uint64_t f = b[0], g = b[1], h = b[2];
    for (int i = 0; i < N; i++) {
        uint64_t t = h + a[i] + ((e & f) ^ and_not(e, g)) + (rotate(e, 50) ^ rotate(e, 46) ^ rotate(e, 23));
        h = g, g = f, f = e, e = t;
    }
    return e;
}

static uint64_t crc_stream(uint64_t seed) {
    uint32_t crc = seed;
    for (int i = 0; i < N; i++) crc = crc_byte(crc, ((uint8_t *)a)[i]);
    return crc;
}

static uint64_t crc_three(uint64_t seed) {
    const uint8_t *bytes = (uint8_t *)a;
    uint32_t x = seed, y = 0, z = 0;
    for (long i = 0; i < N; i++)
        x = crc_byte(x, bytes[i]), y = crc_byte(y, bytes[i + N]), z = crc_byte(z, bytes[i + 2 * N]);
    return x ^ y ^ z;
}

static uint64_t crc_hashes(uint64_t sum) {
    for (int i = 0; i < N; i++) {
        uint32_t key = a[i];
        sum += b[crc_byte(crc_byte(crc_byte(key >> 24, key), key >> 8), key >> 16) % N];
    }
    return sum;
}

#define KERNEL(name) {#name, name}
static const struct { const char *name; uint64_t (*run)(uint64_t); } kernels[] = {
    KERNEL(hamming), KERNEL(tanimoto), KERNEL(trie), KERNEL(parity_code), KERNEL(code_lengths),
    KERNEL(normalise), KERNEL(unary_codes), KERNEL(set_difference), KERNEL(keccak_chi),
    KERNEL(sha_rounds), KERNEL(crc_stream), KERNEL(crc_three), KERNEL(crc_hashes),
};

int main(int count, char **words) {
    uint64_t state = 1;
    for (int i = 0; i < N; i++) {
        a[i] = state = state * 6364136223846793005 + 1442695040888963407;
        b[i] = state >> (state >> 59);
    }
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
        if (count < 3) puts(kernels[k].name);
        else if (!strcmp(words[1], kernels[k].name))
            for (int round = atoi(words[2]); round > 0; round--) state = kernels[k].run(state);
    if (count == 3) printf("%llx\n", (unsigned long long)state);
    return 0;
}
