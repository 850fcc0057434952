/* Takes a RISC-V instruction word apart, beside the same with C's bit-fields.
   tdcc run --profile --isa field.td field.c */
#include <stdio.h>

union word {
    unsigned long long bits;
    struct {
        unsigned opcode : 7, rd : 5, funct3 : 3, rs1 : 5;
        int offset : 12;
    } parts;
};

int main(void) {
    unsigned long long noise = 1;
    int is_right = 1;
    for (int i = 0; i < 100; i++) {
        union word word = {noise = noise * 6364136223846793005ull + 1442695040888963407ull};
        is_right &= __builtin_x86_get_field(noise, 7, 5) == word.parts.rd;
        is_right &= __builtin_x86_get_field(noise, 40, 8) == (unsigned char)(noise >> 40);
        is_right &= __builtin_x86_signed_field(noise, 20, 12) == word.parts.offset;
        word.parts.rs1 = i;
        is_right &= (unsigned long long)__builtin_x86_set_field(noise, i, 15, 5) == word.bits;
    }
    puts(is_right ? "ok" : "wrong");
    return !is_right;
}
