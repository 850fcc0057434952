/* Runs the builtin USE, which takes `x`, `y` and `total`, as often as the argument says. */
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 1000 };

static unsigned first[SIZE], second[SIZE];

int main(int argc, char **argv) {
    unsigned total = 0;
    for (int i = 0; i < SIZE; i++) {
        first[i] = rand();
        second[i] = rand();
    }
    for (long rounds = atol(argv[1]) / SIZE; rounds > 0; rounds--) {
        for (int i = 0; i < SIZE; i++) {
            unsigned x = first[i], y = second[i];
            total = USE;
        }
    }
    printf("%u\n", total);
}
