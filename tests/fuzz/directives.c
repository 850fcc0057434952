#define TEXT(...) #__VA_ARGS__
#define JOIN(a, b) a ## b
#define LIST(first, ...) f(first __VA_OPT__(, TEXT(__VA_ARGS__) ## __VA_ARGS__), 0)
#define OLD(format, rest...) g(format, ## rest)
LIST(1) OLD("a") OLD("b", JOIN(1, e), JOIN(<, <=), JOIN(,)) TEXT( "a\n" '"'  b )

#if defined(A) || !defined B && (1 ? 2 : 3 / 0) << 4 > -1u % 7 || 'a' * L'\377' - 0x10 / 0b1'1
one
#elifdef A
#elifndef B
#elif true
#else
#error never
#endif

#if __has_include(<stddef.h>) && __has_include_next("none.h") + __has_attribute(packed)
#endif
#if __has_c_attribute(gnu::unused) && __has_builtin(__builtin_expect) || __has_embed("directives.c" limit(1))
#endif
#define HEADER <stdbool.h>
#include HEADER
#include_next "iso646.h"

#embed "directives.c" limit(2 + 1) prefix(1,) suffix(, 2) if_empty(0) gnu::offset(4)
#embed <stdbool.h> __limit__(0) if_empty((3))

#line 70 "other\\name.c"
__LINE__ __FILE__ __COUNTER__ __INCLUDE_LEVEL__ __BASE_FILE__ __FILE_NAME__ __TIMESTAMP__
# 5 "system.h" 1 3
#warning careful
# 9 "" 2
#ident "text"

#define SAY(x) _Pragma(#x)
#pragma push_macro("SAY")
SAY(pack(push, 2)) _Pragma(L"GCC diagnostic ignored \"-Wall\"")
#undef SAY
#pragma pop_macro("SAY")
#pragma GCC poison bad
#pragma GCC warning "text"
#pragma STDC FENV_ACCESS ON

#define SELF(x) SELF(x) OTHER
#define OTHER(x) SELF(x x)
#define OPEN SELF(
SELF(SELF)(1)(2) OPEN 3) spl\
it /* a
b */ // c\
d
%:define DIGRAPH(a, b) <: a %:%: b %: a :>
DIGRAPH(u8, "s") 1.e+5x .5 \u00e9t\U000000e9 $name R"x(raw)x" ??=
