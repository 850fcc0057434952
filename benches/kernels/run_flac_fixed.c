#include "private/fixed.h"

#include "driver.h"

static void run(int scale) {
    enum { COUNT = 2048 };
    static int16_t sound[COUNT];
    static int32_t samples[COUNT], residual[COUNT];
    float bits[FLAC__MAX_FIXED_ORDER + 1];
    fill_sound(sound, COUNT);
    for (int i = 0; i < COUNT; i++) samples[i] = sound[i];
    for (int i = 0; i < 150 * scale; i++) {
        mix(FLAC__fixed_compute_best_predictor(samples + 4, COUNT - 4, bits));
        FLAC__fixed_compute_residual(samples + 4, COUNT - 4, i % 5, residual);
        mix(residual[i % 1024]);
    }
}
