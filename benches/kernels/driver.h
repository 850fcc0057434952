/* What the kernels' drivers share. Each is run as `KERNEL SEED SCALE`, and prints one checksum.
   The seed chooses the input. A scale of 1 takes about a millisecond. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t state, checksum;

static inline uint32_t next(void) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 32;
}

static inline void fill_bytes(void *to, size_t count) {
    for (size_t i = 0; i < count; i++) ((uint8_t *)to)[i] = next();
}

/* Two tones and some noise, within 13 bits. */
static inline void fill_sound(int16_t *to, size_t count) {
    int low = 2000, low_speed = 0, high = 900, high_speed = 0, pitch = 24 + next() % 16;
    for (size_t i = 0; i < count; i++) {
        low += low_speed -= low / pitch;
        high += high_speed -= high / 3;
        to[i] = low % 2600 + high % 1200 + (int)(next() % 128) - 64;
    }
}

/* Smooth slopes, with an edge now and then. */
static inline void fill_picture(uint8_t *to, int width, int height) {
    for (int i = 0; i < width * height; i++) {
        int near = i <= width ? 128 : (to[i - 1] + to[i - width] + 1) / 2;
        to[i] = next() % 97 == 0 ? next() : near + next() % 7 - 3;
    }
}

/* Words from a small random dictionary. */
static inline void fill_text(char *to, size_t count) {
    char words[256][8];
    fill_bytes(words, sizeof words);
    for (size_t i = 0; i < count;) {
        const char *word = words[next() & next() & 255];
        for (int k = 0; k < 2 + (word[0] & 3) + (word[1] & 3) && i < count; k++) to[i++] = 'a' + (word[k] & 15);
        if (i < count) to[i++] = ' ';
    }
}

static inline void mix(uint64_t value) { checksum = (checksum ^ value) * 1099511628211u + 1; }

static inline void mix_bytes(const void *from, size_t count) {
    for (size_t i = 0; i < count; i++) mix(((const uint8_t *)from)[i]);
}

static void run(int scale);

int main(int argc, char **argv) {
    state = argc > 1 ? atoi(argv[1]) : 1;
    run(argc > 2 ? atoi(argv[2]) : 1);
    printf("%016llx\n", (unsigned long long)checksum);
}
