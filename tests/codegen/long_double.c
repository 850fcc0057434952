// Variables of type long double around loops, calls, unions and each other.
#include <fenv.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
typedef long double real;

APART real half(real x) { return x / 2; }
APART void note(int *count) { ++*count; }
// It needs all eight registers, so it fails if a caller has left one full.
APART real crowded(real x) {
  real sum;
  __asm__("fld1; fld1; fld1; fld1; fld1; fld1; fld1; faddp; faddp; faddp; faddp; faddp; faddp; faddp" : "=t"(sum) : "0"(x));
  return sum;
}

APART double digits(double x, int n, real *out) {
  real v = x, scale = 1;
  int e = 0;
  if (v < 0) v = -v;
  while (v >= 10 * scale && e < 350) scale *= 10, e++;
  for (v /= scale; n--;) { int d = v; v = (v - d) * 10; e += d; }
  *out = v;
  return v + e;
}

APART real sometimes_calling(real *a, real *b, int n) {
  real sum = 0, product = 1;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 3; j++) sum += a[i] * b[j] - product, product = product * 0.9L + 0.1L;
    sum += a[i] > 3 ? crowded(b[i]) : half(-a[i]);
  }
  return sum / product;
}

APART real rotating(int n) {
  real a = 1, b = 2, c = 3;
  while (n--) { real t = a; a = b; b = c; c = t - a / 3; }
  return a - b * c;
}

APART real more_than_registers(real x, int n) {
  real a = x, b = x + 1, c = x + 2, d = x + 3, e = x + 4, f = x + 5, g = x + 6, h = x + 7, i = 1e-4000L;
  while (n--) { a += b / c; b -= c / d; c += d / e; d -= e / f; e += f / g; f -= g / h; g += __builtin_fabsl(b); h += a; i *= 3; }
  return a + b + c + d + e + f + g + h + i * 1e3999L;
}

APART int escapes(real x, real y) {
  real r = 0, s = 0;
  int turns = 0;
  while (turns < 99 && r * r + s * s <= 4) { real t = r * r - s * s + x; s = 2 * r * s + y; r = t; turns++; }
  return turns + (r == s) + (r != r);
}

APART real set_on_one_way(int is_set, real x) {
  real late;
  int count = 0;
  if (is_set) late = x * x;
  note(&count);
  for (int i = 0; i < 9 * is_set; i++) late = late / 2 + count;
  return is_set ? late : x;
}

APART unsigned bytes(real x) {
  union { real number; unsigned short words[8]; } u = {x * 3};
  for (int i = 0; i < 4; i++) u.number = u.number * u.number - 1;
  u.words[4] -= 2;
  unsigned long low;
  real y = u.number + x;
  memcpy(&low, &y, 8);
  return u.words[3] + (low >> 40);
}

int main(int argc, char **argv) {
  real a[] = {1.5L, 7.1L, -2, 4, 0.1L}, b[] = {argc, 0.3L, 5, -1, 9}, rest;
  printf("%a", digits(-12345.678 * argc, 7, &rest));
  printf(" %La %La %La\n", rest, sometimes_calling(a, b, 5), rotating(argc + 10));
  printf("%La %d %d\n", more_than_registers(argc, 5), escapes(-0.75L, 0.1L * argc), escapes(0, 0));
  printf("%La %La %x\n", set_on_one_way(argc, 3), set_on_one_way(argc - 1, 3), bytes(0.7L * argc));
  printf("%La %d\n", crowded(argc), fetestexcept(FE_INVALID));
}
