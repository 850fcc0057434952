// Where compilers differ, the values are gcc's.
#include "check.h"

struct pair { int a, b; };
struct box { struct pair p; int z; };
union either { int whole; struct { char x, y; } bytes; };
static const struct pair base = {1, 2};

#define BOXES {{.p = base, .p.b = 9}, {.p = {1, 2}, .p.b = 9}, {.p = base, .z = 1, .p = 7}, [3 ... 4].p = base, [3].p.b = 9}
#define UNIONS {[0 ... 1].bytes.x = 1, [0].bytes.y = 2, [2].whole = -1, [2 ... 3].bytes.y = 3, [4 ... 5].bytes = {1, 2}, [4].whole = 0}

static void check_overrides(struct box *b, union either *u) {
    static const int boxes[5][3] = {{0, 9}, {1, 9}, {7, 0, 1}, {0, 9}, {1, 2}};
    CHECK(!memcmp(b, boxes, sizeof boxes));
    CHECK(u[0].whole == 0x201 && u[1].whole == 1 && u[2].whole == 0x300 && u[3].whole == 0x300);
    CHECK(u[4].whole == 0 && u[5].whole == 0x201);
}

static void overrides(void) {
    static struct box fixed[] = BOXES, literal = {.p = (struct pair){1, 2}, .p.b = 9};
    static union either fixed_unions[] = UNIONS;
    struct box local[] = BOXES;
    union either local_unions[] = UNIONS;
    check_overrides(fixed, fixed_unions);
    check_overrides(local, local_unions);
    CHECK(literal.p.a == 1 && literal.p.b == 9);
}

static void wide_bit_fields(void) {
    static volatile struct { unsigned long a : 40, b : 33; long c : 40; } s = {0xffffffffff, 0, -1};
    CHECK((unsigned long)(s.a + 1) == 0 && s.a + 1L == 0x10000000000);
    CHECK((unsigned long)(s.a << 8) == 0xffffffff00 && (unsigned long)(s.b - 1) == 0x1ffffffff);
    CHECK((unsigned long)~s.b == 0x1ffffffff && (unsigned long)(s.b - s.a) == 1);
    CHECK(s.a == -1 && s.a == s.c && s.c < 0 && (double)(s.a * s.a) == 1 && sizeof(s.a + 0) == 8);
    CHECK(s.a++ == 0xffffffffff && !s.a && (s.a -= 2) == 0xfffffffffe);

    struct __attribute__((packed)) { char c : 3; __int128 a : 127; unsigned __int128 b : 70, d : 9; } w = {1, -5, -1, 3};
    static typeof(w) fixed = {1, -5, -1, 3};
    CHECK(!memcmp(&w, &fixed, sizeof w - 1) && w.a == -5 && (unsigned __int128)w.b >> 64 == 63);
    CHECK((w.a <<= 100) == (__int128)-5 << 100 && ++w.b == 0 && w.c == 1 && w.d == 3);
}

static void alloca_outlives_arrays(int n) {
    char *kept[4];
    for (int i = 0; i < 4; i++) {
        char outer[n];
        memset(outer, 'a' + i, n);
        {
            char inner[n];
            memcpy(inner, outer, n);
            kept[i] = memcpy(__builtin_alloca(n), inner, n);
            if (i % 2) continue;
        }
    }
    for (int i = 0; i < 4; i++) CHECK(kept[i][n - 1] == 'a' + i);
    // These are still released.
    for (int i = 0; i < 100000; i++) {
        volatile char large[n * 100];
        large[0] = 0;
    }
}

#pragma pack(push, outer, 0x2u)
#pragma pack(push, 01)
struct one { char c; int i; };
#pragma pack(pop)
struct two { char c; int i; };
#pragma pack(push, 0b100)
#pragma pack(pop, outer)
struct natural { char c; long i; };
struct __attribute__((packed, aligned(2))) model { char c; int i; };
struct __attribute__((copy((struct model *)0))) copied { char c; long i; };
int wide_aligned __attribute__((aligned(256))), like_it __attribute__((copy(wide_aligned)));

#pragma pvs(push)
#pragma redefine_extname measure strlen
unsigned long measure(const char *);

int main(int argc, char **argv) {
    overrides();
    wide_bit_fields();
    alloca_outlives_arrays(32 * argc);
    CHECK(sizeof(struct one) == 5 && sizeof(struct two) == 6 && sizeof(struct natural) == 16);
    CHECK(sizeof(struct copied) == 10 && __alignof__(like_it) == 256 && measure(argv[0]) == strlen(argv[0]));
    struct { unsigned small : 3; } field = {0};
    CHECK(__builtin_add_overflow_p(argc, 7, field.small) && !__builtin_add_overflow_p(argc, 6, field.small));
    __builtin_unwind_init();
    [[gnu::aligned(128)]] char spaced;
    CHECK((unsigned long)&spaced % 128 == 0);
    CHECK(__builtin_cpu_supports("sse2") && __builtin_cpu_supports("x86-64") && !__builtin_cpu_is("knm"));
}
