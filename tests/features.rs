//! `-march`, single features, `target` attributes, and records that are gated on features.

mod support;

use support::Sandbox;

/// Each function is named for the instruction that it should become.
const BITS: &str = r#"
#include <stdio.h>
typedef int ints __attribute__((vector_size(16)));
typedef char bytes __attribute__((vector_size(16)));
#define F(name, value) \
    __attribute__((noinline)) long name##_64(unsigned long a, unsigned long b) { return value; } \
    __attribute__((noinline)) long name##_32(unsigned a, unsigned b) { return value; }
#define BITS (8 * sizeof a)
#define N (b % BITS)
#define ALL \
    F(popcnt, __builtin_popcountl(a)) F(lzcnt, __builtin_clzl(a | 1)) F(tzcnt, a ? __builtin_ctzl(a) : 64) \
    F(andn, ~a & b) F(blsr, a & (a - 1)) F(blsi, a & -a) F(blsmsk, a ^ (a - 1)) \
    F(shlx, a << N) F(shrx, a >> N) F(sarx, (long)a >> N) F(rorx, a << 7 | a >> (BITS - 7)) \
    F(bzhi, a & (((typeof(a))1 << N) - 1)) F(mulx, (unsigned __int128)a * b >> 64 ^ a * b) \
    F(pmulld, ({ ints v = {a, b, 3, 4}; volatile ints w = v * v; w[0] + w[1]; })) \
    F(pshufb, ({ volatile bytes v = (bytes)(ints){a, b}; v = __builtin_shuffle(v, (bytes){7, 2, 4, 9, 1}); v[0] + v[2]; }))
ALL
int main(void) {
    unsigned long samples[] = {0, 1, 40, 63, 0x80000000, 0x123456789abcdef0, -1};
    for (int i = 0; i < 49; i++) {
        unsigned long a = samples[i / 7], b = samples[i % 7];
#undef F
#define F(name, value) printf("%s %lx %lx\n", #name, name##_64(a, b), name##_32(a, b));
        ALL
    }
}"#;

const V2: [&str; 3] = ["popcnt", "pmulld", "pshufb"];
const V3: [&str; 12] = [
    "lzcnt", "tzcnt", "andn", "blsr", "blsi", "blsmsk", "shlx", "shrx", "sarx", "rorx", "bzhi",
    "mulx",
];

/// Those of `V2` and `V3` that a compilation uses.
fn used(folder: &Sandbox, arguments: &[&str]) -> Vec<&'static str> {
    let text =
        folder.tdcc(&[arguments, &["-O2", "-S", "-masm=intel", "-o", "-"]].concat()).success();
    V2.into_iter().chain(V3).filter(|name| text.contains(&format!("\t{name} "))).collect()
}

#[test]
fn flags_choose_the_instructions() {
    let folder = Sandbox::with(&[("a.c", BITS)]);
    let used = |flags: &[&str]| used(&folder, &[flags, &["a.c"]].concat());
    assert_eq!(used(&[]), [""; 0]);
    assert_eq!(used(&["-march=native", "-march=k8"]), [""; 0]);
    let message = folder.tdcc(&["-c", "a.c", "-march=hasvell"]).failure();
    assert!(message.contains("-march=hasvell names no processor"), "{message}");
    assert_eq!(used(&["-march=x86-64-v2"]), V2);
    assert_eq!(used(&["-mavx2"]), V2);
    assert_eq!(used(&["-march=x86-64-v3"]), [&V2[..], &V3].concat());
    assert_eq!(used(&["-mno-sse4", "-march=x86-64-v2", "-mlzcnt"]), ["popcnt", "pshufb", "lzcnt"]);
    folder.assert_agrees_with_cc(&["a.c", "-march=native"]);
    let message = folder.tdcc(&["-c", "a.c", "-mno-sse2"]).failure();
    assert!(message.contains("-mno-sse2 is not supported"), "{message}");
}

#[test]
fn macros_are_those_of_the_system_compiler() {
    let folder = Sandbox::with(&[(
        "a.c",
        "__POPCNT__ __LZCNT__ __BMI__ __BMI2__ __SSE3__ __SSSE3__ __SSE4_1__ __SSE4_2__",
    )]);
    for flag in [
        "-march=x86-64",
        "-march=x86-64-v2",
        "-march=x86-64-v3",
        "-march=native",
        "-msse4.1",
        "-mbmi2",
    ] {
        let arguments = ["-E", "-P", flag, "a.c"];
        assert_eq!(
            folder.tdcc(&arguments).success().trim(),
            folder.run("cc", &arguments).success().trim(),
            "{flag}"
        );
    }
}

#[test]
fn a_function_has_its_own_target() {
    let count = |attribute: &str| {
        format!("{attribute} int count(unsigned x) {{ return __builtin_popcount(x); }}")
    };
    let caller = "\nint twice(unsigned x) { return 2 * count(x); }";
    let llvm = "declare i32 @llvm.ctpop.i32(i32)
        define i32 @f(i32 %x) #0 {\n %n = call i32 @llvm.ctpop.i32(i32 %x)\n ret i32 %n\n}
        attributes #0 = { \"target-features\"=\"+popcnt,+sse2,-avx\" }";
    let folder = Sandbox::with(&[
        ("more.c", &(count("__attribute__((target(\"avx2,popcnt\")))") + caller)),
        ("less.c", &(count("__attribute__((target(\"no-popcnt\")))") + caller)),
        ("a.ll", llvm),
    ]);
    assert_eq!(used(&folder, &["more.c"]), ["popcnt"]);
    assert_eq!(used(&folder, &["less.c", "-mpopcnt"]), [""; 0]);
    assert_eq!(used(&folder, &["a.ll"]), ["popcnt"]);
    folder.tdcc(&["--emit=ir", "more.c", "-o", "more.tir"]).success();
    assert_eq!(used(&folder, &["more.tir"]), ["popcnt"]);
}

#[test]
fn a_file_gates_its_records_on_a_feature_of_its_own() {
    let records = r#"def HasDsp : Feature<"my-dsp">;
        def : Architecture<["my-core"], [HasDsp]>;
        let Predicates = [HasDsp], AutoSelect = 1 in
        def blend : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b), (xor (mul $a, $b), (srl $a, 3))>;"#;
    let source = "unsigned plain(unsigned a, unsigned b) { return a * b ^ a >> 3; }
        #if defined __MY_DSP__ || defined ALWAYS
        unsigned folded(void) { return __builtin_x86_blend(1, 2); }
        #endif";
    let folder = Sandbox::with(&[("my.td", records), ("a.c", source)]);
    let compile = |flag| folder.tdcc(&["--isa", "my.td", "-O2", "-S", "a.c", "-o", "-", flag]);
    let without = compile("-mno-my-dsp").success();
    assert!(!without.contains("blend") && !without.contains("folded"), "{without}");
    for flag in ["-mmy-dsp", "-march=my-core"] {
        let with = compile(flag).success();
        assert!(with.contains("\tblend ") && with.contains("folded"), "{with}");
    }
    let message = compile("-DALWAYS").failure();
    assert!(message.contains("a.c:3") && message.contains("give -mmy-dsp"), "{message}");
}

#[test]
fn without_sse_the_vector_registers_last_from_one_asm_to_the_next() {
    let source = r#"int printf(const char *, ...);
        struct block { int words[12]; } a = {{1, 2, 3}}, b;
        #define WORK(name) long name(int *restrict to, int *restrict from, int count) { \
            long kept; \
            asm volatile("movq %0, %%xmm0" : : "r"(42L)); \
            b = a, a = (struct block){0}; \
            for (int i = 0; i < count; i++) to[i] += from[i]; \
            to[0] ^= from[4], to[1] ^= from[5], to[2] ^= from[6], to[3] ^= from[7]; \
            asm volatile("movq %%xmm0, %0" : "=r"(kept) : : "memory"); \
            return kept; }
        __attribute__((target("general-regs-only"))) WORK(by_attribute)
        #pragma GCC push_options
        #pragma GCC target("no-sse")
        WORK(by_pragma)
        #ifdef FLOAT
        int half(int x) { return x * 0.5; }
        #endif
        #pragma GCC pop_options
        int to[40], from[40] = {5};
        int main(int argc, char **argv) {
            long first = by_attribute(to, from, 39 + argc), second = by_pragma(to, from, 39 + argc);
            printf("%ld %ld %g", first, second, to[0] * 0.25);
        }"#;
    let folder = Sandbox::with(&[("a.c", source)]);
    for level in support::LEVELS {
        assert_eq!(folder.tdcc(&["run", level, "a.c"]).success(), "42 42 2.5");
        let message = folder.tdcc(&["-c", level, "-DFLOAT", "a.c"]).failure();
        assert!(message.contains("in `half`: its target has no SSE"), "{message}");
    }
}
