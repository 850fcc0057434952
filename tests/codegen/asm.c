// Inline assembly of every kind. What it prints must not depend on the compiler.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SHOW(x) printf("%s = %lld\n", #x, (long long)(x))
typedef int v4 __attribute__((vector_size(16)));

__asm__(".text\n.globl in_file_scope\nin_file_scope:\n leal 1(%rdi), %eax\n ret");
int in_file_scope(int);

long table[4] = {10, 20, 30, 40};
static _Thread_local int own = 5;

static int tied(int a, int b) { __asm__("subl %2, %0" : "=r"(a) : "0"(a), "rm"(b) : "cc"); return a; }
static int named(int a, int b) { __asm__("imull %[by], %[it]" : [it] "+r"(a) : [by] "r"(b)); return a; }
static int early(int a, int b) { int r; __asm__("movl %1, %0\n\taddl %2, %0" : "=&r"(r) : "r"(a), "r"(b)); return r; }
static int twice(int a) { __asm__("addl %1, %0\n\taddl %1, %0" : "+&r"(a) : "r"(a)); return a; }
static int shifted(int a, int n) { __asm__("shll %b1, %0" : "+r"(a) : "Ic"(n)); return a; }
static int halves(unsigned short x) { __asm__("xchgb %b0, %h0" : "+Q"(x)); return x; }
static int carries(unsigned a, unsigned b) { _Bool c; __asm__("addl %2, %0" : "+r"(a), "=@ccc"(c) : "r"(b)); return c + 2 * (a == 0); }
static uint64_t high(uint64_t a, uint64_t b) { uint64_t h, l; __asm__("mulq %3" : "=d"(h), "=a"(l) : "%1"(a), "rm"(b)); return h; }
static long dialects(long a) { __asm__("{addq $7, %0|add %0, 7}" : "+r"(a)); return a; }
static int unique(int a) { __asm__("testl %0, %0\n\tjns .Lup%=\n\tnegl %0\n.Lup%=:" : "+r"(a)); return a; }
static short suffixed(short a) { __asm__("incw %w0" : "+r"(a)); return a; }
static uint64_t float_bits(double x) { uint64_t r; __asm__("movq %1, %0" : "=r"(r) : "r"(x)); return r; }
static double root(double x) { __asm__("sqrtsd %0, %0" : "+x"(x)); return x; }
static int *laundered(int *p) { __asm__("" : "+r"(p)); return p; }

static long memory(int i) {
  long local[2] = {1, 2}, r;
  __asm__("addq %1, %0" : "+m"(local[1]) : "r"(100L));
  __asm__("incq %0" : "+m"(table[i]));
  __asm__("incl %0" : "+m"(own));
  __asm__("movq %1, %0\n\taddq %2, %0\n\taddq %c3(%4), %0" : "=&r"(r) : "m"(local[1]), "m"(table[1]), "i"(16), "r"(table), "m"(table));
  __asm__("addq %a1, %0" : "+r"(r) : "r"(&table[3]), "m"(table));
  return r + own;
}

static long system_call(void) {
  register long unused __asm__("r10") = 3;
  long r;
  fflush(stdout);
  __asm__ volatile("syscall" : "=a"(r) : "0"(1L), "D"(1L), "S"("written\n"), "d"(8L), "r"(unused) : "rcx", "r11", "memory");
  return r;
}

static long in_named_registers(long a) {
  register long x __asm__("r12") = a, y __asm__("r9");
  __asm__("leaq 1(%%r12), %%r9" : "=r"(y) : "r"(x));
  return y;
}

// Values live across it, while it leaves them almost no register.
static long clobbering(long a, long b, long c, double d) {
  long r;
  __asm__ volatile("xorl %%ebx, %%ebx; xorl %%ecx, %%ecx; xorl %%edx, %%edx; xorl %%esi, %%esi; xorl %%edi, %%edi\n"
                   "xorl %%r8d, %%r8d; xorl %%r12d, %%r12d; xorl %%r15d, %%r15d; pxor %%xmm0, %%xmm0; leaq (%1,%2), %0"
                   : "=r"(r) : "r"(a), "r"(b) : "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r12", "r15", "xmm0");
  return r + a * b + c + (long)d;
}

static long many(long *v) {
  __asm__("addq %1, %0; addq %2, %1; addq %3, %2; addq %4, %3; addq %5, %4; addq %6, %5; addq %7, %6; addq %8, %7; addq %9, %8; addq %10, %9"
          : "+r"(v[0]), "+r"(v[1]), "+r"(v[2]), "+r"(v[3]), "+r"(v[4]), "+r"(v[5]), "+r"(v[6]), "+r"(v[7]), "+r"(v[8]), "+r"(v[9])
          : "g"(v[10]));
  long total = 0;
  for (int i = 0; i < 10; i++) total = total * 3 + v[i];
  return total;
}

static int copied(void) {
  char to[8] = "", *d = to;
  const char *s = "abcdefg";
  unsigned long n = 8;
  __asm__ volatile("rep movsb" : "+D"(d), "+S"(s), "+c"(n) : : "memory");
  return strcmp(to, "abcdefg") + (d - to) + n;
}

static long double x87(long double a, double b) {
  long double s, c, scaled, kept;
  __asm__("fsincos" : "=t"(c), "=u"(s) : "0"(a));
  __asm__("fscale" : "=t"(scaled) : "0"(s), "u"((long double)b));
  __asm__("fyl2x" : "=t"(kept) : "0"(8.0L), "u"(c) : "st(1)");
  float magnitude = -2.5f;
  __asm__("fabs" : "+t"(magnitude));
  int rounded;
  __asm__("fistpl %0" : "=m"(rounded) : "t"(a * 7) : "st");
  return scaled + kept + magnitude + rounded;
}

static int jumps(int x) {
  int out;
  __asm__ goto("movl %1, %0\n\tcmpl $1, %1\n\tje %l[one]\n\tjg %l3" : "=&r"(out) : "r"(x) : "cc" : one, more);
  return out - 100;
one:
  return 1;
more:
  return 2;
}

int main(int argc, char **argv) {
  SHOW(in_file_scope(argc));
  SHOW(tied(50, argc)); SHOW(named(argc + 5, 7)); SHOW(early(argc, 9)); SHOW(twice(argc + 2));
  SHOW(shifted(3, argc)); SHOW(shifted(3, 4)); SHOW(halves(0x1233 + argc));
  SHOW(carries(-1, argc)); SHOW(carries(1, argc)); SHOW(high(-argc, 1000));
  SHOW(dialects(argc)); SHOW(unique(-argc)); SHOW(unique(argc + 1)); SHOW(suffixed(argc));
  SHOW(float_bits(argc)); SHOW(root(argc * 144.0));
  v4 lanes = {1, 2, 3, argc}, more = {10, 20, 30, 40};
  __asm__("paddd %1, %0" : "+x"(lanes) : "xm"(more));
  SHOW(lanes[0] + lanes[3]);
  int x = 1;
  *laundered(&x) = 2;
  SHOW(x); SHOW(memory(argc)); SHOW(system_call()); SHOW(in_named_registers(argc));
  SHOW(clobbering(argc + 1, argc + 2, argc + 3, argc * 4.0));
  long values[11] = {argc, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  SHOW(many(values)); SHOW(copied());
  // A value left on the x87 stack would overflow it by the ninth turn.
  for (int i = 0; i < 10; i++) SHOW(x87(argc + i, 3) * 1000);
  for (int i = 0; i < 3; i++) SHOW(jumps(i));
}
