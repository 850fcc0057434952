#include "kiss_fft.h"

#include "driver.h"

static void run(int scale) {
    enum { COUNT = 960 };
    static kiss_fft_cpx sound[COUNT], spectrum[COUNT];
    kiss_fft_cfg plan = kiss_fft_alloc(COUNT, 0, NULL, NULL);
    fill_sound(&sound[0].r, 2 * COUNT);
    for (int i = 0; i < 80 * scale; i++) {
        kiss_fft(plan, sound, spectrum);
        mix(spectrum[i % COUNT].r);
    }
}
