// More live values than the machine has registers, so the allocator must spill some.
//   tdcc -O2 -S -o - examples/pressure.c      shows the spills
//   tdcc orders -O2 examples/pressure.c       counts them under each order
#include <stdio.h>

// All twenty values are live around the loop.
__attribute__((noinline)) unsigned stir(unsigned seed, int rounds) {
  unsigned a = seed, b = 1, c = 2, d = 3, e = 4, f = 5, g = 6, h = 7, i = 8, j = 9;
  unsigned k = 10, l = 11, m = 12, n = 13, o = 14, p = 15, q = 16, r = 17, s = 18, t = 19;
  while (rounds-- > 0) {
    a += t, b ^= a, c += b, d ^= c, e += d, f ^= e, g += f, h ^= g, i += h, j ^= i;
    k += j, l ^= k, m += l, n ^= m, o += n, p ^= o, q += p, r ^= q, s += r, t ^= s >> 3;
  }
  return a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t;
}

int main(void) {
  printf("%u\n", stir(2027, 1000000));
}
