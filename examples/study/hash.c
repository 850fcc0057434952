/* Plain C that knows nothing of tdcc: an add-rotate-xor hash of the first 100,000 numbers. */
#include <stdio.h>

static unsigned rotate(unsigned x, int n) { return x << n | x >> (32 - n); }

int main(void) {
  unsigned a = 1, b = 2, c = 3;
  for (unsigned i = 0; i < 100000; i++) {
    a ^= rotate(c + i, 7);
    b ^= rotate(a + c, 9);
    c ^= rotate(b + a, 13);
  }
  printf("%08x\n", a ^ b ^ c);
}
