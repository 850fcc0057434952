/* Small loops of the kinds that vectorisers are judged on. `loops NAME SCALE` runs one. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline)) void

enum { COUNT = 4096, SIDE = 64 };
int16_t words[3][COUNT + 64];
uint8_t bytes[3][COUNT];
int32_t ints[3][COUNT];
float floats[3][COUNT];
int result;

KERNEL fir(int16_t *out, const int16_t *in, const int16_t *taps, int count, int length) {
    for (int i = 0; i < count; i++) {
        int sum = 0;
        for (int j = 0; j < length; j++) sum += in[i + j] * taps[j];
        out[i] = sum >> 15;
    }
}

KERNEL fixed_fir(int16_t *restrict out, const int16_t *in, const int16_t *taps) {
    for (int i = 0; i < COUNT; i++) {
        int sum = 0;
        for (int j = 0; j < 32; j++) sum += in[i + j] * taps[j];
        out[i] = sum >> 15;
    }
}

KERNEL saxpy(float *y, const float *x, float a, int count) {
    for (int i = 0; i < count; i++) y[i] += a * x[i];
}

KERNEL product(int32_t *c, const int32_t *a, const int32_t *b, int side) {
    for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++) {
            int sum = 0;
            for (int k = 0; k < side; k++) sum += a[i * side + k] * b[k * side + j];
            c[i * side + j] = sum;
        }
}

KERNEL lighten(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t count) {
    for (size_t i = 0; i < count; i++) out[i] = a[i] > b[i] ? a[i] : b[i];
}

KERNEL difference(const uint8_t *a, const uint8_t *b) {
    for (int i = 0; i < COUNT; i++) result += abs(a[i] - b[i]);
}

KERNEL blend(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t weight, int count) {
    for (int i = 0; i < count; i++) out[i] = (a[i] * weight + b[i] * (255 - weight) + 128) >> 8;
}

KERNEL gain(int16_t *samples, int16_t factor, int count) {
    while (count--) {
        int scaled = *samples * factor >> 12;
        *samples++ = scaled < -32768 ? -32768 : scaled > 32767 ? 32767 : scaled;
    }
}

KERNEL largest(const int32_t *values, int count) {
    int most = values[0];
    for (int i = 1; i < count; i++)
        if (values[i] > most) most = values[i];
    result += most;
}

int main(int argc, char **argv) {
    volatile int count = COUNT, side = SIDE, length = 32;
    for (int k = 0; k < 3; k++)
        for (int i = 0; i < COUNT; i++) floats[k][i] = bytes[k][i] = words[k][i] = ints[k][i] = rand();
#define RUN(name, times, ...) \
    for (int i = argc == 3 && !strcmp(argv[1], #name) ? times * atoi(argv[2]) : 0; i > 0; i--) name(__VA_ARGS__)
    RUN(fir, 20, words[0], words[1], words[2], count, length);
    RUN(fixed_fir, 100, words[0], words[1], words[2]);
    RUN(saxpy, 500, floats[0], floats[1], 0.5f, count);
    RUN(product, 10, ints[0], ints[1], ints[2], side);
    RUN(lighten, 500, bytes[0], bytes[1], bytes[2], count);
    RUN(difference, 500, bytes[1], bytes[2]);
    RUN(blend, 300, bytes[0], bytes[1], bytes[2], length, count);
    RUN(gain, 300, words[0], count + length, count);
    RUN(largest, 500, ints[0], count);
    uint64_t sum = result;
    for (int i = 0; i < COUNT; i++) sum = sum * 31 + words[0][i] + bytes[0][i] + ints[0][i] + (int64_t)floats[0][i];
    printf("%llx\n", (unsigned long long)sum);
}
