#include "blake2.h"

#include "driver.h"

static void run(int scale) {
    static blake2b_state hash;
    uint8_t block[128];
    fill_bytes(block, sizeof block);
    for (int i = 0; i < 8000 * scale; i++) blake2b_compress_ref(&hash, block);
    mix_bytes(hash.h, sizeof hash.h);
}
