//! The preprocessor: its tokens beside those of `cc`, its headers and flags, and its errors.

#[path = "../support/mod.rs"]
mod support;

mod errors;
mod stale;

use support::tokens::{assert_same_tokens, tokens};
use support::{Sandbox, repo};

/// The tokens that `tdcc -E -P` makes of a text, with single spaces between them.
fn expanded(sandbox: &Sandbox, flags: &str, text: &str) -> String {
    sandbox.write("main.c", text);
    tokens(&sandbox.shell(&format!("$TDCC -E -P {flags} main.c")).success()).join(" ")
}

#[test]
fn corners_expand_as_with_cc_however_the_file_is_saved() {
    let text = std::fs::read_to_string(repo("tests/preprocessor/corners.c")).unwrap();
    let sandbox = Sandbox::with(&[("a.c", &text)]);
    let expected = sandbox.shell("cc -w -std=gnu17 -E -P a.c").success();
    let variants = [
        text.clone(),
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
        text.replace('\n', "\r"),
    ];
    for variant in variants {
        sandbox.write("a.c", variant);
        assert_same_tokens(&sandbox.tdcc(&["-E", "-P", "a.c"]).success(), &expected, "corners.c");
    }
}

#[test]
fn headers_are_searched_in_order() {
    let sandbox = Sandbox::with(&[
        ("quote/a.h", "quote\n#include_next <a.h>\n"),
        ("user/a.h", "user __INCLUDE_LEVEL__\n#include_next <a.h>\n"),
        ("system/a.h", "system\n#if __has_include_next(<a.h>)\n#include_next <a.h>\n#endif\n"),
        ("last/a.h", "last\n#include \"beside.h\"\n"),
        ("last/beside.h", "__FILE__\n"),
        ("once.h", "#pragma once\nonce\n"),
        ("guarded.h", "#if !defined(G)\n#define G\nguarded\n#endif\n"),
        ("half.h", "#ifndef H\n#define H\n#else\nagain\n#endif\n"),
        ("tail.h", "#ifndef T\n#define T\n#endif\ntail\n"),
        ("first.h", "first M\n"),
        ("macros.h", "dropped\n#define M from_macros\n"),
    ]);
    let text = "#include \"a.h\"\n#define NAME <a.h>\n#include NAME\n".to_owned()
        + &["once", "./once", "guarded", "guarded", "half", "half", "tail", "tail"]
            .map(|it| format!("#include \"{it}.h\"\n"))
            .concat()
        + "#undef G\n#include \"guarded.h\"\nA B(1) C D\n";
    let flags = "-idirafter last -Isystem -isystem system -Iuser -iquote quote -include first.h \
        -imacros macros.h -DA '-DB(x)=x+x' -DC=1 -UC -Wp,-DD=4 -DD=4";
    let ours = expanded(&sandbox, flags, &text);
    assert_same_tokens(&ours, &sandbox.shell(&format!("cc -E -P {flags} main.c")).success(), flags);
    assert!(ours.starts_with("first from_macros quote user 2 system last"), "{ours}");
}

#[test]
fn questions_get_true_answers() {
    let record = "def bump : CustomInstr<(outs GR32:$d), (ins GR32:$a), (add $a, 1)>;";
    let sandbox = Sandbox::with(&[("my.td", record)]);
    let text = "__has_builtin(__builtin_expect) __has_builtin(__builtin_apply) \
        __has_builtin(__builtin_x86_max_qb) __has_builtin(__builtin_x86_bump) \
        __has_attribute(__packed__) __has_attribute(ms_hook_prologue) __has_attribute(nonsense) \
        __has_c_attribute(nodiscard) __has_c_attribute(gnu::cold) __has_c_attribute(cold)";
    assert_eq!(expanded(&sandbox, "", text), "1 0 1 0 1 0 0 202311 1 0");
    assert_eq!(expanded(&sandbox, "--isa my.td", text), "1 0 1 1 1 0 0 202311 1 0");
}

#[test]
fn flags_set_the_predefined_macros() {
    let sandbox = Sandbox::new();
    for (flags, text, expected) in [
        ("", "__STDC_VERSION__ __tdcc__ linux __NO_INLINE__", "201710L 1 1 1"),
        ("-std=c99 -Os", "__STDC_VERSION__ linux __OPTIMIZE_SIZE__ ??(", "199901L linux 1 ["),
        ("-std=c23 -pthread", "__STDC_VERSION__ _REENTRANT ??(", "202311L 1 ? ? ("),
        ("-fPIC -ffreestanding", "__PIC__ __PIE__ __STDC_HOSTED__", "2 __PIE__ 0"),
        ("-undef", "__STDC__ __x86_64__", "1 __x86_64__"),
        ("-fmacro-prefix-map=ma=pl", "__FILE__", "\"plin.c\""),
    ] {
        assert_eq!(expanded(&sandbox, flags, text), expected, "{flags}");
    }
    let script = "echo __DATE__ __TIME__ | SOURCE_DATE_EPOCH=1709334245 $TDCC -E -P -";
    assert_eq!(sandbox.shell(script).success(), "\"Mar  1 2024\" \"23:04:05\"\n");
}

#[test]
fn rare_flags_are_honoured_or_refused() {
    let text = "void use(char *); void f(void) { char small[4]; int asm, typeof; use(small); }";
    let sandbox = Sandbox::with(&[("a.c", text)]);
    let is_guarded = |flags: &str| {
        let script = format!("$TDCC -fno-asm -fstack-protector {flags} -S a.c -o=out.s; cat out.s");
        sandbox.shell(&script).success().contains("__stack_chk_fail")
    };
    assert!(!is_guarded("") && is_guarded("--param ssp-buffer-size=4"));
    assert!(sandbox.tdcc(&["-c", "a.c"]).failure().contains("found `asm`"));
    for flag in ["-fno-toplevel-reorder", "-fno-zero-initialized-in-bss", "-finput-charset=latin1"]
    {
        assert!(sandbox.tdcc(&["-E", flag, "a.c"]).failure().contains("not supported"), "{flag}");
    }
}

#[test]
fn cpuid_agrees_with_that_of_cc() {
    let text = "#include <cpuid.h>\n#include <stdio.h>\nint main(void) { unsigned a, b, c, d;
        __cpuid(0, a, b, c, d);
        printf(\"%x %d %d\\n\", a, b == signature_INTEL_ebx, c == signature_AMD_ecx);
        int found = __get_cpuid_count(7, 0, &a, &b, &c, &d), past = __get_cpuid(0x7fff, &a, &b, &c, &d);
        printf(\"%d %d %x %x\\n\", found, past, b & (bit_AVX2 | bit_BMI2 | bit_SHA), bit_SSE4_2 | bit_PCLMUL); }";
    Sandbox::with(&[("a.c", text)]).assert_agrees_with_cc(&["a.c"]);
}

#[test]
fn embed_gives_a_files_bytes() {
    let sandbox = Sandbox::with(&[("data/abc", "abc"), ("empty", "")]);
    let text = "#embed \"data/abc\" limit(1 + 1) prefix(0,) __suffix__(, (9))\n;\n#embed <abc> gnu::offset(2)\n\
        #embed \"empty\" prefix(no) if_empty(none)\n#embed \"/dev/zero\" limit(2)\n\
        __has_embed(<abc>) __has_embed(\"empty\") __has_embed(<none>) __has_embed(<abc> vendor::what(1))";
    let expected = "0 , 97 , 98 , ( 9 ) ; 99 none 0 , 0 1 2 0 0";
    assert_eq!(expanded(&sandbox, "--embed-dir=data", text), expected);

    let bytes: Vec<u8> = (0..5000).map(|index| (index * 7 % 256) as u8).collect();
    sandbox.write("bytes", &bytes);
    sandbox.write(
        "a.c",
        "#include <stdio.h>\nstatic const unsigned char all[] = {\n#embed \"bytes\"\n};\n\
        int main(void) { fwrite(all, 1, sizeof all, stdout); }",
    );
    sandbox.shell("$TDCC run a.c | cmp - bytes").success();
}

#[test]
fn own_headers_agree_with_those_of_cc() {
    let headers = "float iso646 limits stdalign stdarg stdatomic stdbool stddef stdint stdnoreturn";
    let mut text: String =
        headers.split(' ').map(|name| format!("#include <{name}.h>\n")).collect();
    text += "int printf(const char *, ...);
        #define SHOW(x) printf(#x \" %La %d %d\\n\", (long double)(x), (int)sizeof(x), (x) - (x) - 1 < 0);
        int main(void) {\n";
    let mut show = |prefixes: &str, names: &str| {
        for (prefix, name) in
            prefixes.split(' ').flat_map(|it| names.split(' ').map(move |name| (it, name)))
        {
            text += &format!("SHOW({prefix}_{name})\n");
        }
    };
    show("FLT DBL LDBL", "MANT_DIG DIG MIN_EXP MAX_10_EXP MAX MIN EPSILON TRUE_MIN DECIMAL_DIG");
    show(
        "CHAR SCHAR SHRT INT LONG LLONG INT8 INT64 INT_LEAST16 INTPTR INTMAX PTRDIFF WCHAR",
        "MIN MAX",
    );
    show("UCHAR USHRT UINT ULONG ULLONG UINT32 UINT_FAST64 UINTMAX SIZE", "MAX");
    text += "SHOW(alignof(max_align_t)) SHOW(sizeof(max_align_t)) SHOW(UINT64_C(1)) SHOW(true and 6 xor 3)
        atomic_long a = 5; long old = 7; atomic_flag flag = ATOMIC_FLAG_INIT;
        atomic_store(&a, atomic_load(&a) + atomic_fetch_add(&a, 0));
        int first = atomic_compare_exchange_strong(&a, &old, 1), second = atomic_compare_exchange_strong(&a, &old, 2);
        atomic_flag_test_and_set(&flag);
        printf(\"%d %d %ld %ld %d\\n\", first, second, old, atomic_exchange(&a, 3), atomic_flag_test_and_set(&flag));
        return 0; }";
    let sandbox = Sandbox::with(&[("a.c", &text)]);
    for flags in ["-fhosted", "-ffreestanding"] {
        let expected = sandbox.cc_and_run(&["-std=c11", flags, "a.c"]).success();
        assert_eq!(sandbox.tdcc_and_run(&["-std=c11", flags, "a.c"]).success(), expected);
    }
}

#[test]
fn intrinsics_compute_what_those_of_cc_do() {
    for (name, features) in [("intrinsics.c", "-mno-avx"), ("avx.c", "-mavx")] {
        let (sandbox, source) = (Sandbox::new(), repo("tests/preprocessor").join(name));
        let source = source.to_str().unwrap();
        let expected = sandbox.cc_and_run(&["-march=haswell", "-maes", features, source]).success();
        for flags in [["-O0", "-masm=intel"], ["-O2", "-masm=att"]] {
            assert_eq!(sandbox.tdcc_and_run(&[flags[0], flags[1], source]).success(), expected);
        }
    }
}

#[test]
fn compiling_starts_no_other_program() {
    let text = "#include <stdio.h>\n#include <stdbool.h>\n#include <stdckdint.h>\n#include <unwind.h>\n\
        bool f(int *sum, int a) { return ckd_add(sum, a, EOF); }";
    let sandbox = Sandbox::with(&[("a.c", text)]);
    sandbox.shell("PATH=/nowhere $TDCC -c a.c && PATH=/nowhere $TDCC -std=c23 -c a.c").success();
}

#[test]
fn the_text_of_e_keeps_lines_comments_and_definitions() {
    let text = "#include \"a.h\"\n#define F(a, ...) a ## b #__VA_ARGS__\n  int x = /* why */ F(1,\n2); // end\n#undef F\n";
    let sandbox = Sandbox::with(&[("a.c", text), ("a.h", "\nint y;\n")]);
    let script = "for flags in '' -C '-P -dD' '-dM'; do $TDCC -E -undef -nostdinc -ansi $flags a.c; echo ---; done";
    insta::assert_snapshot!(sandbox.shell(script).success());
}

#[test]
fn assembly_keeps_its_own_syntax() {
    let assembly = "#include \"value.h\"\n# a comment that isn't closed\n#define FUNCTION(name) .globl name; name:\n\
        .macro load to\n movl $VALUE, \\\n \\to\n.endm\n#ifdef __ASSEMBLER__\nFUNCTION(get) load %eax\n ret\n#endif\n\
        .section .note.GNU-stack, \"\"\n";
    let main = "int get(void); int main(void) { return get() != 42; }";
    let sandbox =
        Sandbox::with(&[("get.S", assembly), ("value.h", "#define VALUE 42\n"), ("a.c", main)]);
    let listed =
        sandbox.shell("$TDCC -g -MMD -c get.S && $TDCC run a.c get.o && cat get.d").success();
    assert_eq!(listed, "get.o: get.S value.h\n");
}

/// C leaves these lines open, and clang gives others. They are gcc's.
#[test]
fn line_in_a_call_of_several_lines() {
    let text = "#define HERE(x) x __LINE__\n#define APPLY(f) f(1)\n#define SAME(x) x\n#define ALSO SAME\n\
        APPLY(\nHERE) SAME(\nHERE(2)) ALSO(\n__LINE__ HERE(3)) SAME(\nALSO(\n__LINE__)) __LINE__\n";
    let ours = Sandbox::with(&[("a.c", text)]).tdcc(&["-E", "-P", "a.c"]).success();
    assert_same_tokens(&ours, "1 5 2 7 7 3 7 10 10", "a.c");
}

/// Build scripts search the output line by line, as strace's does for `^MPERS_PRINTER_DECL`.
#[test]
fn a_call_of_several_lines_is_indented_as_its_name() {
    let text = "#define F(a, b) a b\nF(x,\n\t\ty)\n  F(\nz, w)\n";
    let ours = Sandbox::with(&[("a.c", text)]).tdcc(&["-E", "-P", "a.c"]).success();
    assert_eq!(ours, "x y\n  z w\n");
}
