// Extended `asm`: constraints, modifiers, names, ties, flags, clobbers, registers and jumps.
#include <stdio.h>
#include <string.h>

__asm__(".text\n.globl from_file\n.type from_file, @function\nfrom_file: lea 1(%rdi), %eax\nret");
int from_file(int);

__attribute__((naked)) static int naked(int a, int b) { __asm__("lea (%rdi, %rsi), %eax\nret"); }

static inline unsigned rotate(unsigned x, int n) { __asm__("roll %b1, %0" : "+r"(x) : "cI"(n) : "cc"); return x; }

static long write_out(const char *text) {
    unsigned long length = strlen(text);
    fflush(stdout);
    register long number __asm__("rax") = 1, unused __asm__("r10") = 7;
    register const char *from __asm__("rsi") = text;
    __asm__ volatile("syscall" : "+r"(number) : "D"(1), "r"(from), "d"(length), "r"(unused) : "rcx", "r11", "memory");
    return number;
}

static void leave(int *x) { printf("left %d\n", *x); }

static int sign(int x) {
    int doubled;
    __asm__ goto("lea (%1, %1), %0; test %1, %1; js %l[negative]; jz %l3" : "=&r"(doubled) : "r"(x) : "cc" : negative, zero);
    return doubled;
negative:
    return -1;
zero:
    return 0;
}

int main(int argc, char **argv) {
    unsigned long low, high, big = -argc;
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "%0"(big), "rm"(big) : "cc");
    printf("%lx %lx %x %x\n", low, high, rotate(0x80000001, 4), rotate(3, argc + 30));

    int sum, carry;
    _Bool is_zero;
    __asm__("mov %[a], %[sum]; add %[b], %[sum]" : [sum] "=&r"(sum), "=@ccc"(carry), "=@ccz"(is_zero) : [a] "g"(-argc), [b] "ri"(1));
    printf("%d %d %d\n", sum, carry, is_zero);

    struct { unsigned bits : 5; short half; char bytes[3]; } s = {1, 2, "ab"};
    struct { short a, b; } pair = {1, 2};
    __asm__("add $33, %0" : "+r"(s.bits));
    __asm__("xchg %b0, %h0" : "+Q"(s.half));
    __asm__("incb %0" : "+m"(s.bytes));
    __asm__("roll $16, %0" : "+r"(pair));
    printf("%d %x %s %d %d\n", s.bits, s.half, s.bytes, pair.a, pair.b);

    char buffer[8] = "", *to = buffer;
    unsigned long count = 5;
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(count), "=m"(*(char (*)[5])buffer) : "a"('x'));
    printf("%s %td %lu\n", buffer, to - buffer, count);

    double root;
    long double x87 = 2.25;
    __asm__("sqrtsd %1, %0" : "=x"(root) : "xm"(argc * 16.0));
    __asm__("fsqrt" : "+t"(x87));
    __asm__("mov $%c1, %k0 # %= %%" : "=r"(low) : "i"(sizeof s * 2));
    __asm__("{addq $1, %0|add %0, 1}" : "+r"(low));
    printf("%g %Lg %lu\n", root, x87, low);

    unsigned a, b, c, d;
    __asm__("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "0"(0), "2"(0));
    __asm__ volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d" ::: "rbx", "r12");
    // gcc's own numbers for rdx, rcx and rbx.
    __asm__ volatile("xor %%edx, %%edx; xor %%ecx, %%ecx; xor %%ebx, %%ebx" ::: "1", "2", "3");
    int kept __attribute__((cleanup(leave))) = a > 0;
    printf("%x %x %x %ld\n", b, c, d, write_out("direct\n"));
    printf("%d %d %d %d %d\n", sign(-5), sign(0), sign(4 * argc), from_file(1), naked(2, 3));
}
