/* AES-128 with one instruction for a round, beside the same in plain C.
   tdcc run --profile --isa aes.td aes.c */
#include <stdio.h>
#include <string.h>

typedef unsigned char byte;
typedef byte block __attribute__((vector_size(16)));

static byte times(byte a, byte b) {
    byte product = 0;
    for (; b; b >>= 1, a = a << 1 ^ (a >> 7) * 0x1B)
        product ^= (b & 1) * a;
    return product;
}

static byte substitute(byte x) {
    unsigned inverse = 1;
    for (int i = 0; i < 7; i++)
        x = times(x, x), inverse = times(inverse, x);
    inverse ^= inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
    return inverse ^ inverse >> 8 ^ 0x63;
}

static block plain_round(block state, block key, int is_last) {
    byte s[4][4];
    for (int i = 0; i < 16; i++)
        s[i / 4][i % 4] = substitute(state[i * 5 % 16]);
    for (int i = 0; i < 16; i++) {
        byte *c = s[i / 4], own = c[i % 4];
        key[i] ^= is_last ? own : times(own, 2) ^ times(c[(i + 1) % 4], 3) ^ c[(i + 2) % 4] ^ c[(i + 3) % 4];
    }
    return key;
}

static block next_key(block key, byte constant) {
    unsigned w[4];
    memcpy(w, &key, sizeof w);
    w[0] ^= __builtin_x86_sub_word(w[3] >> 8 | w[3] << 24) ^ constant;
    w[1] ^= w[0], w[2] ^= w[1], w[3] ^= w[2];
    memcpy(&key, w, sizeof w);
    return key;
}

int main(void) {
    block key, ours;
    for (int i = 0; i < 16; i++)
        key[i] = i, ours[i] = i * 0x11 ^ i;
    block plain = ours;
    byte constant = 1;
    for (int round = 1; round <= 10; round++, constant = times(constant, 2)) {
        key = next_key(key, constant);
        ours = round < 10 ? __builtin_x86_aes_round(ours, key) : __builtin_x86_aes_last(ours, key);
        plain = plain_round(plain, key, round == 10);
    }
    /* The example of FIPS 197, appendix C.1. */
    const char *known = "\x69\xc4\xe0\xd8\x6a\x7b\x04\x30\xd8\xcd\xb7\x80\x70\xb4\xc5\x5a";
    int is_right = !memcmp(&ours, &plain, 16) && !memcmp(&ours, known, 16);
    puts(is_right ? "ok" : "wrong");
    return !is_right;
}
