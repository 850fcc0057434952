#include "mbedtls/chacha20.h"

#include "driver.h"

static void run(int scale) {
    static uint8_t data[4096], key[44];
    fill_bytes(key, sizeof key);
    for (int i = 0; i < 150 * scale; i++) mbedtls_chacha20_crypt(key, key + 32, i, sizeof data, data, data);
    mix_bytes(data, 64);
}
