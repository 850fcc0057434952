/* Runs the sites of cases.inc from random states, and compares each whole state with a model. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint64_t u64;
typedef uint32_t u32;

struct state { u64 general[16], vector[16][2], red_zone[16]; };
void call_with(struct state *, void (*)(void));
enum { RAX, RCX, RSI = 6, RDI = 7 };

static u64 max_qb(u64 a, u64 b, u64 c, int n) {
    u32 result = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        u32 x = a >> shift & 255, y = b >> shift & 255;
        result |= (x > y ? x : y) << shift;
    }
    return result;
}
static u64 quotient(u64 a, u64 b, u64 c, int n) { return (u32)b ? (u32)a / (u32)b : ~0u; }
static u64 first(u64 a, u64 b, u64 c, int n) { return (u32)a; }
static u64 sum(u64 a, u64 b, u64 c, int n) { return a + b - c; }
static u64 shifts(u64 a, u64 b, u64 c, int n) { return (u32)a << b % 32 ^ (u32)b >> c % 32; }
static u64 high(u64 a, u64 b, u64 c, int n) {
    return (u64)((unsigned __int128)a * b >> 64) + (c << n % 64 | c >> (64 - n % 64) % 64);
}
static u64 crowded(u64 a, u64 b, u64 c, int n) {
    u64 result = 0;
    for (int shift = 0; shift < 64; shift += 8) {
        u64 x = a >> shift & 255, y = b >> shift & 255, z = c >> shift & 255;
        result |= ((x * y * __builtin_popcount(z) + x * z) & 255) << shift;
    }
    return result;
}

#define CASE(index, ...) void case##index(void);
#include "cases.inc"
#undef CASE

static const struct {
    void (*code)(void);
    u64 (*model)(u64, u64, u64, int);
    u32 free;
    int follower, operands[5];
} cases[] = {
#define CASE(index, model, free, follower, ...) {case##index, model, free, follower, {__VA_ARGS__}},
#include "cases.inc"
};

static u64 next_random(void) {
    static u64 x = 88172645463325252;
    x ^= x << 13, x ^= x >> 7, x ^= x << 17;
    return x;
}

static u32 memory;

static int agrees(int index) {
    const int *operands = cases[index].operands;
    struct state actual, expected;
    for (size_t word = 0; word < sizeof actual / 8; word++)
        ((u64 *)&actual)[word] = next_random();
    if (cases[index].follower == 5) {
        /* That follower needs an address in rdi, even where rdi is the result. */
        if (operands[0] == RDI)
            actual.general[operands[2]] &= (u64)&memory;
        actual.general[RDI] = (u64)&memory;
    }

    expected = actual;
    u64 *r = expected.general;
    u32 expected_memory = memory;
    r[operands[0]] = cases[index].model(r[operands[1]], r[operands[2]], r[operands[3]], operands[4]);
    switch (cases[index].follower) {
    case 1: r[RAX] = (u32)r[RCX]; break;
    case 2: r[RAX] = (u32)(r[RAX] + r[RCX]); break;
    case 3: r[RAX] = (u32)(r[RAX] * r[RCX]); break;
    case 5: expected_memory += r[RSI]; break;
    }

    call_with(&actual, cases[index].code);
    for (int number = 0; number < 16; number++) {
        if (cases[index].free >> number & 1 && number != operands[0])
            r[number] = actual.general[number];
        if (cases[index].free >> (16 + number) & 1)
            memcpy(expected.vector[number], actual.vector[number], 16);
    }
    return memory == expected_memory && memcmp(&actual, &expected, sizeof actual) == 0;
}

int main(void) {
    int count = sizeof cases / sizeof *cases;
    for (int index = 0; index < count; index++) {
        for (int round = 0; round < 4; round++) {
            if (!agrees(index)) {
                printf("case %d differs\n", index);
                return 1;
            }
        }
    }
    printf("%d cases agree\n", count);
}
