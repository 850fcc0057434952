#include "gsm.h"

#include "driver.h"

static void run(int scale) {
    static gsm_signal sound[40][160], decoded[160];
    gsm encoder = gsm_create(), decoder = gsm_create();
    gsm_frame frame;
    fill_sound(sound[0], 40 * 160);
    for (int i = 0; i < 80 * scale; i++) {
        gsm_encode(encoder, sound[i % 40], frame);
        gsm_decode(decoder, frame, decoded);
        mix(decoded[i % 160]);
    }
}
