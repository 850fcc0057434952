/* A matrix of bytes times a vector, beside the same in plain C.
   tdcc run --profile --isa dot.td dot.c */
#include <stdio.h>
#include <string.h>

typedef signed char bytes __attribute__((vector_size(16)));
typedef int sums __attribute__((vector_size(16)));
enum { SIZE = 64 };

static int dot(const signed char *a, const signed char *b) {
    sums total = {0};
    for (long i = 0; i < SIZE; i += 16) {
        bytes part;
        memcpy(&part, a + i, sizeof part);
        total = __builtin_x86_dot4(total, part, b + i);
    }
    return __builtin_x86_sum_lanes(total);
}

static int plain_dot(const signed char *a, const signed char *b) {
    int total = 0;
    for (int i = 0; i < SIZE; i++)
        total += a[i] * b[i];
    return total;
}

int main(void) {
    static signed char matrix[SIZE][SIZE];
    unsigned noise = 1;
    for (int i = 0; i < SIZE * SIZE; i++)
        matrix[i / SIZE][i % SIZE] = i < SIZE ? -128 : (signed char)((noise = noise * 1103515245 + 12345) >> 24);
    int is_right = 1;
    for (int row = 0; row < SIZE; row++)
        is_right &= dot(matrix[row], matrix[row / 2]) == plain_dot(matrix[row], matrix[row / 2]);
    puts(is_right ? "ok" : "wrong");
    return !is_right;
}
