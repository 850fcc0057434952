/* A FIR filter on an accumulator, beside the same in plain C.
   tdcc run --profile --isa dsp.td dsp.c */
#include <stdio.h>
#include <string.h>

enum { TAPS = 16, COUNT = 64 };

static void filter(short *out, const short *in, const short *taps) {
    for (int i = 0; i < COUNT; i++) {
        const short *x = in + i, *y = taps;
        while (y < taps + TAPS)
            x = (const short *)__builtin_x86_mac_step((long long)x, (long long)y, &y);
        __builtin_x86_mac_store(&out[i], 15);
    }
}

static void plain_filter(short *out, const short *in, const short *taps) {
    for (int i = 0; i < COUNT; i++) {
        long long sum = 0;
        for (int k = 0; k < TAPS; k++)
            sum += in[i + k] * taps[k];
        sum >>= 15;
        out[i] = sum < -32768 ? -32768 : sum > 32767 ? 32767 : sum;
    }
}

int main(void) {
    short in[COUNT + TAPS], taps[TAPS], ours[COUNT], plain[COUNT];
    unsigned noise = 1;
    for (int i = 0; i < COUNT + TAPS; i++) {
        noise = noise * 1103515245 + 12345;
        in[i] = noise >> 16, taps[i % TAPS] = (short)(noise >> 8) / 2;
    }
    filter(ours, in, taps), plain_filter(plain, in, taps);
    int is_right = !memcmp(ours, plain, sizeof ours);
    puts(is_right ? "ok" : "wrong");
    return !is_right;
}
