// What variables hold after a long jump.
#include <setjmp.h>
#include <stdio.h>

#define APART __attribute__((noinline))
static jmp_buf place;
APART void leave(int code) { longjmp(place, code); }
APART long mix(long x) { return x * 31 + 7; }

// The values that the second return needs are dead on the first way, where many others are live.
APART long unchanged(long x) {
  long a = mix(x), b = mix(a), c = mix(b), d = mix(c), e = mix(d), f = mix(e), g = mix(f), h = mix(g);
  double real = x * 0.5;
  if (setjmp(place)) return a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ (long)(real * 4);
  long p = mix(1), q = mix(2), r = mix(3), s = mix(4), t = mix(5), u = mix(6), v = mix(7), w = mix(8);
  for (int i = 0; i < 5; i++) p += mix(q), q += mix(r), r += mix(s), s += mix(t), t += mix(u), u += mix(v), v += mix(w);
  leave((p + q + r + s + t + u + v + w) | 1);
  return 0;
}

APART int changed(int limit) {
  int tries = 0, seen[2] = {0, 0}, first = seen[0], *last = &seen[1];
  int code = setjmp(place);
  tries++;
  seen[0] += code;
  *last = code;
  if (tries < limit) leave(tries * 10);
  return tries + seen[0] + seen[1] + first;
}

APART int in_a_loop(int n) {
  int failures = 0, total = 0;
  for (int i = 0; i < n; i++) {
    if (setjmp(place)) { failures += i; continue; }
    for (int j = 0; j < 100; j++) total += i * j;
    if (i % 3 == 0) leave(1);
  }
  return failures * 1000000 + total;
}

int main(int argc, char **argv) { printf("%ld %d %d\n", unchanged(argc), changed(argc + 3), in_a_loop(argc + 9)); }
