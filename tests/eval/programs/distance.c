#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) unsigned distance(const unsigned *a, const unsigned *b, int n) {
    unsigned sum = 0;
    for (int i = 0; i < n; i++) {
        unsigned high = a[i] > b[i] ? a[i] : b[i], low = a[i] < b[i] ? a[i] : b[i];
        sum = sum * 3 + (high - low);
    }
    return sum;
}

__attribute__((noinline)) unsigned scramble(unsigned x, int n) {
    while (n--) x = (x << 7 | x >> 25) ^ (x >> 3) ^ n;
    return x;
}

int main(int count, char **words) {
    static unsigned a[100], b[100];
    int n = count > 1 ? atoi(words[1]) : 100;
    for (int i = 0; i < 100; i++) a[i] = i * 0x9E3779B9u + count, b[i] = i * 0x85EBCA6Bu;
    printf("%u %u\n", distance(a, b, n), scramble(a[0], 3 * n));
    return 0;
}
