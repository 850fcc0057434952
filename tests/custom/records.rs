//! What records may say, the bytes that they get, and the errors for those that are wrong.

mod commands;
mod examples;
mod kinds;

use std::fmt::Write;

use crate::support::{LEVELS, Sandbox};
use crate::{ABSDIFF, RUNNING_MODES, sandbox};

/// A record for the short form, on two `GR32` inputs.
fn binary(name: &str, meaning: &str) -> String {
    format!("def {name} : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b), {meaning}>;\n")
}

fn errors(records: impl IntoIterator<Item = String>) -> String {
    let sandbox = Sandbox::new();
    let messages = records.into_iter().map(|record| {
        sandbox.write("my.td", &record);
        let message = sandbox.tdcc(&["isa", "check", "--isa", "my.td"]).failure();
        assert!(message.lines().nth(1).is_some_and(|place| place.contains("my.td:")), "{message}");
        message
    });
    messages.collect()
}

#[test]
fn a_comparison_is_a_plain_number_in_another_instruction() {
    let isa = [
        binary("less", "(setlt $a, $b)"),
        binary("flip", "(not $a)"),
        binary("out", "(not (less $a, $b))"),
        binary("into", "(flip (setlt $a, $b), $b)"),
        binary("wide", "(trunc (i64 (sext (less $a, $b))))"),
        binary("own", "(not (setlt $a, $b))"),
    ];
    let source = r#"int printf(const char *, ...);
        #define OF(name) __builtin_x86_##name(one, 2)
        int main(int one, char **unused) { printf("%d %d %d %d", OF(out), OF(into), OF(wide), OF(own)); }"#;
    let sandbox = Sandbox::with(&[("my.td", &isa.concat()), ("main.c", source)]);
    assert_eq!(sandbox.tdcc(&["run", "--isa", "my.td", "main.c"]).success(), "-2 -2 1 0");
}

#[test]
fn a_state_or_a_constant_may_have_a_name_of_its_own() {
    let isa = |meaning| format!("def ACC : State<i32>;\n{}", binary("mine", meaning));
    let sandbox = Sandbox::with(&[("my.td", &isa("(add (mul ACC:$old, 3:$n), (sub $old, $n))"))]);
    let steps =
        sandbox.tdcc(&["isa", "explain", "--isa", "my.td", "mine", "1", "2", "10"]).success();
    assert!(steps.ends_with(" 37\n"), "{steps}");
    for meaning in ["(add ACC:$a, 1)", "(add $a, 5:$a)"] {
        assert!(errors([isa(meaning)]).contains("the name $a is already taken"), "{meaning}");
    }
}

#[test]
fn wrong_meanings() {
    let meanings = [
        "(umaxx $a, $b)",
        "(fadd $a, $b)",
        "(add $a, $c)",
        "(add $a)",
        "(add $a, GR32)",
        "(add $a, (i64 (zext $b)))",
        "(add $a, GR64:$b)",
        "(i64 (zext $a))",
        "(zext $a)",
        "(zext (trunc $a))",
        "(bitconvert (umax (bitconvert $a), (bitconvert $b)))",
        "(bitconvert (v8i8 (bitconvert $a)))",
        "(and $a, 0x100000000)",
        "(shl $a, !add($b, 1))",
        "(alloca $a)",
        "(load $a)",
        "(zext (load (i64 (zext $a))))",
        "(add $a, (store $a, (zext $b)))",
        "(parallel (set $dst, $a), (add $a, $b))",
        "(parallel (set $dst, $a), (set $b, $a))",
        "(parallel (set $dst, $a), (store $dst, (zext $b)))",
        "(parallel (set $dst, $a), (store 0, (zext $b)))",
        "(when $a, (set $dst, $b))",
        "(store $a, (zext $b))",
        "(lookup $a, $b)",
    ];
    insta::assert_snapshot!(errors(meanings.map(|meaning| binary("mine", meaning))));
}

#[test]
fn wrong_operands_and_names() {
    let with = |operands: &str| format!("def mine : CustomInstr<{operands}, (not $a)>;\n");
    let alias = |text: &str| format!("{ABSDIFF}def : InstAlias<{text}>;\n");
    let records = [
        with("(outs), (ins GR32:$a)"),
        with("(outs GR32:$dst), (ins $a)"),
        with("(outs GR32:$dst), (ins GR8:$a)"),
        with("(outs GR32:$dst), (ins GR32:$a, i64imm:$n)"),
        with("(outs GR32:$dst), (ins GR32:$a, GR32:$b, GR32:$c, GR32:$d, FR32:$e)"),
        with("(outs GR32:$dst), (ins GR32:$a, i8imm:$m, i8imm:$n, i32imm:$o)"),
        with("(outs GR32:$dst), (ins GR32:$a, mem:$p, mem:$q)"),
        with("(outs GR32:$x, GR32:$y), (ins GR32:$a)"),
        with("(outs GR32:$x, GR32:$y, GR32:$z), (ins GR32:$a)"),
        "def ONE : RegisterClass<\"X86\", [i32], 32, (add ECX)>; ".to_owned()
            + &with("(outs GR32:$dst), (ins ONE:$a, ONE:$b)"),
        with("(outs GR32:$dst), (ins GR32:$a, GR32:$a)"),
        binary("", "(add $a, $b)"),
        binary("add", "(add $a, $b)"),
        binary("max_qb", "(add $a, $b)"),
        binary("movl", "(add $a, $b)"),
        binary("mine", "(add $a, $b)") + &binary("MINE", "(sub $a, $b)"),
        format!("let AsmString = \"mine $dst, $a\" in {}", binary("mine", "(add $a, $b)")),
        alias(r#""near $a", (absdiff GR32:$a)"#),
        alias(r#""near $a", (absdiff GR32:$a, GR32:$a, 5)"#),
        alias(r#""near $a, $b", (absdiff GR32:$a, GR32:$a, GR32:$a)"#),
        alias(r#""load $a", (ADD32rm GR32:$a, mem:$p)"#),
    ];
    insta::assert_snapshot!(errors(records));
}

#[test]
fn clashing_encodings() {
    let encoded = |lets: &str| format!("let {lets} in\n{}", binary("mine", "(add $a, $b)"));
    let tied = |lets: &str| encoded(&format!("{lets}, Constraints = \"$a = $dst\""));
    let records = [
        encoded("Opcode = 0x01"),
        encoded("Opcode = 0xB8, OpMap = [0x0F], Prefixes = [0xF3]"),
        encoded("Opcode = 0x0B, OpMap = [0x0F]"),
        encoded("Opcode = 0xF3"),
        encoded("Opcode = 0x48"),
        encoded("Opcode = 0xD5"),
        encoded("Opcode = 0xF0"),
        tied("Opcode = 0xF0"),
        encoded("Opcode = 0x06, Form = MRMSrcMem"),
        encoded("Opcode = 0x100"),
        encoded("OpMap = [0x0F]"),
        encoded("Opcode = 0x06")
            + "let Opcode = 0x06, Form = MRM3r in\n"
            + &binary("other", "(or $a, $b)"),
        // These two words are known to have the same FNV-1a hash.
        binary("costarring", "(add $a, $b)") + &binary("liquid", "(add $a, $b)"),
    ];
    insta::assert_snapshot!(errors(records));
}

#[test]
fn wrong_calls() {
    let sandbox = sandbox();
    let mut report = String::new();
    for call in [
        "max_qb(x)",
        "max_qb(x, &x)",
        "xor_rotate(x, x, x)",
        "xor_rotate(x, x, 256)",
        "xor_rotat(x, x, 1)",
    ] {
        sandbox.write("main.c", format!("int f(int x) {{ return __builtin_x86_{call}; }}\n"));
        write!(report, "{}", sandbox.tdcc(&["-c", "--isa", "mix.td", "main.c"]).failure()).unwrap();
    }
    insta::assert_snapshot!(report);
}

#[test]
fn the_list_and_the_headers() {
    let sandbox = sandbox();
    let commands = [
        &["list", "mix.td"][..],
        &["check", "registers.td"],
        &["header", "absdiff.td"],
        &["header", "--declare", "mix.td"],
    ];
    let outputs = commands.map(|words| sandbox.tdcc(&[&["isa"], words].concat()).success());
    insta::assert_snapshot!(outputs.join("\n"));
}

#[test]
fn other_records_do_not_change_an_encoding() {
    let source = "int f(int a, int b) { return __builtin_x86_absdiff(a, b); }";
    let crowd =
        [binary("aaa", "(add $a, $b)"), ABSDIFF.into(), binary("zzz", "(or $a, $b)")].concat();
    let sandbox = Sandbox::with(&[("alone.td", ABSDIFF), ("crowd.td", &crowd), ("f.c", source)]);
    let [alone, crowded] = ["alone.td", "crowd.td"].map(|isa| {
        sandbox.tdcc(&["-c", "--isa", isa, "f.c"]).success();
        sandbox.read("f.o")
    });
    assert!(alone == crowded);
}

#[test]
fn the_long_form_and_the_conveniences_run() {
    let isa = r#"
        def int_x86_bit_field : ClangBuiltin<"__builtin_x86_bit_field">,
            Intrinsic<[llvm_i64_ty], [llvm_i32_ty, llvm_i64_ty], [IntrNoMem, ImmArg<ArgIndex<0>>]>;
        def FIELD : I<0x04, MRM2r, (outs GR64:$dst), (ins GR64:$x, i8imm:$n), "field{q}\t{$n, $x, $dst|$dst, $x, $n}">, TB, XS, REX_W {
          let Meaning = (and (srl $x, $n), 255);
        }
        def : Pat<(int_x86_bit_field i8imm:$n, GR64:$x), (FIELD $x, $n)>;

        let Opcode = 0x07, Form = MRMDestReg, Constraints = "$b = $dst" in
        def square : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b), (mul (add $a, $b):$sum, $sum)>;
        def nested : CustomInstr<(outs GR32:$dst), (ins GR32:$a), (square (MAX_QB $a, 4), (trunc (FIELD (zext $a), 1)))>;
        def truths : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b),
            (select (not (setult $a, $b)), 7, (sext (and (setne $a, 0), (setne $b, 0))))>;
        def offsets : CustomInstr<(outs GR32:$dst), (ins GR32:$a, i8imm:$n),
            (add (bitconvert (add (v4i8 (bitconvert $a)), $n)), (add $n, (sext $n)))>;"#;
    let source = r#"int printf(const char *, ...);
        int main(int one, char **unused) {
            printf("%llx %d %d ", __builtin_x86_bit_field(40, 0x123400000000 * one), __builtin_x86_square(one, 4), __builtin_x86_nested(2 * one));
            printf("%d %d %x\n", __builtin_x86_truths(one, 0), __builtin_x86_truths(one, 2), __builtin_x86_offsets(one, 255));
        }"#;
    let expected = "12 25 25 7 -1 fffffffe\n";
    let sandbox = Sandbox::with(&[("my.td", isa), ("main.c", source)]);
    for (mode, level) in
        RUNNING_MODES.into_iter().flat_map(|mode| LEVELS.map(|level| (mode, level)))
    {
        assert_eq!(
            sandbox.tdcc(&["run", mode, level, "--isa", "my.td", "main.c"]).success(),
            expected,
            "{mode} {level}"
        );
    }
    let script = "$TDCC isa header my.td > my.h; cc -include my.h main.c; ./a.out; $TDCC -S --isa my.td main.c; $TDCC run main.s";
    assert_eq!(sandbox.shell(script).success(), expected.repeat(2));
}

#[test]
fn a_meaning_that_explodes_is_refused_and_one_that_shares_is_not() {
    let twice = "def twice : PatFrag<(ops node:$x), (add $x, (rotl $x, 1))>;\n";
    let shared = binary("mine", "!foldl((add $a, $b), !range(200), rest, unused, (twice rest))");
    let sandbox = Sandbox::with(&[("shared.td", &(twice.to_owned() + &shared))]);
    sandbox.tdcc(&["isa", "list", "shared.td"]).success();

    let levels =
        (0..30).map(|n| format!("def f{} : PatFrag<(ops node:$x), (f{n} (f{n} $x))>;\n", n + 1));
    let exploding =
        twice.replace("twice", "f0") + &levels.collect::<String>() + &binary("mine", "(f30 $a)");
    assert!(errors([exploding]).contains("at most 10000 nodes"));
}

/// Checks what `main` prints in every mode, at every level, and with the header.
fn assert_prints(isa: &str, statement: &str, expected: &str) {
    let source = format!(
        "int printf(const char *, ...);\nint main(int one, char **unused) {{ {statement} }}\n"
    );
    let sandbox = Sandbox::with(&[("my.td", isa), ("main.c", &source)]);
    for (mode, level) in RUNNING_MODES.into_iter().flat_map(|mode| LEVELS.map(|it| (mode, it))) {
        let output = sandbox.tdcc(&["run", mode, level, "--isa", "my.td", "main.c"]).success();
        assert_eq!(output, expected, "{mode} {level}");
    }
    let script = "$TDCC isa header my.td > my.h; cc -include my.h main.c; ./a.out";
    assert_eq!(sandbox.shell(script).success(), expected);
}

#[test]
fn a_signed_immediate_is_sign_extended() {
    let isa = "
        class WithConstant<ImmOperand kind, dag meaning>
            : CustomInstr<(outs GR32:$dst), (ins GR32:$a, kind:$n), meaning>;
        def plus : WithConstant<simm8, (add $a, $n)>;
        def plus_byte : WithConstant<u8imm, (add $a, $n)>;
        def halves : WithConstant<simm8, (bitconvert (add (v2i16 (bitconvert $a)), $n))>;
        def outer : WithConstant<i8imm, (plus (plus $a, $n), 254)>;
        def inner : WithConstant<simm8, (plus_byte $a, $n)>;";
    let statement = r#"printf("%d %d %x %d %d", __builtin_x86_plus(one, -3),
        __builtin_x86_plus_byte(one, 200), __builtin_x86_halves(one, -2),
        __builtin_x86_outer(one, 255), __builtin_x86_inner(one, -1));"#;
    assert_prints(isa, statement, "-2 201 fffeffff -2 256");
}

#[test]
fn auto_select_keeps_to_the_range_of_the_immediate() {
    let isa = "def uimm5 : ImmOperand<0, 31>;
        let AutoSelect = 1 in
        def mine : CustomInstr<(outs GR32:$dst), (ins GR32:$a, uimm5:$n), (xor (mul $a, $a), $n)>;";
    let source = "int fits(int a) { return a * a ^ 31; }
        int large(int a) { return a * a ^ 32; }
        int main(int one, char **unused) { return fits(one) + large(one) != 63; }";
    let sandbox = Sandbox::with(&[("my.td", isa), ("main.c", source)]);
    let outcome = sandbox.tdcc(&["run", "--profile=json", "--isa", "my.td", "main.c"]);
    let counts = crate::counts(&outcome);
    assert_eq!((counts["mine"], counts["mine in fits"]), (1, 1));
    outcome.success();
}

#[test]
fn llvm_spellings_are_understood() {
    let isa = r#"include "X86.td"
        def int_x86_below : ClangBuiltin<"__builtin_x86_below">, DefaultAttrsIntrinsic<[llvm_i32_ty],
            [llvm_i32_ty, llvm_i32_ty], [IntrNoMem, IntrSpeculatable, IntrWillReturn]>;
        let hasSideEffects = 0, Defs = [EFLAGS] in
        def BELOW : I<0x04, MRMSrcReg, (outs GR32:$dst), (ins GR32:$a, GR32:$b), "below $dst, $a, $b",
                      [(set GR32:$dst, (int_x86_below GR32:$a, GR32:$b)), (implicit EFLAGS)]>, TB {
          let Meaning = (zext (setcc $a, $b, SETULT));
        }
        class Unary<SDPatternOperator op> : CustomInstr<(outs GR32:$dst), (ins GR32:$a), (op $a)>;
        def leading : Unary<ctlz_zero_undef>;
        def ones : Unary<ctpop>;"#;
    let statement = r#"printf("%d %d %d %d", __builtin_x86_below(one, -1), __builtin_x86_below(-1, one),
        __builtin_x86_leading(one), __builtin_x86_ones(-one));"#;
    assert_prints(isa, statement, "1 0 31 32");
}

#[test]
fn a_record_that_promises_too_much_is_refused() {
    let with = |lets: &str, meaning: &str| format!("let {lets} in {}", binary("mine", meaning));
    for (record, cause) in [
        (with("isCommutable = 1", "(sub $a, $b)"), "not commutable: the inputs [1, 2]"),
        (with("isCommutable = 1", "(add (srl $a, 20), (srl $b, 21))"), "not commutable"),
        (with("RetTypes = [llvm_i64_ty]", "(sub $a, $b)"), "does not agree with the operands"),
        (with("ZeroExtends = 8", "(sub $a, $b)"), "cannot have ZeroExtends"),
        (binary("\"sub.w\"", "(sub $a, $b)"), "C cannot call"),
        (with("ClangBuiltinName = \"2x\"", "(sub $a, $b)"), "C cannot call"),
        (binary("mine", "(setcc $a, $b)"), "two values and a condition"),
    ] {
        let message = errors([record]);
        assert!(message.contains(cause), "{message}");
    }
    let honest = format!("let isCommutable = 1 in {ABSDIFF}");
    Sandbox::with(&[("my.td", &honest)]).tdcc(&["isa", "check", "my.td"]).success();
}

#[test]
fn tdgen_looks_into_an_isa_file() {
    let sandbox = Sandbox::with(&[("my.td", ABSDIFF)]);
    let tdgen = |words: &[&str]| sandbox.run(env!("CARGO_BIN_EXE_tdgen"), words);
    assert!(tdgen(&["my.td", "--explain", "absdiff"]).success().contains("Custom.td"));
    assert!(tdgen(&["my.td", "--gen-rust"]).success().contains("\"absdiff\""));
    let json = tdgen(&["--isa", "my.td", "--dump-json"]).success();
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["absdiff"]["Meaning"]["operator"]["def"], "sub");
}
