#include "zlib.h"

#include "driver.h"

static void run(int scale) {
    static uint8_t data[4096];
    uLong sum = 1;
    fill_bytes(data, sizeof data);
    for (int i = 0; i < 1000 * scale; i++) sum = crc32(sum, data, sizeof data);
    mix(sum);
}
