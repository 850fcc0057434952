#include "src/dsp/dsp.h"

#include "driver.h"

VP8CPUInfo VP8GetCPUInfo;

static void run(int scale) {
    static uint8_t picture[BPS * 128], restored[BPS * 16];
    static const uint16_t weights[16] = {38, 32, 20, 9, 32, 28, 17, 7, 20, 17, 10, 4, 9, 7, 4, 2};
    int16_t coefficients[32] = {0};
    fill_picture(picture, BPS, 128);
    VP8EncDspInit();
    for (int i = 0; i < 1500 * scale; i++) {
        const uint8_t *source = picture + i % 96 * BPS, *guess = source + BPS + 1;
        mix(VP8SSE16x16(source, guess) + VP8TDisto16x16(source, guess, weights));
        for (int block = 0; block < 16; block++) {
            int at = block / 4 * 4 * BPS + block % 4 * 4;
            VP8FTransform(source + at, guess + at, coefficients);
            VP8ITransform(guess + at, coefficients, restored + at, 0);
        }
        mix(VP8SSE16x16(source, restored));
    }
}
