/* The standard check value of CRC-32 is cbf43926.
   tdcc run --isa crc.td crc.c */
#include <stdio.h>

int main(void) {
    unsigned crc = ~0u;
    for (const char *text = "123456789"; *text; text++)
        crc = __builtin_x86_crc_byte(crc, *text);
    printf("%08x\n", ~crc);
}
