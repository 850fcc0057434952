//! What is refused, where the error points, and what it says.

use rayon::prelude::*;

use super::{Sandbox, compile};

/// Each line is a program, with `@` before the token at fault, and then a part of the message.
const INVALID: &str = r#"
int f(void) { return @x; } => the name `x` is not declared
int count; int f(void) { return @cuont; } => did you mean `count`?
@size_t n; => the type `size_t` is not declared
void f(void) { @FILE f; } => the type `FILE` is not declared
void f(@FILE *f); => the type `FILE` is not declared
int a[@-1]; => is negative
int a[1 @- 2 * !(sizeof(long) == 4)]; => is negative
int n; int @a[n]; => must be a constant
int a[@1.5]; => must be an integer
char a[1ul @<< 63]; => too large
struct s; int n = @sizeof(struct s); => is incomplete
struct s @v; => is incomplete
void f(void) { void @v; } => is incomplete
typedef int t; int n = sizeof((t)@); => expected an expression
struct s { int a; } v; int f(void) { return v.@b; } => has no member `b`
struct s { int a; } *p; int f(void) { return p.@a; } => reached with `->`
struct s { int a, @a; }; => duplicate member
struct s { struct s @inner; }; => is incomplete
struct s { int @a[]; int b; }; => must be the last
int @a[3] __attribute__((mode(QI))); => does not suit the type
int __attribute__((mode(QI))) *@p; => does not suit the type
int *f(int x) { static int *p = (int[]){@x}; return p; } => not a constant
void f(void) { const volatile int k = 1; static int n = @k; } => not a constant
void f(enum { A } e); int n = @A; => not declared
struct s { int @a : 33; }; => from 1 to 32
struct s { float @a : 3; }; => integer type
struct s { int a; }; struct @s { int a; }; => already defined
struct s { int a; }; union @s *p; => already stands for
struct s { int a : 3; } v; int *p = @&v.a; => no address
enum { A, @A }; => already declared
int x; enum { A = @x }; => integer constant
int x; long @x; => another type
int f(int); int @f(long); => another type
int f(char); int @f(); => another type
int x = 1; int @x = 2; => already defined
void f(void) {} void @f(void) {} => already defined
int x; static int @x; => `static`
typedef int t; int @t; => already declared
void f(int a) { int @a; } => already declared
void f(int a, int @a); => already declared
void f(int, void@); => stand alone
@long long long x; => do not make a type
@unsigned float x; => do not make a type
struct s { int a; } @int x; => already has a type
static @extern int x; => storage class
int @f(void)[3]; => cannot return
int @a[3](void); => cannot hold functions
int x; int y = @x; => not a constant
int x, y; long d = (long)&x @- (long)&y; => not a constant
_Thread_local int x; int *p = &@x; => not a constant
int a[2] = {@[2] = 1}; => outside the array
int a[2] = @3; => needs braces
struct s { int a; } v = {.@b = 1}; => has no member
void f(int n) { int @a[n] = {1}; } => cannot have an initialiser
void f(void) { 1 @= 2; } => only an object
void f(const int x) { x@++; } => read-only
struct s { const int a; } v, w; void f(void) { v @= w; } => read-only
int a[2], b[2]; void f(void) { a @= b; } => array cannot
void f(void) { register int x; @&x; } => `register`
int f(int x) { return @*x; } => a pointer is needed
int f(int x) { return x@[1]; } => neither an array
int f(int x) { return @x(); } => not a function
int g(int); int f(void) { return @g(1, 2); } => `g` takes 1 argument, but this call has 2
void g(void); int f(void) { return @g(); } => `void` cannot be converted to `int`
int f(double x) { return x @% 2; } => `%` cannot take `double` and `int`
int f(int *p, char *q) { return p @- q; } => `int *` and `char *`
void f(int (*p)[2]) { double d = @p; } => `int (*)[2]` cannot be converted
void *f(double d) { return @(void *)d; } => cannot be cast
struct s { int a; } v; void f(void) { if (@v) ; } => a number or a pointer
struct s { int a; } v; void f(int c) { c @? v : 1; } => do not match
void f(void) { @break; } => inside a loop
void f(int x) { switch (x) { @continue; } } => inside a loop
void f(void) { @case 1:; } => inside a `switch`
void f(int x) { switch (x) { case 1 ... 5: @case 3:; } } => already has a case
void f(int x) { switch (x) { default: @default:; } } => already has a `default`
void f(void) { goto @nowhere; } => is not defined
void f(void) { a: @a:; } => already defined
void f(int n) { goto @in; int a[n]; in:; } => cannot enter the scope
void f(int n) { switch (n) { int a[n]; @case 1:; } } => cannot enter the scope
void f(void) { goto @in; ({ in: 1; }); } => cannot enter a statement expression
int x = (@{ 1; }); => inside a function
void f(int n) { __builtin_va_list l; @__builtin_va_start(l, n); } => takes `...`
@_Static_assert(sizeof(int) == 8, "wide"); => static assertion failed: wide
int x = @_Generic(1.0, int: 1); => no case for `double`
_Alignas(@3) int x; => power of two
int x __attribute__((unavailable("gone"))); int *p = &@x; => unavailable: gone
_Complex double z; int f(void) { return z @< 1; } => `<` cannot take `_Complex double` and `int`
int __attribute__((vector_size(8))) v; void f(void) { v @+ 1.5; } => `+` cannot take
int __attribute__((vector_size(8))) v; int f(void) { return @(int)v; } => cannot be cast
int f(void) { return @__builtin_cpu_supports("avx3"); } => does not know `avx3`
int f(int n, ...) { return @__builtin_va_arg_pack_len(); } => only an inline function
void f(int x) { __asm__("" : @"r"(x)); } => of an output has `=` or `+`
void f(int x) { __asm__("" : "=r"(x @+ 1)); } => an output must be an object
struct { char c[99]; } s; void f(void) { __asm__("" : "=r"(@s)); } => no register holds
void f(void) { __asm__ goto("" :::: @gone); } => is not defined
void f(void) { int @x __attribute__((section("a"))); } => no section
void f(void) { static void @g(void) {} } => is a `}` missing
void f(void) { auto void @g(void); g(); } => never defined
void f(void) { void g(void) {@} => is a `}` missing before `g`?
void f(void **b) { __builtin_longjmp(b, @2); } => must be 1
int x = @09; => not a digit
int x = @1lul; => no suffix
double x = @1e+; => exponent
int x = @''; => empty
char *s = @"open; => closing `"` is missing
void f(void) @{ => the file ends
int f(int a@， int b); => U+FF0C
char *s = @“text”; => U+201C
"#;

/// The same, for what gcc accepts.
const UNSUPPORTED: &str = r#"
int f(void) { return @__builtin_flt_rounds(); } => the builtin
_Decimal32 g(void); void f(void) { @g(); } => `_Decimal32`
typedef __int128 v __attribute__((vector_size(16))); v a; void f(void) { a @= a; } => vector_size(16)
struct s { _Decimal32 z; }; void f(struct s @v) {} => `struct s`
int x __attribute__((@alinged(8))); => did you mean `aligned`?
void f(void) __attribute__((@ms_hook_prologue)); => the attribute `ms_hook_prologue`
void f(void) __attribute__((@target("no-sse2"))); => in `target`
static inline void g(void) { _Decimal32 h; @h; } void f(void) { g(); } => `_Decimal32`
register long @base __asm__("r14"); => named registers
void (*f(int x))(void) { void g(void) { x++; } return @g; } => would need an executable stack
void (*f(int x))(void) { void g(void) { x++; } void h(void) { g(); } return &@h; } => executable stack
void f(void) { void g(void) { void @h(void) {} } } => nested twice
int f(int n) { int a[n][n]; int g(void) { return @a[0][0]; } return g(); } => variable size
int g(void); int x = __builtin_has_attribute(g, @pure); => asking whether this is `pure`
void f(int n) { struct { int @a[n]; } v; } => members of variable size
struct { char a[1L << 58], @b[1L << 58]; } *p; => too large
extern inline __attribute__((gnu_inline, always_inline)) void g(void) { _Decimal32 h; @h; } void f(void) { g(); } => `_Decimal32`
void f(int i) { static short t[] = {&&b @- &&a}; a: goto *(&&a + t[i]); b:; } => 4 or 8 bytes
void *f(void) { return @__builtin_apply_args(); } => the builtin
int f(void) { return @__builtin_x86_max_bq(1, 2); } => did you mean `__builtin_x86_max_qb`?
int __builtin_x86_none(int); int f(void) { return @__builtin_x86_none(1); } => has no builtin
int f(void) { return @__builtin_x86_max_qb(1); } => it is `int __builtin_x86_max_qb(int, int)`
int f(int *p) { return __builtin_x86_max_qb(1, @p); } => argument 2 of `__builtin_x86_max_qb` must be an integer
long @__builtin_x86_max_qb(long, long); => does not match
"#;

/// Checks each case of a table, and whether gcc accepts it.
fn check(table: &str, is_valid: bool) {
    let cases: Vec<_> = table.trim().lines().map(|line| line.split_once(" => ").unwrap()).collect();
    let judge = |&(marked, wanted): &(&str, &str)| {
        let source = marked.replace('@', "");
        let gcc = Sandbox::with(&[("a.c", &source)])
            .run("cc", &["-std=gnu17", "-Wno-error=implicit-function-declaration", "-c", "a.c"]);
        let Err(error) = compile(&source) else { return Some(format!("{marked}: accepted")) };
        let text = format!("{} {}", error.message, error.notes.join(" "));
        let is_right = Some(error.span.start) == marked.find('@') && text.contains(wanted);
        (!is_right || (crate::cc_is_gcc() && (gcc.status == 0) != is_valid))
            .then(|| format!("{marked}: {text} at {:?}; gcc gave {}", error.span, gcc.status))
    };
    let failures: Vec<String> = cases.par_iter().filter_map(judge).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn invalid_programs_are_refused_as_by_gcc() {
    check(INVALID, false);
}

#[test]
fn unsupported_programs_are_refused_where_they_use_it() {
    check(UNSUPPORTED, true);
}

/// The preprocessor changes spaces, comments and macros, and the error must undo that.
#[test]
fn errors_point_into_the_original_line() {
    let prelude = "#include <stdio.h>\n#define ADD(a, b) ((a) + (b))\n#define BAD (1 + nothing)\n";
    for (marked, message) in [
        ("int   f(int x)  {\treturn /* é */  x  +   @y; }", "`y`"),
        ("int f(int x) { return ADD(x,   EOF) +  @y  + EOF; }", "`y`"),
        ("int f(int x) { return ADD(x,\n    /* here */ @y); }", "`y`"),
        ("int f(int x) { return x +  @BAD; }", "`nothing`"),
        ("/* one\n two */ int f(void) {  return  @1\n}", "expected `;` after this"),
        ("int f(int x) { return  ADD(x, x)@； }", "U+FF1B"),
        ("int f(void) { return printf(\"%d\",  EOF@，2); }", "U+FF0C"),
    ] {
        let before = &format!("{prelude}{}", marked.split('@').next().unwrap());
        let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
        let place = format!("é.c:{}:{column}", before.split('\n').count());
        let clean = format!("{prelude}{}\n", marked.replace('@', ""));
        for source in [format!("\u{feff}{}", clean.replace('\n', "\r\n")), clean] {
            let stderr = Sandbox::with(&[("é.c", &source)]).tdcc(&["-c", "é.c"]).failure();
            assert!(stderr.contains(&place) && stderr.contains(message), "{place}\n{stderr}");
        }
    }
}

#[test]
fn pragmas_that_change_the_meaning_are_refused() {
    for pragma in ["scalar_storage_order big-endian", "STDC FENV_ROUND FE_UPWARD", "options align"]
    {
        let sandbox = Sandbox::with(&[("a.c", &format!("int x;\n#pragma {pragma}\nint y;\n"))]);
        let message = sandbox.tdcc(&["-c", "a.c"]).failure();
        assert!(message.contains("a.c:2:9") && message.contains(pragma), "{message}");
    }
    compile("#pragma scalar_storage_order default\nint x;").unwrap();
}

#[test]
fn what_is_unknown_is_refused_unless_a_flag_or_a_pragma_excuses_it() {
    for (line, flags, status, is_shown) in [
        ("#pragma novel", "-w", 1, true),
        ("#pragma novel", "-Wno-unknown-pragmas", 0, false),
        ("#pragma novel", "-Wno-error=unknown-pragmas", 0, true),
        ("#pragma pack(3)", "-Wno-unknown-pragmas", 1, true),
        ("#pragma GCC unroll 4", "-Werror", 0, false),
        ("int x __attribute__((novel(1, (2))));", "", 1, true),
        ("int x __attribute__((novel));", "-Wno-attributes", 0, false),
        ("[[vendor::packed]] int x;", "", 0, true),
        (
            "_Pragma(\"GCC diagnostic ignored \\\"-Wattributes\\\"\") int x __attribute__((novel));",
            "",
            0,
            false,
        ),
        ("void f(void) __attribute__((zero_call_used_regs(\"all\")));", "-Wno-attributes", 1, true),
        ("void f(void) __attribute__((zero_call_used_regs(\"skip\")));", "", 0, false),
    ] {
        let sandbox = Sandbox::with(&[("a.c", &format!("int before;\n{line}\n"))]);
        let outcome = sandbox.shell(&format!("$TDCC {flags} -fsyntax-only a.c"));
        assert_eq!(
            (outcome.status, outcome.stderr.contains("a.c:2:")),
            (status, is_shown),
            "{line} {flags}"
        );
    }
}

#[test]
fn preprocessed_text_may_have_any_line_ends() {
    for end in ["\n", "\r\n", "\r"] {
        let text = ["\u{feff}# 7 \"gone.c\"", "// comment", "int x = y;"].join(end);
        let error = compile(text).map(drop).unwrap_err();
        assert_eq!((&*error.path, error.line, &*error.source_line), ("gone.c", 8, "int x = y;"));
    }
}

#[test]
fn warnings_follow_gcc_flags() {
    let sandbox = Sandbox::with(&[("a.c", "int f(void) { return g(); }\n")]);
    for (flags, status, is_shown) in [
        ("", 0, true),
        ("-w", 0, false),
        ("-std=gnu89", 0, false),
        ("-Werror", 1, true),
        ("-std=gnu89 -Werror=implicit", 1, true),
        ("-Werror -Wno-error=implicit-function-declaration", 0, true),
        ("-Werror -Wno-implicit", 0, false),
    ] {
        let outcome = sandbox.shell(&format!("$TDCC {flags} -c a.c"));
        assert_eq!(
            (outcome.status, outcome.stderr.contains("a.c:1:22")),
            (status, is_shown),
            "{flags}"
        );
    }
}

/// Not every `cc` knows what these use, so it is not asked.
#[test]
fn newer_features_keep_their_rules() {
    for (source, wanted) in [
        ("constexpr unsigned a = -1;", "`unsigned int` holds exactly"),
        ("constexpr int a = 1.0;", "holds exactly"),
        ("constexpr float a = 0.1;", "holds exactly"),
        ("constexpr float a = 16777217;", "holds exactly"),
        ("constexpr struct { char c[2]; } a = {{1, 300}};", "holds exactly"),
        ("int f(int x) { return __builtin_clzg(x); }", "needs an unsigned integer"),
        ("long g(); int f() { [[gnu::musttail]] return g(); }", "type of result"),
        ("int f(int x) { [[gnu::musttail]] x++; }", "`return` after `musttail`"),
        (
            "void g(int *); int f() { [[gnu::cleanup(g)]] int x; [[gnu::musttail]] return f(); }",
            "`cleanup`",
        ),
    ] {
        let message = Sandbox::with(&[("a.c", source)]).tdcc(&["-std=c23", "-c", "a.c"]).failure();
        assert!(message.contains(wanted), "{source}: {message}");
    }
}
