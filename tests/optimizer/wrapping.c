#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>

#define LOOP __attribute__((noinline)) static void

LOOP unsigned_sum(char *p, unsigned start, int n) {
    for (int i = 0; i < n; i++) p[start + i] += 1;
}

LOOP unsigned_counter(char *p, unsigned start, unsigned end) {
    for (unsigned i = start; i != end; i++) p[i] += 2;
}

LOOP signed_sum(char *middle, int start, int n) {
    for (int i = 0; i < n; i++) middle[start + i] += 4;
}

LOOP downwards(char *middle, int start, int n) {
    for (int i = 0; i < n; i++) middle[start - i] += 8;
}

LOOP strided(char *middle, int start, int stride, int n) {
    for (int i = 0; i < n; i++) middle[start + i * stride] += 16;
}

/* The counter steps past the largest number, and only the second test ends the loop. */
LOOP overshoots(char *middle, int start, int limit) {
    for (int i = start; i < limit && i != INT_MIN + 21; i += 4) middle[i] += 32;
}

int main(void) {
    char *p = mmap(0, 1L << 32, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (p == MAP_FAILED) return 1;
    char *middle = p + (1L << 31);
    for (volatile int k = 0; k < 100; k += 33) {
        unsigned_sum(p, -20 - k, 64);
        unsigned_counter(p, -20 - k, 40);
        signed_sum(middle, INT_MAX - 20 - k, 64);
        downwards(middle, INT_MIN + 20 + k, 64);
        strided(middle, INT_MAX - 20 - k, 3 + k % 2, 30);
        overshoots(middle, INT_MAX - 22 - k * 4, INT_MAX);
    }
    for (unsigned i = -200; i != 200; i++) printf("%d ", p[i]);
}
