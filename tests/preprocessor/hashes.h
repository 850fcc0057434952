// Keeps a hash of the results of each intrinsic, over rounds of random and of special operands.
#include <stdio.h>
#include <x86intrin.h>

static unsigned long long state = 1;
static struct { const char *name; unsigned long long hash; } results[1000];
static int count;

static unsigned long long next(void) {
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

__attribute__((noinline)) static void note(const char *name, const void *bytes, int size) {
    results[count].name = name;
    for (int i = 0; i < size; i++)
        results[count].hash = results[count].hash * 1099511628211 + ((const unsigned char *)bytes)[i];
    count++;
}

#define VALUE(name, ...) { __typeof__(__VA_ARGS__) result = __VA_ARGS__; note(name, &result, sizeof result); }
#define SCALAR(call) VALUE(#call, call)

// Which of two NaNs comes out depends on the operands' order, so only the first has any.
static __m128i operand(int round, int is_first) {
    static const float specials[] = {0, -0.0f, 1.5f, -2.5f, 3e9f, 1e30f, -40000, __builtin_inff(), __builtin_nanf("")};
    union { __m128 f; __m128d d; __m128i i; } v;
    for (int lane = 0; lane < 4; lane++) {
        float special = specials[next() % (is_first ? 9 : 7)];
        if (round % 4 == 0) v.f[lane] = special;
        if (round % 4 == 1) v.d[lane / 2] = special;
        if (round % 4 == 2) v.i[lane / 2] = next() & (is_first ? -1 : 0xef7fffffff7fffff);
        if (round % 4 == 3) v.i[lane / 2] = next() % 20;
    }
    return v.i;
}

static void print_hashes(void) {
    for (int i = 0; i < count; i++)
        printf("%s %llx\n", results[i].name, results[i].hash);
}
