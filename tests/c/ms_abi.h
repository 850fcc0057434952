// Functions with the calling convention of Windows. `tests/c.rs` gives each side to another compiler.
#define MS __attribute__((ms_abi))
typedef struct { char c[3]; } three;
typedef struct { float x, y; } eight;
typedef struct { long a[3]; } large;
typedef float lanes __attribute__((vector_size(16)));

#define TYPES T(char, -3) T(short, -300) T(long, 1L << 40) T(float, 1.5f) T(double, -2.25) T(__int128, (__int128)7 << 70) \
    T(three, (three){"abc"}) T(eight, (eight){1, 2}) T(large, (large){{4, 5, 6}}) T(lanes, (lanes){1, 2, 3, 4})

#ifdef CALLEE
#include <stdio.h>
#include <string.h>
#define T(type, ...) MS type pick_##type(type a, double b, int c, type d, float e, type f) { \
    printf("%g %d %g %d %d\n", b, c, e, memcmp(&a, &d, sizeof a), memcmp(&a, &f, sizeof a)); \
    memset(&a, 0, sizeof a); \
    return f; }
TYPES
MS void call_back(int (MS *function)(int, float), int *result) { *result = function(3, 4); }
#else
#include <stdio.h>
#include <string.h>
#define T(type, ...) type pick_##type(type, double, int, type, float, type) MS;
TYPES
#undef T
void MS call_back(int (MS *)(int, float), int *);
static MS int product(int a, float b) { return a * b; }

// The values here stay in the registers that only Windows preserves.
static MS __attribute__((noinline)) double keeps(double x, long y) {
    int result;
    call_back(product, &result);
    return x * result + y;
}

int main(int count, char **words) {
#define T(type, ...) { type given = __VA_ARGS__, back = pick_##type(given, 0.5, 9, given, -8, given); \
    printf(#type " %d\n", memcmp(&given, &back, sizeof back)); }
    TYPES
    printf("%g\n", keeps(count + 0.5, count + 100));
}
#endif
