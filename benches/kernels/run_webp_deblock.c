#include "src/dsp/dsp.h"

#include "driver.h"

VP8CPUInfo VP8GetCPUInfo;

static void run(int scale) {
    static uint8_t picture[128 * 128], copy[128 * 128];
    fill_picture(picture, 128, 128);
    VP8DspInit();
    for (int i = 0; i < 15 * scale; i++) {
        memcpy(copy, picture, sizeof copy);
        for (int block = 0; block < 49; block++) {
            uint8_t *at = copy + (1 + block / 7) * 16 * 128 + (1 + block % 7) * 16;
            VP8HFilter16(at, 128, 40, 12, 2);
            VP8HFilter16i(at, 128, 36, 12, 2);
            VP8VFilter16(at, 128, 40, 12, 2);
            VP8VFilter16i(at, 128, 36, 12, 2);
            mix(at[i % 16]);
        }
    }
}
