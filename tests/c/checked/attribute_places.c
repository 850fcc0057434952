// What an attribute does to a layout depends on where it stands. The sizes and alignments are gcc's.
#include "check.h"

#define A(n) __attribute__((aligned(n)))
#define P __attribute__((packed))
#define LAYOUT(size, align, ...) do { __VA_ARGS__; CHECK(sizeof(T) == size && _Alignof(T) == align); } while (0)

int main(void) {
    LAYOUT(128, 64, typedef struct { char c; int * A(64) p; } T);
    LAYOUT(16, 8, typedef struct { char c; int (A(64) *p); } T);
    LAYOUT(16, 8, typedef struct { char c; int * A(64) *p; } T);
    LAYOUT(10, 2, typedef struct { char c; int * A(2) p; } T);
    LAYOUT(128, 64, typedef struct { char c; int A(64) *p; } T);
    LAYOUT(4, 32, typedef int T A(32); typedef int T A(16); typedef int T);
    LAYOUT(4, 4, typedef enum A(16) { X } T);
    LAYOUT(4, 4, typedef enum { X } A(16) T);
    LAYOUT(8, 4, typedef P struct { char c; int i; } T);
    LAYOUT(8, 4, typedef struct { char c; int i; } T P);
    LAYOUT(4, 2, typedef struct { char c; int i : 9 __attribute__((mode(HI))); } T);
    LAYOUT(1, 1, struct A(32) f; typedef struct f { char c; } T);
    LAYOUT(8, 4, struct P f; typedef struct f { char c; int i; } T);
    LAYOUT(12, 32, typedef int T[3] A(32));
    LAYOUT(9, 1, typedef int I A(1); typedef struct { char c; I i[2]; } T);
    LAYOUT(5, 1, typedef int I A(16); typedef struct P { char c; I i; } T);
    LAYOUT(32, 16, typedef int I A(16); typedef struct { char c; I i : 3; } T);
    LAYOUT(9, 1, typedef long I A(1); typedef struct { char c; I i : 60; } T);
    LAYOUT(18, 1, typedef struct { char c; int : 3 A(16); char d; } T);
    LAYOUT(17, 1, typedef struct { char c; int : 0 A(16); char d; } T);
    LAYOUT(5, 1, typedef struct P { char c; int : 0; char d; } T);
    LAYOUT(12, 4, typedef struct { char c; P struct { char d; int i; }; } T);
    LAYOUT(12, 4, typedef struct { char c; A(32) struct { char d; int i; }; } T);
    LAYOUT(64, 32, typedef struct { char c; _Alignas(32) struct { char d; int i; }; } T);
    LAYOUT(16, 1, typedef int __attribute__((vector_size(16), aligned(1))) T);
    LAYOUT(16, 16, typedef int __attribute__((aligned(1), vector_size(16))) T);
    LAYOUT(1, 1, typedef int __attribute__((mode(QI), vector_size(8))) V; V v; typedef typeof(v[0]) T);
    LAYOUT(1, 1, typedef enum __attribute__((mode(QI))) { X } T);
    LAYOUT(1, 1, enum e { X }; typedef enum e __attribute__((mode(QI))) T);
    LAYOUT(5, 1, typedef struct { char c; int i [[gnu::packed]]; } T);
    LAYOUT(5, 1, typedef struct [[gnu::packed]] { char c; int i; } T);
    LAYOUT(32, 16, typedef struct { char c; [[gnu::aligned(16)]] int i; } T);
    LAYOUT(16, 8, typedef struct { char c; _Atomic struct { char a[3]; } x; _Atomic struct { char a[8]; } y; } T);
    LAYOUT(32, 16, typedef struct { char c; _Atomic _Complex double x; } T);
    LAYOUT(1, 16, struct u; typedef struct u U A(16); struct u { char c; }; typedef U T);
    LAYOUT(8, 8, struct u; typedef struct u U A(2); struct u { long c; }; typedef U T);
    LAYOUT(4, 4, int x A(64); typedef typeof(x) T);
    LAYOUT(4, 4, typedef int I A(64); I x; typedef typeof(x + 0) T);
    LAYOUT(4, 4, typedef int I A(64); typedef typeof((I)1) T);
    LAYOUT(12, 4, typedef struct { char c; int a A(2), b; } A(2) T);
    LAYOUT(8, 8, typedef union { char c; long l : 3; } T);
    LAYOUT(2, 1, typedef union P { char c; long l : 13; } T);
    LAYOUT(16, 16, typedef struct { char c; __int128 l : 3; } T);
#pragma pack(2)
    LAYOUT(6, 2, typedef struct { char c; int i A(16); } T);
    LAYOUT(8, 8, typedef struct { char c; int : 0; char d; long l : 3; } A(8) T);
    LAYOUT(2, 2, typedef struct P { char c; long l : 3; } T);
}
