// Reaches the IR that only some C leads clang to. What it prints is compared with gcc's build.
#include <complex.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))
#define COUNT(array) (sizeof array / sizeof *array)
typedef __int128 i128;
typedef unsigned __int128 u128;

static uint64_t hash;
KEEP static void mix(uint64_t value) { hash = (hash ^ value) * 0x100000001b3 + (hash >> 29); }
KEEP static void mix_wide(u128 value) { mix(value), mix(value >> 64); }
KEEP static void mix_float(long double value) {
    char text[64];
    snprintf(text, sizeof text, "%La", isnan(value) ? 1234 : value);
    for (char *at = text; *at; at++) mix(*at);
}
static void report(const char *name) { printf("%s %016lx\n", name, hash), hash = 0; }

static volatile int64_t edges[] = {0, 1, -1, 2, 63, 64, 127, -128, 255, 32767, -32768, INT_MAX,
    INT_MIN, 0x123456789abcdef, LONG_MAX, LONG_MIN};
static volatile double reals[] = {0.0, -0.0, 1, -1.5, 2.5, 0.1, 1e-310, 1e-40, 3e9, -1e18, 1e19,
    1e30, INFINITY, -INFINITY, NAN};

#define CHECKED(T, a, b) do { T r; \
    mix(__builtin_add_overflow(a, b, &r)), mix_wide(r); \
    mix(__builtin_sub_overflow(a, b, &r)), mix_wide(r); \
    mix(__builtin_mul_overflow(a, b, &r)), mix_wide(r); } while (0)

KEEP static void narrow(int64_t a, int64_t b) {
    uint64_t x = a, y = b;
    CHECKED(int8_t, (int8_t)a, (int8_t)b);
    CHECKED(uint16_t, (uint16_t)a, (uint16_t)b);
    CHECKED(int, (int)a, (int)b);
    CHECKED(int, (int)a, (unsigned)b);
    CHECKED(int64_t, a, b);
    CHECKED(uint64_t, x, y);
    CHECKED(int64_t, a, y);
    mix(x << (y & 63) | x >> (-y & 63));
    mix(x << 13 | y >> 51);
    mix(y & 63 ? x << (y & 63) | ~x >> (64 - (y & 63)) : x);
    mix(x + y < x ? -1 : x + y), mix(x > y ? x - y : 0);
    int sum = (int16_t)a + (int16_t)b;
    mix(sum > 32767 ? 32767 : sum < -32768 ? -32768 : sum);
    mix((a > b) - (a < b)), mix((x > y) - (x < y));
    mix(x ? __builtin_clzl(x) : 64), mix((int)x ? __builtin_ctz(x) : 32), mix(__builtin_popcountl(x));
    mix(__builtin_bswap16(x)), mix(__builtin_bswap64(x)), mix(__builtin_parity(x)), mix(__builtin_ffsl(a));
    uint32_t r = x;
    r = (r & 0x55555555) << 1 | (r >> 1 & 0x55555555);
    r = (r & 0x33333333) << 2 | (r >> 2 & 0x33333333);
    r = (r & 0x0f0f0f0f) << 4 | (r >> 4 & 0x0f0f0f0f);
    mix(__builtin_bswap32(r));
    uint64_t cubes = 0;
    for (uint64_t i = 0; i < (x & 255); i++) cubes += i * i * i;
    mix(cubes);
}

KEEP static void wide(i128 a, i128 b) {
    u128 x = a, y = b;
    CHECKED(i128, a, b);
    CHECKED(u128, x, y);
    mix_wide(x << (y & 127)), mix_wide(x >> (y & 127)), mix_wide(a >> (y & 127));
    mix_wide(x << 70 ^ x >> 3 ^ a >> 64), mix_wide(x << 5 | x >> 123);
    mix(a < b), mix(x <= y), mix(a == b), mix_wide(a < b ? a : b), mix_wide(a < 0 ? -x : x);
    if (b && b != -1) mix_wide(a / b), mix_wide(a % b), mix_wide(x / y), mix_wide(x % y);
    mix_float((double)a), mix_float((float)x), mix_float(a), mix_float(x);
    switch (x) {
    case 0: mix(3); break;
    case (u128)1 << 64: mix_wide(y); break;
    case -(u128)1: mix_float(b); break;
    }
}

#define FLOATS(T, suffix, a, b) do { T x = a, y = b; \
    mix_float(x + y), mix_float(x - y), mix_float(x * y), mix_float(x / y), mix_float(-x); \
    mix(x < y), mix(x >= y), mix(x == y), mix(x != y), mix(!(x > y)); \
    mix(isunordered(x, y)), mix(islessgreater(x, y)), mix(!islessgreater(x, y)); \
    mix(!!isnan(x)), mix(!!isinf(x)), mix(!!isnormal(x)), mix(!!isfinite(x)), mix(!!signbit(x)); \
    mix(fpclassify(x)), mix_float(copysign##suffix(x, y)), mix_float(fabs##suffix(x)); \
    mix_float(floor##suffix(x)), mix_float(round##suffix(x)), mix_float(fmod##suffix(x, y)); \
    mix_float(sqrt##suffix(x)), mix_float(fmin##suffix(x, y) + 1), mix_float(fmax##suffix(x, y) + 1); \
    int exponent; \
    if (isfinite(x)) mix_float(frexp##suffix(x, &exponent)), mix(exponent); \
    T whole; \
    mix_float(modf##suffix(x, &whole)), mix_float(whole), mix_float(ldexp##suffix(x, 3)); \
    if (x >= 0 && x < 1.8e19) mix((uint64_t)x), mix_float((T)(uint64_t)x); \
    if (x >= 0 && x < 1e38) mix_wide((u128)x), mix_wide((i128)-x); \
    if (x > -100 && x < 100) mix((int8_t)x), mix(lround##suffix(x)); } while (0)

KEEP static void floats(double a, double b) {
    FLOATS(float, f, a, b);
    FLOATS(double, , a, b);
    FLOATS(long double, l, a, b);
}

struct three_floats { float x, y, z; };
struct three_bytes { char c[3]; };
struct mixed { double d; int i; };
struct large { long v[5]; };
struct extended { long double v; };
struct __attribute__((packed)) bits {
    unsigned a : 29; int b : 30; unsigned c : 27; long d : 55; unsigned e : 31; int f : 3;
};

KEEP struct three_floats scale(struct three_floats v, float by) {
    return (struct three_floats){v.x * by, v.y + by, v.z - v.x};
}
KEEP struct three_bytes rotate(struct three_bytes v) { return (struct three_bytes){{v.c[1], v.c[2], v.c[0]}}; }
KEEP struct large bump(struct large v, struct mixed m) { v.v[m.i] += m.d; return v; }
KEEP struct extended halve(struct extended v) { v.v /= 2; return v; }
KEEP float complex square(float complex z) { return z * z; }
KEEP void fields(struct bits *p, int by) { p->a += by, p->b -= by, p->c ^= p->b, p->d = p->b * 3L, p->e--, p->f = by; }

KEEP static void variadic(int count, ...) {
    va_list list, copy;
    va_start(list, count);
    va_copy(copy, list);
    while (count--) {
        mix(va_arg(list, int)), mix_float(va_arg(list, double)), mix_float(va_arg(list, long double));
        mix_float(va_arg(list, struct three_floats).z), mix(va_arg(list, struct large).v[4]);
        mix(va_arg(list, struct mixed).i);
    }
    mix(va_arg(copy, int));
    va_end(copy), va_end(list);
}

static void calls(void) {
    struct three_floats v = scale((struct three_floats){1, 2, 3}, reals[4]);
    mix_float(v.x), mix_float(v.y), mix_float(v.z);
    struct three_bytes b = rotate((struct three_bytes){{1, -2, 3}});
    mix(b.c[0]), mix(b.c[1]), mix(b.c[2]);
    struct large before = {{1, 2, 3, 4, 5}}, after = bump(before, (struct mixed){7, 4});
    mix(before.v[4]), mix(after.v[4]), mix_float(halve((struct extended){3}).v);
    float complex z = square(2 + 3 * I);
    mix_float(crealf(z)), mix_float(cimagf(z));
    static struct bits p = {1, -2, 3, -4, 5, -1};
    fields(&p, edges[4]);
    mix(p.a), mix(p.b), mix(p.c), mix(p.d), mix(p.e), mix(p.f);
#define ROUND(n) n, n + .5, n + .25L, v, after, (struct mixed){1, n}
    variadic(4, ROUND(1), ROUND(2), ROUND(3), ROUND(4));
}

KEEP static int interpret(const char *code) {
    static void *const table[] = {&&add, &&twice, &&stop};
    int total = 1;
    goto *table[*code++];
add: total += 3; goto *table[*code++];
twice: total *= 2; goto *table[*code++];
stop: return total;
}

KEEP static int interpret_relative(const char *code) {
    static const int table[] = {&&add - &&add, &&twice - &&add, &&stop - &&add};
    int total = 1;
    goto *(&&add + table[*code++]);
add: total += 5; goto *(&&add + table[*code++]);
twice: total *= 2; goto *(&&add + table[*code++]);
stop: return total;
}

KEEP static const char *name(int number) {
    switch (number) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "three";
    }
    return "many";
}

static jmp_buf escape;
KEEP static void leave(int code) { longjmp(escape, code); }
static _Thread_local int own[3] = {1, 2, 3};
extern int missing __attribute__((weak));
int original(int x) { return x + own[1]++; }
int other_name(int) __attribute__((alias("original")));
int absolute(int) __asm__("abs");
static int started;
__attribute__((constructor(200))) static void second(void) { started *= edges[3]; }
__attribute__((constructor(101))) static void first(void) { started += edges[4]; }
__attribute__((destructor)) static void last(void) { puts("the end"); }

static void control(void) {
    mix(interpret("\0\1\0\1\2")), mix(interpret_relative("\1\0\1\2"));
    for (int i = 0; i < edges[3] + 3; i++) {
        char sized[edges[4] + i];
        _Alignas(64) char aligned[3];
        char *volatile address = aligned;
        mix(strlen(strcpy(sized, name(i)))), mix((uintptr_t)address % 64);
    }
    volatile int tries = 0;
    if (setjmp(escape) < 3) leave(++tries);
    __asm__ volatile("" ::: "memory");
    mix(tries), mix(other_name(1)), mix(original(1)), mix(&missing == 0), mix(absolute(edges[7])), mix(started);
}

static void atomics(void) {
    static atomic_int word = 5;
    static _Atomic uint8_t byte = 200;
    static _Atomic double real = 1;
    static long plain = 12;
    int expected = 1;
    mix(word++), mix(word ^= 12), mix(byte -= 201), mix(atomic_fetch_or(&word, 64)), mix(atomic_exchange(&byte, 3));
    for (int i = 0; i < 2; i++) mix(atomic_compare_exchange_strong(&word, &expected, 9)), mix(expected);
    mix(__atomic_fetch_nand(&plain, 6, __ATOMIC_SEQ_CST)), mix(plain);
    atomic_thread_fence(memory_order_seq_cst), atomic_signal_fence(memory_order_seq_cst);
    real = 2.5, mix_float(real), mix(word), mix(byte);
}

// With vectorisation on, these become shuffles and reductions.
KEEP static void loops(int count) {
    static int words[100];
    static uint8_t bytes[100];
    static float singles[100];
    for (int i = 0; i < count; i++) words[i] = i * i - 900, bytes[i] = i * 7, singles[i] = i * .5f;
    int sum = 0, most = 0, any = 0;
    for (int i = 0; i < count; i++) sum += abs(words[i]) * bytes[count - 1 - i], any |= bytes[i] == 49;
    for (int i = 0; i < count; i++) words[i] = singles[i] > 9 ? singles[i] * 3 : words[i] >> 2;
    for (int i = 0; i < count; i++) most = words[i] > most ? words[i] : most;
    mix(sum), mix(most), mix(any);
}

int main(void) {
    for (unsigned i = 0; i < COUNT(edges); i++)
        for (unsigned j = 0; j < COUNT(edges); j++) narrow(edges[i], edges[j]);
    report("narrow");
    for (unsigned i = 0; i < COUNT(edges) * COUNT(edges); i++)
        for (unsigned j = 0; j < COUNT(edges) * COUNT(edges); j += 7)
            wide((u128)edges[i / 16] << 64 | (uint64_t)edges[i % 16], (u128)edges[j / 16] << 64 | (uint64_t)edges[j % 16]);
    report("wide");
    for (unsigned i = 0; i < COUNT(reals); i++)
        for (unsigned j = 0; j < COUNT(reals); j++) floats(reals[i], reals[j]);
    report("floats");
    calls(), report("calls");
    control(), report("control");
    atomics(), report("atomics");
    loops(edges[4] + 30), report("loops");
}
