// Declarators, scopes, linkage and attributes.
#define _GNU_SOURCE
#include <complex.h>
#include <ctype.h>
#include <error.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <wchar.h>

// What is not supported is no error while nothing uses it.
typedef float vector __attribute__((vector_size(16)));
static inline vector add_vectors(vector a, vector b) { { return a + b; } }
static inline double real_part(double _Complex z) { return __real__ z; }
static inline int read_counter(void) { int x; __asm__("rdtsc" : "=a"(x)); return x; }
extern int missing;
static inline int reads_missing(void) { static int *p = &missing; return *p; }

typedef int T, (*Callback)(int), Row[3];

// Both tokens come from one argument, and so have one place.
#define TYPED(name) name##_t name
typedef int count_t;
struct Counter { TYPED(count); };
int count_of(TYPED(count)) { return (struct Counter){count}.count; }

static int twice(T T) { return T * 2; }
static int (*pick(int which))(int) { return which ? twice : abs; }
static int apply(int (int), const Row);
static int apply(int f(int), const int row[static const 3]) { return (**f)(row[2]); }

inline int square(int x) { return x * x; }
extern int square(int);
extern inline __attribute__((gnu_inline, always_inline)) int cube(int x) { return x * square(x); }

int renamed(void) __asm__("other_name");
int renamed(void) { return 4; }
int by_label(void) __asm__("other_name");
int aliased(void) __attribute__((alias("other_name")));
extern int absent(void) __attribute__((weak));
static int weakly(void) __attribute__((weakref("also_absent")));
int pragma_absent(void);
#pragma weak pragma_absent

static int first __attribute__((section("table"), used)) = 5;
extern int __start_table[], __stop_table[];
__attribute__((constructor(200))) static void later(void) { puts("later"); }
__attribute__((constructor(101))) static void sooner(void) { puts("sooner"); }
__attribute__((destructor)) static void last(void) { puts("last"); }

typedef union { int *number; const char *text; } Either __attribute__((transparent_union));
static int first_byte(Either either) { return either.text ? *either.text : -1; }

static int as_member(Either);
static int as_member(const char *text) { return text[1]; }

static void report(const char *format, ...) {
    va_list list, again;
    va_start(list, format);
    va_copy(again, list);
    vprintf(format, list);
    vprintf(format, again);
    va_end(again);
    va_end(list);
}

static int next(void) { static int count = 10; return count++; }
int shadowed = 1, größe = 2, $dollar = 3;
_Static_assert(__builtin_types_compatible_p(Row, int[]) && !__builtin_types_compatible_p(char, signed char), "");

int main(void) <%
    Row row = {1, 2, -3};
    Callback callback = pick(0);
    printf("%d %d %d\n", apply(pick(1), row), callback(2<:row:>), cube(3));
    printf("%d %d %d %d %d\n", by_label(), aliased(), !absent, !weakly, !pragma_absent);
    printf("%td %d %d %d\n", __stop_table - __start_table, first_byte("A"), first_byte(row), first_byte(NULL));
    report("%d %g %s %d %d %d %d %d %g\n", 1, 2.5f, __func__, 4, 5, 6, 7, 8, 9.0);
    printf("%d\n", as_member("xy"));
    int shadowed = 2;
    {
        extern int shadowed;
        struct tag { char c; };
        { struct tag; struct tag { long l; } T; printf("%zu\n", sizeof T); }
        enum { T = sizeof(struct tag) };
        printf("%d %d %d\n", shadowed, T, größe + $dollar);
    }
    typeof(row) copy = {next()};
    __typeof__(int *) p = copy, q = p + 1;
    T: printf("%d %d %d\n", shadowed, q[-1], next());
    printf("%d %d %d\n", __builtin_choose_expr(sizeof(T) == 4, 1, "no"), __builtin_constant_p(3 * 4),
           __builtin_constant_p(next()));
    __builtin_printf("%d %d %x %d\n", __builtin_strcmp("a", "a"), toupper(shadowed + 'a'), htons(shadowed), btowc(shadowed));
    struct sockaddr_in address = {.sin_family = AF_INET};
    printf("%d %d\n", bind(-1, &address, sizeof address), __builtin_return_address(0) != __builtin_frame_address(0));
%>
