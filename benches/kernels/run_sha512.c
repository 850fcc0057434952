#include "mbedtls/sha512.h"

#include "driver.h"

static void run(int scale) {
    static uint8_t data[8192];
    fill_bytes(data, sizeof data);
    for (int i = 0; i < 70 * scale; i++) mbedtls_sha512_ret(data, sizeof data, data, 0);
    mix_bytes(data, 64);
}
