// Functions inside functions, required tail calls, and builtins that few programs use.
#include <pthread.h>
#include <stdlib.h>

#include "check.h"

struct big { long a[5]; };

static int nested(int n, struct big big) {
    int sum = 0, squares[n], sorted[] = {3, 1, 2};
    goto start;
    auto int is_odd(int);
    void add(int amount) { sum += amount + big.a[4]; }
    int is_even(int x) { return add(1), x == 0 || is_odd(x - 1); }
    int is_odd(int x) { return x != 0 && is_even(x - 1); }
    struct big many(int a, int b, int c, int d, int e, int f, int n) {
        return (struct big){{a + b + c + d + e + f + n, squares[1], sum}};
    }
    int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
start:
    for (int i = 0; i < n; i++) {
        int square(void) { return i * i + n; }
        squares[i] = square();
    }
    qsort(sorted, 3, sizeof *sorted, order);
    CHECK(sorted[0] == 1 && sorted[2] == 3 && is_even(4) && sum == 3 * (1 + big.a[4]));
    // Each call of the outer function has its own variables.
    int inner = n > 2 ? nested(n - 1, big) : 0;
    struct big result = many(1, 2, 3, 4, 5, 6, 7);
    CHECK(result.a[0] == 28 && result.a[1] == n + 1 && result.a[2] == sum);
    return inner + ({ int twice(int x) { return 2 * x + n; } twice(10); });
}

// Ten million frames would overflow the stack.
static short pong(long, short);
static short ping(long n, short sum) {
    if (n == 0) return sum;
    __attribute__((musttail)) return pong(n - 1, sum + 1);
}
static short (*volatile next)(long, short) = ping;
static short pong(long n, short sum) {
    volatile int local[4] = {2};
    if (n) [[clang::musttail]] return next(n - 1, sum - local[0]);
    return sum;
}
static void spin(long *n) {
    if (--*n == 0) return;
    [[gnu::musttail]] return spin(n);
}

static void *buffer[5];
__attribute__((noinline)) static void leave(void) { __builtin_longjmp(buffer, 1); }
static int jumps(int x) {
    volatile int count = 0;
    if (__builtin_setjmp(buffer) == 1) count += x;
    if (count < 10) leave();
    return count;
}

// libffi reads the static chain so.
void *chain(void) {
    register void *value __asm__("r10");
    return value;
}
__attribute__((naked)) static void *with_chain(void *value) { __asm__("mov %rdi, %r10; jmp chain"); }

__attribute__((aligned(32), section(".data.x"))) int placed;
struct __attribute__((packed)) tight { char c; int i; };
_Static_assert(__builtin_has_attribute(placed, aligned(32)) && !__builtin_has_attribute(placed, aligned(8)), "");
_Static_assert(__builtin_has_attribute(placed, section) && !__builtin_has_attribute(placed, weak), "");
_Static_assert(__builtin_has_attribute(struct tight, packed) && __builtin_has_attribute(abort, __noreturn__), "");

// gnulib's tests assert such things.
_Static_assert(__builtin_add_overflow_p(0x7fffffff, 1, 0) && !__builtin_add_overflow_p(0x7fffffff, -1, 0), "");
_Static_assert(__builtin_sub_overflow_p(0u, 1u, 0u) && __builtin_mul_overflow_p(1L << 32, 1L << 31, 0L), "");
_Static_assert(!__builtin_mul_overflow_p(1L << 32, 1L << 31, 0UL) && __builtin_sub_overflow_p(0, 1, (unsigned __int128)0), "");
_Static_assert(__builtin_mul_overflow_p((unsigned __int128)1 << 127, -2, (__int128)0), "");

// Constants follow Annex G, as the library's functions do at run time.
#define INF __builtin_inf()
#define NAN __builtin_nan("")
static int is_same(double a, double b) { return a == b || (a != a && b != b); }
#define COMPLEX(a, b, op, c, d) { \
    static const _Complex double folded = __builtin_complex(a, b) op __builtin_complex(c, d); \
    volatile _Complex double run = __builtin_complex(a, b); \
    run op##= __builtin_complex(c, d); \
    CHECK(is_same(__real__ folded, __real__ run) && is_same(__imag__ folded, __imag__ run)); }

int main(void) {
    CHECK(nested(3, (struct big){{[4] = 10}}) == 45);
    long turns = 10000000;
    CHECK(ping(turns, 0) == (short)-5000000 && (spin(&turns), turns == 0));
    CHECK(jumps(4) == 12 && with_chain(buffer) == buffer);
    CHECK(__builtin_thread_pointer() == (void *)pthread_self() && __builtin_ia32_rdtsc() > 1);
    CHECK((long)__builtin_alloca_with_align(3, 8 * 256) % 256 == 0);
    COMPLEX(NAN, INF, *, NAN, INF) COMPLEX(-INF, NAN, *, 2., -3.) COMPLEX(NAN, 1., *, 2., 3.)
    COMPLEX(1., -2., /, 0., 0.) COMPLEX(NAN, INF, /, 1., 0.) COMPLEX(1., 0., /, NAN, -INF) COMPLEX(INF, 0., /, INF, 1.)
}
