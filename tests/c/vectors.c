// GNU vectors of each lane and size: operators, subscripts, casts, shuffles and conversions.
#include <stdio.h>

#define VECTOR(lane, size) typeof(lane __attribute__((vector_size(size))))
#define COUNT(v) (int)(sizeof(v) / sizeof((v)[0]))

static void show(int line, const void *start, int size) {
    printf("%d ", line);
    for (int i = 0; i < size; i++) printf("%02x", ((const unsigned char *)start)[i]);
    puts("");
}
#define SHOW(...) do { __auto_type shown = (__VA_ARGS__); show(__LINE__, &shown, sizeof shown); } while (0)

static volatile int seed = 37;

#define COMMON(lane, size) \
    VECTOR(lane, size) a, b, c = {3}; \
    for (int i = 0; i < COUNT(a); i++) a[i] = (i * seed) % 101 - 20, b[i] = 1 + (i * 5 + seed) % 7; \
    SHOW(a + b); SHOW(a - 2); SHOW(3 * b); SHOW(a * b); SHOW(a / b); SHOW(-a); \
    SHOW(a < b); SHOW(a >= b); SHOW(b == 3); SHOW(a != c); \
    c += a; c[0] *= 2; SHOW(c); SHOW((a + b)[seed % COUNT(a)]); SHOW(seed ? a : b);
#define FLOATS(lane, size) do { COMMON(lane, size) } while (0)
#define INTEGERS(lane, size) do { \
    COMMON(lane, size) \
    SHOW(a % b); SHOW(~a & b | a ^ 9); SHOW(a << b); SHOW(a >> b); SHOW(a >> seed % 5); SHOW(a << 3); \
} while (0)
#define SIZES(kind, lane) kind(lane, 8); kind(lane, 16); kind(lane, 32)

typedef VECTOR(int, 16) ints;
typedef VECTOR(float, 16) floats;
static ints table[] = {{1, 2}, 3, 4, 5, 6, [3 ... 4] = {7, 8, 9, 10}, (ints){1, 2, 3, 4}};
static struct { char c; floats f; } member = {1, {0.5, 1.5}};

__attribute__((noinline)) static ints reverse(ints v) { return __builtin_shufflevector(v, v, 3, 2, 1, 0); }

int main(void) {
    SIZES(INTEGERS, signed char); SIZES(INTEGERS, unsigned short); SIZES(INTEGERS, int);
    SIZES(INTEGERS, unsigned long); SIZES(FLOATS, float); SIZES(FLOATS, double);
    INTEGERS(unsigned char, 2); INTEGERS(short, 4); INTEGERS(unsigned char, 16); INTEGERS(long, 16);

    show(__LINE__, table, sizeof table);
    ints a = {seed, -2, 3, 4}, b = table[1];
    volatile ints kept = a;
    kept[1] = 9;
    SHOW(kept + 0); SHOW(member.f); SHOW(reverse(a)); SHOW((floats)a); SHOW((__int128)a);
    SHOW((VECTOR(short, 8))(long)seed); SHOW((long)(VECTOR(int, 8)){seed, 1});
    SHOW(__builtin_shufflevector(a, b, 0, 4, 1, 5)); SHOW(__builtin_shufflevector(a, b, 7, 0));
    SHOW(__builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7));
    SHOW(__builtin_convertvector(a, floats)); SHOW(__builtin_convertvector(a, VECTOR(double, 32)));
    SHOW(__builtin_convertvector(a, VECTOR(char, 4))); SHOW(__builtin_convertvector(a, VECTOR(long, 32)));
    SHOW(__builtin_convertvector(member.f * 9, VECTOR(unsigned short, 8)));
#if defined __clang__ && !defined __tdcc__
#define __builtin_shuffle(a, b, mask) ({ typeof(a) both[] = {a, b}, r; typeof(mask) m = mask; \
    for (int i = 0; i < COUNT(a); i++) r[i] = both[m[i] / COUNT(a) & 1][m[i] % COUNT(a)]; r; })
#endif
    SHOW(__builtin_shuffle(a, b, ((ints){7, 9, 0, 2}))); SHOW(__builtin_shuffle(member.f, member.f, b + seed));
    VECTOR(short, 8) narrow = {1, 2, 3, 4};
    SHOW(__builtin_shuffle(narrow, -narrow, narrow * 3));
}
