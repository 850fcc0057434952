#include "private/lpc.h"

#include "driver.h"

const uint32_t FLAC__SUBFRAME_LPC_QLP_SHIFT_LEN = 5;

static void run(int scale) {
    enum { COUNT = 2048, HISTORY = 32 };
    static int16_t sound[COUNT];
    static int32_t samples[COUNT], residual[COUNT], weights[HISTORY];
    fill_sound(sound, COUNT);
    for (int i = 0; i < COUNT; i++) samples[i] = sound[i];
    for (int i = 0; i < HISTORY; i++) weights[i] = (int)(next() % 512) - 256;
    for (int i = 0; i < 70 * scale; i++) {
        int order = 4 + i % 3 * 4;
        FLAC__lpc_compute_residual_from_qlp_coefficients(samples + HISTORY, COUNT - HISTORY, weights, order, 9, residual);
        FLAC__lpc_restore_signal(residual, COUNT - HISTORY, weights, order, 9, samples + HISTORY);
        mix(residual[i % 1024] + samples[i % COUNT]);
    }
}
