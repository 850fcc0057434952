#include "mbedtls/des.h"

#include "driver.h"

static void run(int scale) {
    uint8_t block[32];
    mbedtls_des3_context context;
    fill_bytes(block, sizeof block);
    if (mbedtls_des3_set3key_enc(&context, block + 8)) return;
    for (int i = 0; i < 5000 * scale; i++) mix(mbedtls_des3_crypt_ecb(&context, block, block));
    mix_bytes(block, 8);
}
