#include "lz4.h"

#include "driver.h"

static void run(int scale) {
    static char text[32768], packed[40000], unpacked[32768];
    fill_text(text, sizeof text);
    for (int i = 0; i < 15 * scale; i++) {
        int size = LZ4_compress_default(text + i % 64, packed, sizeof text - 64, sizeof packed);
        mix(size + LZ4_decompress_safe(packed, unpacked, size, sizeof unpacked));
    }
    mix_bytes(unpacked, 64);
}
