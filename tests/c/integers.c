// Promotions, conversions, literals and constant folding, each beside its run-time twin.
#include <limits.h>
#include <stdint.h>
#include <stdio.h>

#define TYPE(x) _Generic((x), _Bool: "bool", char: "char", signed char: "schar", \
    unsigned char: "uchar", short: "short", unsigned short: "ushort", int: "int", \
    unsigned: "uint", long: "long", unsigned long: "ulong", long long: "llong", \
    unsigned long long: "ullong", default: "other")
#define SHOW(x) printf("%s: %s %lld\n", #x, TYPE(x), (long long)(x))

#define BOTH(A, a, op, B, b) do { \
    volatile A left = a; volatile B right = b; \
    static const long long folded = (A)a op (B)b; \
    printf("%s %lld %lld\n", TYPE(left op right), (long long)(left op right), folded); \
} while (0)
#define OPERATORS(A, a, B, b) \
    BOTH(A, a, +, B, b); BOTH(A, a, -, B, b); BOTH(A, a, *, B, b); BOTH(A, a, /, B, b); \
    BOTH(A, a, %, B, b); BOTH(A, a, &, B, b); BOTH(A, a, |, B, b); BOTH(A, a, ^, B, b); \
    BOTH(A, a, <, B, b); BOTH(A, a, >=, B, b); BOTH(A, a, ==, B, b); BOTH(A, a, >>, B, 3); \
    BOTH(A, a, &&, B, b); BOTH(A, a, /, B, 8); BOTH(A, a, %, B, 8)
#define AGAINST(A, a) \
    OPERATORS(A, a, signed char, -7); OPERATORS(A, a, unsigned short, 65530); \
    OPERATORS(A, a, unsigned, 4000000000u); OPERATORS(A, a, long long, -5000000000)

enum small { A = -1, B, C = B + 5 };
enum positive { P = 1 };
enum wide { W = 0x100000000, X };
enum __attribute__((packed)) tiny { T = 200 };
typedef int word __attribute__((mode(DI)));

int main(void) {
    AGAINST(_Bool, 1); AGAINST(char, -100); AGAINST(unsigned char, 200); AGAINST(int, -1234);
    AGAINST(unsigned long, -9);
    SHOW(2147483647); SHOW(2147483648); SHOW(0x80000000); SHOW(0xffffffffffffffff); SHOW(1lu);
    SHOW(1LLU); SHOW(0777); SHOW(0b101); SHOW('a'); SHOW('\377'); SHOW('ab'); SHOW('\e');
    SHOW(L'é'); SHOW(u'€'); SHOW(U'\U0001F600'); SHOW(INT_MIN); SHOW(-1 >> 1); SHOW(~0u);
    SHOW(C); SHOW((enum small)-1 < 0); SHOW((enum positive)-1 < 0); SHOW(X); SHOW(sizeof(enum tiny));
    SHOW(sizeof(word)); SHOW(1 ? 1 : 1u); SHOW((_Bool)256); SHOW((_Bool)0.1); SHOW(sizeof(int) - 5 > 0);

    unsigned char byte = 250;
    _Bool flag = 0;
    short half = -32768;
    SHOW(byte += 10); SHOW(byte--); SHOW(byte <<= 7); SHOW(byte /= -1); SHOW(-byte); SHOW(!byte);
    SHOW(flag++); SHOW(++flag); SHOW(--flag); SHOW(--flag); SHOW(flag &= 2); SHOW(--half);
    signed char low = -3;
    SHOW(low < 5); SHOW(low == 253); SHOW(low < 5u); SHOW((byte = 200) > 100); SHOW(byte > -1);
    SHOW(half *= 1.5e-3);
    return 0;
}
