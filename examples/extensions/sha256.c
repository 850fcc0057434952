/* SHA-256 with six instructions, beside the same in plain C.
   tdcc run --profile --isa sha256.td sha256.c */
#include <stdio.h>
#include <string.h>

static const unsigned K[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
static const unsigned START[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

static unsigned right(unsigned x, int n) { return x >> n | x << (32 - n); }
static unsigned plain_sum0(unsigned x) { return right(x, 2) ^ right(x, 13) ^ right(x, 22); }
static unsigned plain_sum1(unsigned x) { return right(x, 6) ^ right(x, 11) ^ right(x, 25); }
static unsigned plain_sig0(unsigned x) { return right(x, 7) ^ right(x, 18) ^ x >> 3; }
static unsigned plain_sig1(unsigned x) { return right(x, 17) ^ right(x, 19) ^ x >> 10; }
static unsigned plain_ch(unsigned x, unsigned y, unsigned z) { return (x & y) ^ (~x & z); }
static unsigned plain_maj(unsigned x, unsigned y, unsigned z) { return (x & y) ^ (x & z) ^ (y & z); }

#define COMPRESS(name, with)                                                                  \
    static void name(unsigned hash[8], const unsigned block[16]) {                            \
        unsigned w[64], a = hash[0], b = hash[1], c = hash[2], d = hash[3];                   \
        unsigned e = hash[4], f = hash[5], g = hash[6], h = hash[7];                          \
        memcpy(w, block, 64);                                                                 \
        for (int i = 16; i < 64; i++)                                                         \
            w[i] = w[i - 16] + with##sig0(w[i - 15]) + w[i - 7] + with##sig1(w[i - 2]);       \
        for (int i = 0; i < 64; i++) {                                                        \
            unsigned t1 = h + with##sum1(e) + with##ch(e, f, g) + K[i] + w[i];                \
            unsigned t2 = (unsigned)with##sum0(a) + with##maj(a, b, c);                       \
            h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;                \
        }                                                                                     \
        hash[0] += a, hash[1] += b, hash[2] += c, hash[3] += d;                               \
        hash[4] += e, hash[5] += f, hash[6] += g, hash[7] += h;                               \
    }
COMPRESS(compress, __builtin_x86_sha_)
COMPRESS(plain_compress, plain_)

int main(void) {
    unsigned block[16] = {0x61626380, [15] = 24}, ours[8], plain[8]; /* "abc", padded */
    memcpy(ours, START, sizeof ours), memcpy(plain, START, sizeof plain);
    compress(ours, block), plain_compress(plain, block);
    int is_right = ours[0] == 0xba7816bf && ours[7] == 0xf20015ad;
    for (int i = 0; i < 20; i++) {
        block[i % 16] = plain[i % 8];
        compress(ours, block), plain_compress(plain, block);
    }
    is_right &= memcmp(ours, plain, sizeof ours) == 0;
    puts(is_right ? "ok" : "wrong");
    return !is_right;
}
