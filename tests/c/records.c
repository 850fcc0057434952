// The layout of structures and unions, bit-fields, and records as values.
#include <stdalign.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

static void dump(const void *start, size_t size, size_t align) {
    printf("%zu/%zu ", size, align);
    for (size_t i = 0; i < size; i++) printf("%02x", ((const unsigned char *)start)[i]);
    puts("");
}

// Sets each member at run time and in a static initialiser, and reads them back.
#define LAYOUT(...) do { \
    typedef __VA_ARGS__ T; \
    static T fixed = {.a = 1, .b = -3, .c = 0x12345678987}; \
    T x; volatile long value = 0x12345678987; \
    memset(&x, 0x55, sizeof x); \
    x.a = 1; x.b = -3; \
    printf("%ld ", (long)(x.c = value)); printf("%ld ", (long)x.b++); printf("%ld ", (long)(x.c -= 9)); \
    printf("%ld %ld %ld %d\n", (long)x.a, (long)x.b, (long)x.c, x.b - 9 < 0); \
    dump(&x, sizeof x, alignof(T)); dump(&fixed, sizeof x, alignof(T)); \
} while (0)
#define PACKED __attribute__((packed))

typedef int loose __attribute__((aligned(1)));
struct point { int x, y; char name[5]; };
struct outer { int tag; union { struct { short low, high; }; int both; }; struct point point; long rest[]; };

static struct point moved(struct point p, int by) { p.x += by; p.name[0] = 'm'; return p; }

static void layouts(void) {
    LAYOUT(struct { char a; int b; long c; });
    LAYOUT(struct { int a : 1, b : 3, c : 20; });
    LAYOUT(struct { unsigned a : 7, b : 31, c : 32; });
    LAYOUT(struct { _Bool a : 1; signed char b : 8; long c : 60; });
    LAYOUT(struct { char a; int : 0; short b : 9; long : 3; char c; });
    LAYOUT(struct { char a; long : 20; char b, c; });
    LAYOUT(struct PACKED { char a : 3; int b : 30; long c : 63; });
    LAYOUT(struct { char a; int b PACKED; alignas(32) short c; });
    LAYOUT(struct { char a; loose b; int c : 5 __attribute__((aligned(8))); });
    LAYOUT(struct { char a; short b; int c; } PACKED __attribute__((aligned(4))));
    LAYOUT(union { char a; int b : 5; long c : 41; });
#pragma pack(push, 2)
    LAYOUT(struct { char a; int b; long c; });
    LAYOUT(struct { char a; int b : 30; long c : 50; });
#pragma pack(push, inner, 1)
    LAYOUT(struct { char a : 2; int : 0; int b : 17; alignas(8) int c; });
#pragma pack(pop, inner)
    LAYOUT(struct { char a; int b; char c; });
#pragma pack(pop)
    LAYOUT(struct { char a; int b; char c; });
}

int main(void) {
    layouts();
    struct point a = {1, 2, "abcd"}, b, c;
    c = b = moved(a, 10);
    b.y = 7;
    printf("%d %d %s %s %d\n", a.x, c.x, a.name, moved(c, 1).name, (a.x ? b : c).y);
    a = (struct point){a.y, a.x};
    printf("%d %d %d\n", a.x, a.y, (b, c).y);
    struct outer o = {.low = 1, .high = 2};
    int index = 3;
    printf("%x %zu %zu %zu %zu\n", o.both, sizeof o, offsetof(struct outer, high),
           offsetof(struct outer, point.name[2]), offsetof(struct outer, rest[index]));
    struct {} empty, other = empty;
    alignas(64) char aligned[3];
    printf("%zu %d %zu\n", sizeof other, (int)((size_t)aligned % 64), __alignof__(aligned));
    union number { int i; double d; } n = (union number)2.5;
    printf("%g\n", n.d);
    return 0;
}
