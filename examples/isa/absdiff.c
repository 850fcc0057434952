/* tdcc run --profile --isa absdiff.td absdiff.c */
#include <stdio.h>

/* No builtin here: AutoSelect finds the instruction. */
unsigned roughness(const unsigned *heights, int count) {
    unsigned sum = 0;
    for (int i = 1; i < count; i++) {
        unsigned a = heights[i - 1], b = heights[i];
        sum += (a > b ? a : b) - (a < b ? a : b);
    }
    return sum;
}

int main(int argc, char **argv) {
    unsigned heights[100];
    for (int i = 0; i < 100; i++)
        heights[i] = i * i % 37;
    printf("%d %u\n", __builtin_x86_absdiff(argc, 10), roughness(heights, 100));
}
