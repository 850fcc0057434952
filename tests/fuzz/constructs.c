enum small : unsigned char { A = 1, B [[deprecated]] = 0b1'0 };
constexpr int N = sizeof(enum small) + 2;
static_assert(N == 3);
bool f(typeof(nullptr) p, int) { auto x = 1.5f; typeof_unqual(x) a[N] = {}; return p == nullptr && a[B]; }

[[nodiscard("why")]] int f([[maybe_unused]] int x) {
    switch (x) { case 1 ... 3: x++; [[fallthrough]]; case 'a': int y = 2; return y; default: }
    alignas(32) static thread_local int z = 4;
    last: return alignof(long) + z + u8"é"[0] + U'a' + L"b" "c"[1];
}

struct __attribute__((packed, aligned(4))) s { char c; int a : 3, : 0; unsigned long b : 40; union { short h; float f; }; int rest[]; };
struct s one = {.a = -1, .b = 5, .f = 2, .rest = {1, 2}};
long f(struct s *p) { p->b += p->a++; return __builtin_offsetof(struct s, rest[2]) + p->h; }

typedef int v4 __attribute__((vector_size(16)));
typedef float f4 __attribute__((vector_size(16)));
typedef unsigned char b8 __attribute__((vector_size(8)));
v4 f(v4 a, f4 b, b8 c, int i) {
    a[i & 3] = c[2]; c = (c >> 1) + 3;
    return __builtin_shufflevector(a, a << 2, 0, 5, -1, 7) + __builtin_convertvector(b * 2, v4) + (a < 3) + __builtin_shuffle(a, (v4){1, 0, 3, 2}) / a;
}

long f(long a, int *p, double d) {
    register long r asm("r10") = 3;
    char zero;
    asm volatile("add %[x], %q0; inc%z1 %1" : "+&r"(a), "+m"(*p), "=@ccz"(zero) : [x] "ri"(r), "x"(d), "c"(2) : "cc", "memory", "rdx");
    asm goto("jc %l1" : : "g"(a) : : out);
    asm("" : "=a"(a), "=d"(r) : "0"(a), "n"(8));
out: return a + zero + r;
}

long double f(long double x, long double y, unsigned long u) {
    asm("fsqrt" : "=t"(x) : "0"(x), "u"(y) : "st(1)");
    return x > u ? __builtin_fabsl(x) : (__int128)y * 0x1.8p3L;
}

static void done(int *p) {}
int g(int) __attribute__((weak, visibility("hidden"), nonnull)), h(int) asm("other");
__attribute__((constructor(200), section(".text.a"), noinline, target("popcnt"))) void f(void) { int x __attribute__((cleanup(done))) = g(1); h(x); }
void also(void) __attribute__((alias("f")));
typedef int word __attribute__((mode(DI), may_alias));

int f(int n, int m, int a[static n][m]) {
    typedef int row[m + 1];
    row b[2], *p = b;
    for (int i = 0; i < n; i++) { char c[i + 1]; c[0] = 1; if (a[i][1]) continue; p++[0][0] = sizeof c; }
    return sizeof(row) + *(char *)__builtin_alloca(8) + (p - b);
}

int f(int x) {
    __label__ again;
    static void *table[] = {&&again, &&end};
    static int distance = &&end - &&again;
again: x = ({ int y = x ?: 2; do y--; while (y > 9); y; });
    goto *table[x & 1];
end: return _Generic(x, int: 1, char *: 2, default: 3) + __builtin_choose_expr(1, distance, 0.5);
}

struct p { int x, y[2]; char *s; } a[4] = {[1].y[1] = 2, 0, [2 ... 3] = {1, {2}, "text" + 1}}, *q = &(struct p){3};
char text[2][4] = {"abc", {'d'}}; int *inner = &a[1].y[1] + 1;
union u { long l; char c[8]; } f(int i) { struct p b[2] = {a[i], [1].x = i}; return (union u)(long)b[1].x; }

_Atomic int a; _Atomic(double) d; _Atomic struct pair { int x, y; } both;
int f(int *p, short *s) {
    d += a++; struct pair copy = both;
    __atomic_compare_exchange_n(p, &copy.x, 3, 0, 5, 2); __atomic_thread_fence(5);
    return __sync_fetch_and_nand(s, 1) + __atomic_add_fetch(p, 2, 0) + __atomic_load_n(s, 2);
}

_Complex double f(_Complex float a, _Complex int b, __float128 q) { __real__ a += 2.0if; return a * ~b / (a == b) + (double)(q * 2); }

struct two { long a; double b; };
double f(int n, ...) {
    __builtin_va_list a, b; __builtin_va_start(a, n); __builtin_va_copy(b, a);
    struct two t = __builtin_va_arg(b, struct two);
    return t.b + __builtin_va_arg(a, long double) + f(1, t, 2.f, "s");
}

int f(unsigned a, long b, char *p, float x) {
    short r; char buffer[16];
    __builtin_memcpy(buffer, p, 12); __builtin_memset(p, 0, 40); __builtin_prefetch(p, 0, 3);
    if (__builtin_expect(__builtin_mul_overflow(a, b, &r), 0)) __builtin_unreachable();
    return __builtin_clz(a) + __builtin_bswap16(r) + __builtin_object_size(buffer + 2, 1) + __builtin_constant_p(b)
        + __builtin_isnan(x) + __builtin_strlen("abc") + __builtin_types_compatible_p(int, long) + __builtin_x86_max_qb(a, 7);
}

typedef void (*handler)(int);
extern const volatile int (*(*table[3])(handler, ...))[2];
static inline int twice(int x) { return x + x; }
extern inline __attribute__((gnu_inline, always_inline)) int once(int x) { return twice(x); }
_Noreturn void stop(void);
int f(register char *restrict s) { while (*s++ != '\x41') if (!once(*s)) stop(); return (*table[1](0))[1] + __func__[0]; }

#pragma pack(push, 2)
struct s { char c; long l; __int128 w; } v = {1, -9223372036854775807L / 2 % 5, (__int128)1 << 100};
#pragma pack(pop)
#pragma weak f
enum { E = (1 ? 3 : 1 / 0) << 4, F = (int)2.5, G = sizeof v > 1 && -1 >> 1 }; char list[E][F];
unsigned __int128 f(int n) { return v.w >> n | v.w / 10 * v.l; }

void f(int *restrict a, const short *b, unsigned char *c, long n) {
    for (long i = 0; i < n; i += 1) a[i] += b[i + 2] * 3;
    for (int i = 15; i >= 0; i--) c[2 * i] = c[2 * i + 1] > 200 ? 255 : 0;
    for (unsigned i = 1; i != 64; i++) *a ^= b[i * 4] >> 2;
}

int f(int n) {
    int sum = 0, list[n];
    auto void later(int);
    void add(int x) { sum += x + list[0]; if (x > 1) later(x - 1); }
    void later(int x) { add(x); }
    int plain(int x) { return x; }
    int (*p)(int) = plain;
    add(n); return p(sum);
}

__attribute__((ms_abi)) double other(int, double, long, float, char);
__attribute__((ms_abi)) long mine(int a, _Float16 h) { return other(a, h, 3, h * h, 5); }
long g(long); long f(long x) { if (x) [[clang::musttail]] return g(x - 1); return 0; }
_Float16 half = 1.5f16;

_BitInt(37) f(unsigned _BitInt(3) a, _BitInt(100) b, void **buffer) {
    struct { _BitInt(9) field : 5; } s = {3wb};
    if (__builtin_setjmp(buffer)) return __builtin_clzg(a, 2) + __builtin_stdc_bit_ceil(a) + __builtin_popcountg(7uwb);
    return s.field + (b << a) / 3 + __builtin_has_attribute(s, aligned) + __builtin_add_overflow_p(a, 1, (char)0);
}
