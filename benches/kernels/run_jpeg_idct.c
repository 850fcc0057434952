#define JPEG_INTERNALS
#include "jinclude.h"
#include "jpeglib.h"
#include "jdct.h"

#include "driver.h"

static void run(int scale) {
    static JCOEF blocks[64][64];
    static ISLOW_MULT_TYPE steps[64];
    static JSAMPLE limits[2048], pixels[8][8];
    JSAMPROW rows[8];
    struct jpeg_decompress_struct decoder = {.sample_range_limit = limits};
    jpeg_component_info component = {.dct_table = steps};
    for (int i = 0; i < 2048; i++) limits[i] = i < 256 ? i : i < 640 ? 255 : 0;
    for (int i = 0; i < 8; i++) rows[i] = pixels[i];
    for (int i = 0; i < 64 * 64; i++) blocks[i / 64][i % 64] = ((int)(next() % 64) - 32) / (1 + i % 64);
    for (int i = 0; i < 64; i++) steps[i] = 2 + i / 4;
    for (int i = 0; i < 15000 * scale; i++) {
        jpeg_idct_islow(&decoder, &component, blocks[i & 63], rows, 0);
        mix(pixels[i & 7][i >> 3 & 7]);
    }
}
