#include "ltp.h"

#include "driver.h"

static void run(int scale) {
    static int16_t sound[1600];
    int pitch[4];
    int16_t gain[4];
    fill_sound(sound, 1600);
    for (int i = 0; i < 200 * scale; i++) {
        open_loop_nbest_pitch(sound + 160 + i % 1024, 17, 144, 160, pitch, gain, 4, NULL);
        mix(pitch[0] + gain[1]);
    }
}
