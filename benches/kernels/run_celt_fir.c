#include "celt_lpc.h"
#include "pitch.h"

#include "driver.h"

static void run(int scale) {
    static opus_val16 sound[1200], filtered[1024], taps[24];
    static opus_val32 correlations[64];
    fill_sound(sound, 1200);
    for (int i = 0; i < 24; i++) taps[i] = (int)(next() % 512) - 256;
    for (int i = 0; i < 80 * scale; i++) {
        celt_fir_c(sound + 24 + i % 64, taps, filtered, 1024, 24, 0);
        mix(celt_pitch_xcorr_c(filtered, sound, correlations, 240, 63, 0));
    }
}
