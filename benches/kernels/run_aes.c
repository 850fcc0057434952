#include "aes.h"

#include "driver.h"

static void run(int scale) {
    static uint8_t data[4096];
    struct aes128_ctx context;
    fill_bytes(data, sizeof data);
    aes128_set_encrypt_key(&context, data);
    for (int i = 0; i < 100 * scale; i++) aes128_encrypt(&context, sizeof data, data, data);
    mix_bytes(data, 64);
}
