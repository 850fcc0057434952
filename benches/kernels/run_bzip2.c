#include "bzlib.h"

#include "driver.h"

static void run(int scale) {
    static char text[16384], packed[20000], unpacked[16384];
    fill_text(text, sizeof text);
    for (int i = 0; i < scale; i++) {
        unsigned size = sizeof packed, length = sizeof unpacked;
        BZ2_bzBuffToBuffCompress(packed, &size, text + i % 64, sizeof text - 64, 1, 0, 0);
        BZ2_bzBuffToBuffDecompress(unpacked, &length, packed, size, 0, 0);
        mix(size + length);
    }
    mix_bytes(unpacked, 64);
}
