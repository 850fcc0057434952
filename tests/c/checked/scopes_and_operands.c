// flags: -fms-extensions
// What a declaration or an operand means in unusual places. The values are gcc's.
#include <stdlib.h>
#include "check.h"

// What a parameter list declares lasts through the body.
enum { FIRST = 7 };
struct pair { char c; };
typedef int SECOND;
static int own_enumerators(enum { FIRST = 1, SECOND } e) { return 10 * FIRST + SECOND + e; }
static int own_tag(struct pair { int x[4]; } *p) { return sizeof(struct pair) + !p; }
static int completed(struct late *p) { struct late { int a, b; }; return sizeof *p; }
static int old_style(e) enum { THIRD = 4 } e; { return THIRD + e; }

// Before its `}`, an enumerator beyond `int` has the type of its value.
enum { UNSIGNED_LONG = 1UL << 40, IS_POSITIVE = -UNSIGNED_LONG > 0 };
enum { LONG = 0x80000000L, NEXT, SIZES = 10 * sizeof LONG + sizeof NEXT, IS_NEGATIVE = -LONG < 0 };

static void alignments(int n) {
    struct __attribute__((packed)) { char c; long x; struct { long y; } inner; } packed, *p = &packed;
    struct { char c; int x[2] __attribute__((aligned(32))); struct { _Alignas(8) char d; }; } spaced;
#pragma pack(push, 2)
    struct { char c; long x; } two;
#pragma pack(pop)
    _Alignas(64) char variable[n];
    CHECK(__alignof__(packed.x) == 1 && __alignof__((p->inner)) == 1 && __alignof__(p->inner.y) == 8);
    CHECK(__alignof__(spaced.x) == 32 && __alignof__(spaced.x[0]) == 4 && __alignof__(spaced.d) == 8);
    CHECK(__alignof__(two.x) == 2 && __alignof__(two.x + 0) == 8 && __alignof__(variable) == 64);
}

// These attributes concern the function that the result points at.
static void (__attribute__((noreturn)) *exit_function(void))(int) { return exit; }
static void (*__attribute__((noreturn)) *no_functions(void))(int) { return 0; }
// This one concerns the pointer.
static int *pointer __attribute__((mode(DI)));

static int jump_from_the_step(void) {
    int rounds = 0, visits = 0;
    for (int i = 0; i < 3; ({ if (visits == 1) goto inside; i++; })) {
        rounds++;
    inside:
        visits++;
    }
    return 10 * rounds + visits;
}

static int calls;
static int order(void) { return calls++, __ATOMIC_SEQ_CST; }

static void evaluation(int n) {
    int cell = 0, expected = 1;
    __atomic_store_n(&cell, 1, order());
    __atomic_thread_fence(order());
    CHECK(__atomic_compare_exchange_n(&cell, &expected, 2, !order(), order(), order()));
    CHECK(__atomic_load_n(&cell, order()) == 2 && __builtin_assume_aligned(&cell, 4, 0 * order()) == &cell);
    CHECK(calls == 7);
    CHECK(__builtin_types_compatible_p(int[n++], int[2]));
    _Alignas(int[n++]) int after = n;
    CHECK(after == 1);
}

static void static_variables(int x) {
    const int three = 3;
    const double half = .5;
    const char *const text = "abc";
    static const struct { int n; double d; const char *s; } copies = {three + 1, half, text + 1};
    CHECK(copies.n == 4 && copies.d == .5 && *copies.s == 'b');
    static int sizes[] = {sizeof((int[]){x, x}), _Generic((long){x}, long: 1), __builtin_choose_expr(1, 2, (int){x})};
    CHECK(sizes[0] == 8 && sizes[1] == 1 && sizes[2] == 2);
    static const float rounded[] = {-1.f16, (_Float16)(1024 + 1025)};
    CHECK(rounded[1] == 2048);
    static int labelled __asm__("by_its_label") __attribute__((used)) = 7;
    __asm__("movl by_its_label(%%rip), %0" : "=r"(x));
    CHECK(x == 7);
}

static void arrays_of_constants(int n) {
    int rows[2][3];
    const int (*second)[3] = &rows[1];
    CHECK(second - rows == 1 && HAS_TYPE(n ? rows : second, const int (*)[3]) && !HAS_TYPE(second, int (*)[3]));
    CHECK(__builtin_types_compatible_p(const int[2][3], int[][3]));
}

// Only `struct pair;` by itself would hide the outer tag.
static void outer_tags(void) {
    const struct pair;
    struct { int a; struct pair; } joined = {1, {2}};
    CHECK(sizeof(struct pair) == 1 && joined.c == 2);
}

static int wide_case(unsigned __int128 x) {
    switch (x) {
    case 1 ... (unsigned __int128)3 << 126: return 1;
    case -2 ... -1: return 2;
    }
    return 0;
}

static int six(void) { return 6; }
static int (*choose(void))(void) { return six; }
int chosen(void) __attribute__((ifunc("choose")));
int also_chosen(void) __attribute__((alias("chosen")));

int main(int argc, char **argv) {
    CHECK(own_enumerators(0) == 12 && own_tag(0) == 17 && completed(0) == 8 && old_style(1) == 5 && FIRST == 7);
    CHECK(IS_POSITIVE && SIZES == 88 && IS_NEGATIVE);
    alignments(argc);
    exit_function();
    no_functions();
    CHECK(sizeof *pointer == 4 && jump_from_the_step() == 34 && ({ argc;; }) == 1);
    evaluation(argc);
    static_variables(argc);
    arrays_of_constants(argc);
    outer_tags();
    CHECK(also_chosen() == 6);
    CHECK(wide_case(0) == 0 && wide_case((unsigned __int128)1 << 127) == 1 && wide_case(-3) == 0 && wide_case(-1) == 2);
}
