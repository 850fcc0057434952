/* Motion search: where did a block of one frame go in the next?
   tdcc run --profile --isa sad.td sad.c */
#include <stdio.h>
#include <string.h>

enum { SIZE = 48, BLOCK = 8 };

static unsigned char before[SIZE][SIZE], after[SIZE][SIZE];

static int four_pixels(const unsigned char *pixels) {
    int word;
    memcpy(&word, pixels, sizeof word);
    return word;
}

static int difference(int x, int y) {
    int total = 0;
    for (int row = 0; row < BLOCK; row++)
        for (int column = 0; column < BLOCK; column += 4)
            total = __builtin_x86_sad4(four_pixels(&before[20 + row][20 + column]),
                                       four_pixels(&after[y + row][x + column]), total);
    return total;
}

int main(void) {
    unsigned noise = 1;
    for (int y = 0; y < SIZE; y++) {
        for (int x = 0; x < SIZE; x++) {
            noise = noise * 1103515245 + 12345;
            before[y][x] = noise >> 25;
            after[(y + SIZE - 3) % SIZE][(x + 5) % SIZE] = before[y][x] + 2;
        }
    }
    int best = difference(0, 0), best_x = 0, best_y = 0;
    for (int y = 0; y <= SIZE - BLOCK; y++) {
        for (int x = 0; x <= SIZE - BLOCK; x++) {
            int total = difference(x, y);
            if (total < best)
                best = total, best_x = x, best_y = y;
        }
    }
    printf("moved by (%d, %d), with a difference of %d\n", best_x - 20, best_y - 20, best);
}
