#include "md5.h"

#include "driver.h"

static void run(int scale) {
    static uint8_t data[4096];
    uint8_t digest[16];
    struct md5_ctx context;
    fill_bytes(data, sizeof data);
    md5_init(&context);
    for (int i = 0; i < 200 * scale; i++) md5_update(&context, sizeof data, data);
    md5_digest(&context, sizeof digest, digest);
    mix_bytes(digest, sizeof digest);
}
