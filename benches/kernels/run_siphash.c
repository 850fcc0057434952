#include "crypto_shorthash_siphash24.h"

#include "driver.h"

static void run(int scale) {
    uint8_t data[512], key[16];
    fill_bytes(data, sizeof data);
    fill_bytes(key, sizeof key);
    for (int i = 0; i < 10000 * scale; i++) crypto_shorthash_siphash24(key, data, i % sizeof data, key);
    mix_bytes(key, sizeof key);
}
