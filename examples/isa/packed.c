/* Brightens pixels and mixes sound, without wrapping round.
   tdcc run --isa packed.td packed.c */
#include <stdio.h>

int main(int argc, char **argv) {
    int step = 0x20202020 * argc;
    printf("brighter %08x\n", __builtin_x86_addu_4x8(0x10e0f080, step));
    printf("darker   %08x\n", __builtin_x86_subu_4x8(0x10e0f080, step));

    long long voice = 0x700090000100ff00 * argc;
    printf("louder   %016llx\n", __builtin_x86_adds_4x16(voice, voice));
}
