#include "sha3.h"

#include "driver.h"

static void run(int scale) {
    struct sha3_state lanes;
    fill_bytes(&lanes, sizeof lanes);
    for (int i = 0; i < 3000 * scale; i++) sha3_permute(&lanes);
    mix_bytes(&lanes, sizeof lanes);
}
