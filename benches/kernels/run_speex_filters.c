#include "filters.h"

#include "driver.h"

static void run(int scale) {
    static int16_t sound[1600], filtered[1600], zeros[10], poles[10];
    static spx_mem_t memory[2][10];
    fill_sound(sound, 1600);
    for (int i = 0; i < 10; i++) zeros[i] = next() % 2048, poles[i] = next() % 512;
    for (int i = 0; i < 40 * scale; i++) {
        filter_mem16(sound, zeros, poles, filtered, 1600, 10, memory[0], NULL);
        fir_mem16(filtered, zeros, filtered, 1600, 10, memory[1], NULL);
        mix(compute_rms16(filtered, 1600));
    }
}
