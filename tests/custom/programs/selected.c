/* Code that should get a record of selected.td, and code that must not. */
#include <stdio.h>
#define CASE __attribute__((noinline))
typedef unsigned long word;
struct Link { long pad; struct Link *next; long value; };
static const unsigned char box[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};
static const unsigned char other[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 2, 1};
unsigned char changing[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};

CASE int madd_yes_loaded(short *a, short *b, int c) { return c + *a * *b; }
CASE int madd_no_lea(int a) { return a * 5 + 1; }
CASE int madd_no_shared(int a, int b, int c, int *p) { return (*p = a * b) + c; }
CASE void madd_no_invariant(int a, int b, volatile int *p, int n) { while (n--) p[n] += a * b; }
CASE int scaled_no_address(int *p, long i) { return p[i]; }
CASE long scaled_no_lea(long a, long b) { return a * 4 + b; }
CASE long bound_yes_returns(long x) { if (x < -128) return -128; if (x > 127) return 127; return x; }
CASE word extract_yes(word x) { return x >> 37 & 0x7FF; }
CASE word extract_no_gap(word x) { return x >> 37 & 0x7FD; }
CASE int *step_yes(int *p, int *sum) { int x = *p++; *sum = x * x; return p; }
CASE int *step_no_far(int *p, int *sum) { int x = *p; *sum = x * x; return p + 100; }
CASE long chase_yes(struct Link *l) { return l->next->value; }
CASE long chase_no_store(struct Link *l, long *p) { struct Link *n = l->next; *p = 0; return n->value; }
CASE long chase_no_volatile(struct Link *volatile *l) { return (*l)->value; }
CASE void copy_yes(short *to, long i, short *from) { to[i] = *from; }
CASE void copy_no_store(short *to, short *from, short *p) { short x = *from; *p = 9; *to = x; }
CASE void trade_yes(long *p, long *q) { long x = *p, y = *q; *p = y; *q = x; }
CASE void trade_no_reread(long *p, long *q, long *r) { long x = *p, y = *q; *p = y; *r += 1; *q = x; }
CASE int box_yes(unsigned a, int b) { return box[a & 15] ^ b; }
CASE int box_no_entry(unsigned a, int b) { return other[a & 15] ^ b; }
CASE int box_no_variable(unsigned a, int b) { return changing[a & 15] ^ b; }
CASE word carry_yes(word a, word b, word *out) { word sum = a + b; *out = sum < b; return sum; }
CASE double twice_yes(double a, double b, double c) { return c + b * a; }
CASE double twice_no_regrouped(double a, double b, double c) { return a * (b + c); }
CASE float once_no(float a, float b, float c) { return a * b + c; }

int main(void) {
  for (long n = -300; n < 300; n += 37) {
    short s[3] = {n * 99, 7 - n, 5};
    int v[128] = {n, 2, 3}, out;
    long x = n, y = n * n;
    word high, big = n * 0x123456789ABCDEFul;
    struct Link b = {0, 0, n}, a = {0, &b, 1};
    printf("%d %d %d ", madd_yes_loaded(s, s + 1, n), madd_no_lea(n), madd_no_shared(n, 3, 4, &out));
    madd_no_invariant(n, 3, v, 3);
    printf("%d %ld %ld ", scaled_no_address(v, 2), scaled_no_lea(n, 3), bound_yes_returns(n));
    printf("%lx %lx ", extract_yes(big), extract_no_gap(big));
    printf("%td ", step_yes(v, &out) - v), printf("%td ", step_no_far(v, v + 1) - v);
    printf("%d %d %ld %ld ", out, v[1], chase_yes(&a), chase_no_volatile(&a.next));
    printf("%ld ", chase_no_store(&a, &b.value));
    copy_yes(s, 2, s), copy_no_store(s, s + 1, s + 1);
    trade_yes(&x, &y), trade_no_reread(&x, &y, &y), trade_yes(&x, &x);
    changing[n & 15]++;
    printf("%d %d %d %ld %ld %d %d %d ", s[0], s[1], s[2], x, y, box_yes(n, 64), box_no_entry(n, 64), box_no_variable(n, 64));
    printf("%lx ", carry_yes(big, big << 7, &high));
    printf("%lx %a %a %a\n", high, twice_yes(n / 7., 1 / 3., .1), twice_no_regrouped(n / 7., 1 / 3., .1), once_no(n / 7.f, 1 / 3.f, .1f));
  }
}
