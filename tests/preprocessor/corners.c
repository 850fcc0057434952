// Corners of macro expansion on which gcc and clang agree.
#define STR(...) #__VA_ARGS__
#define XSTR(...) STR(__VA_ARGS__)
#define CAT(a, b) a ## b
#define XCAT(a, b) CAT(a, b)
#define EMPTY
#define ID(x) x

// A macro does not expand within itself, even after it has been passed on.
#define self self + 1
#define ping pong(ping)
#define pong(x) x ping
self ID(self) ID(ID(self)) ping pong(1)
#define left(a) a * right
#define right(a) left(a)
left(2)(9)
#define open ID(open
open ) ;
#define later() now
#define DEFER(name) name EMPTY
DEFER(later)() ID(DEFER(later)())
ID(ID)(3) later /* between */
  () later
#define after 1
()

// Spaces, quotes and backslashes in strings.
STR(  a   +  /* c */ b  ) STR("a\n" '\\' '"') STR() STR(a
b) XSTR(a EMPTY b) XSTR(ID(a)ID(b)) XSTR(- ID(-)) XSTR(ID( a )b) STR(<: %> %:) STR(L"x" u8"y")
#define AROUND(x) [ x ][x]
XSTR(AROUND()) XSTR(AROUND( 1 ))

// Pasting, with empty operands.
#define THREE(a, b, c) a ## b ## c
THREE(1, 2, 3) THREE(, 4, 5) THREE(6, , 7) THREE(8, 9, ) THREE(, , 10) THREE(, , ) ;
CAT(<, <=) CAT(., 5) CAT(1e, +) CAT(L, 'a') CAT(EM, PTY) CAT(EMPTY, ) XCAT(x, __LINE__) CAT(a b, c d)
#define HASHES # ## #
XSTR(a HASHES b) CAT(se, lf) CAT(in, t)

// Tokens that meet stay apart.
#define PLUS +
+PLUS PLUS+ ID(a)ID(b) ID(1)ID(.) ID(/)ID(*) ID(-)ID(>) ID(L)"s" ID(.)ID(.)ID(.)

// Variable arguments.
#define GNU(format, ...) f(format, ## __VA_ARGS__)
#define NAMED(format, rest...) f(format, ##rest)
#define ONLY(...) g(0, ## __VA_ARGS__)
GNU(1) GNU(1, ) GNU(1, 2, 3) NAMED(1) NAMED(1, (2, 3), 4) ONLY() ONLY(EMPTY) ONLY(5)
#define OPT(a, ...) h(a __VA_OPT__(, (x) __VA_ARGS__))
#define OPT_PASTE(a, ...) a ## __VA_OPT__(b c) ## d
#define OPT_STR(...) #__VA_OPT__(a  __VA_ARGS__ b ## c)
OPT(1) OPT(1, ) OPT(1, EMPTY) OPT(1, 2, 3) OPT_PASTE(x) OPT_PASTE(x, 1) OPT_STR() OPT_STR(PLUS)
#define TWICE(x) x x
TWICE(__COUNTER__) STR(__COUNTER__) __COUNTER__ __INCLUDE_LEVEL__

// Line splices.
#def\
ine SPL\
IT(a) a +\
+ "st\
ring" /\
* comment *\
/ 1\
2
SPLIT(i) // goes on \
hidden
__LINE__

// Conditions.
#if -1 > 0u && -1 < 0 && (1 ? -1 : 0u) > 0 && -1 >> 63 == -1 && 0x8000000000000000 > 0 && 7 / -2 == -3
signs
#endif
#if 0 && 1 / 0 || (1 || 1 % 0) && (0 ? 1 / 0 : 2) == 2 && 'a' == 97 && '\377' < 0 && L'\xffff' == 65535
short circuits
#endif
#define HAS_ID defined(ID) && !defined UNKNOWN
#if HAS_ID && !int && 1 + 2 * 3 == 7 && (1 ? 2 : 0 ? 3 : 4) == 2 && 0b11 == 3 && ~0 == -1
defined
#endif
#if 0
  it's skipped "/*
# if garbage (
# else
  #unknown
# endif
/*
#else
*/
#elif 1
chosen
#elif 1 / 0
#else
#endif
/* first */ # /* second */ ifdef ID
%:define DIGRAPH <::>
DIGRAPH
#endif
ID(1
#ifdef EMPTY
  2
#else
  3
#endif
)
#if __has_include(<stddef.h>) && !__has_include("nowhere.h") && defined __has_include
found
#endif

#pragma push_macro("PLUS")
#undef PLUS
PLUS
#pragma pop_macro("PLUS")
PLUS
#define PRAGMA(text) _Pragma(#text)
before PRAGMA(pack(push, 2)) between ID(PRAGMA(weak name)) end
#line 500 "other.c"
__LINE__ __FILE__
