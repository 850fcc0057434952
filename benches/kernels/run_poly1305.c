#include "mbedtls/poly1305.h"

#include "driver.h"

static void run(int scale) {
    static uint8_t data[4096], key[32];
    fill_bytes(data, sizeof data);
    fill_bytes(key, sizeof key);
    for (int i = 0; i < 400 * scale; i++) mbedtls_poly1305_mac(key, data, sizeof data, data);
    mix_bytes(data, 16);
}
