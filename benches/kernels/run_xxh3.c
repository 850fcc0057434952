#include "xxhash.h"

#include "driver.h"

static void run(int scale) {
    static uint8_t data[8192];
    fill_bytes(data, sizeof data);
    for (int i = 0; i < 1500 * scale; i++) mix(XXH3_64bits(data, sizeof data - i % 64));
}
