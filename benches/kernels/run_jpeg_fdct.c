#define JPEG_INTERNALS
#include "jinclude.h"
#include "jpeglib.h"
#include "jdct.h"

#include "driver.h"

static void run(int scale) {
    static uint8_t picture[64 * 64];
    static DCTELEM blocks[64 * 64], block[64];
    fill_picture(picture, 8, 8 * 64);
    for (int i = 0; i < 64 * 64; i++) blocks[i] = picture[i] - 128;
    for (int i = 0; i < 15000 * scale; i++) {
        memcpy(block, blocks + i % 64 * 64, sizeof block);
        jpeg_fdct_islow(block);
        mix(block[i & 63]);
    }
}
