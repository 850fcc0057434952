#include "sha2.h"

#include "driver.h"

static void run(int scale) {
    static uint8_t data[4096];
    uint8_t digest[32];
    struct sha256_ctx context;
    fill_bytes(data, sizeof data);
    sha256_init(&context);
    for (int i = 0; i < 100 * scale; i++) sha256_update(&context, sizeof data, data);
    sha256_digest(&context, sizeof digest, digest);
    mix_bytes(digest, sizeof digest);
}
