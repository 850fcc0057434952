#include "SigProc_FIX.h"

#include "driver.h"

static void run(int scale) {
    static int16_t sound[960], fast[2880], slow[960];
    silk_resampler_state_struct up, down;
    fill_sound(sound, 960);
    silk_resampler_init(&up, 16000, 48000, 0);
    silk_resampler_init(&down, 48000, 16000, 1);
    for (int i = 0; i < 40 * scale; i++) {
        silk_resampler(&up, fast, sound, 960);
        silk_resampler(&down, slow, fast, 2880);
        mix(slow[i % 960]);
    }
}
