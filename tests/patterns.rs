//! Patterns come from `.td` alone: a new one is used, and a wrong one is an error at its place.

mod support;

use support::Sandbox;

const FUNCTION: &str = "tir 1
function @f(a: i32, p: i64) -> i32 {
    ones = ctpop a
    twice = mul ones, 6
    return twice
}
";

fn selected(records: &str) -> support::Outcome {
    Sandbox::with(&[("my.td", records), ("f.tir", FUNCTION)]).tdcc(&[
        "--isa",
        "my.td",
        "--emit=selected",
        "f.tir",
    ])
}

#[test]
fn a_new_pattern_replaces_an_instruction_and_an_expansion() {
    let plain = selected("").success();
    assert!(plain.contains("IMUL32rri8") && !plain.contains("POPCNT"), "{plain}");
    let extended = selected(
        r#"def POPCNT32rr : I<0xB8, MRMSrcReg, (outs GR32:$dst), (ins GR32:$a), "popcnt $dst, $a",
                              [(set GR32:$dst, (ctpop GR32:$a))]>, TB, XS, SetsFlags;
           def : Pat<(mul GR32:$a, 6), (SUB32rr (SHL32ri $a, 3), (ADD32rr $a, $a))>;"#,
    )
    .success();
    assert!(
        extended.contains("POPCNT32rr")
            && extended.contains("SHL32ri")
            && !extended.contains("IMUL"),
        "{extended}"
    );
}

#[test]
fn wrong_patterns_are_refused_at_their_line() {
    let cases = [
        ("def : Pat<(add GR32:$a, GR64:$b), (ADD32rr $a, $b)>;", "must have the same type as"),
        ("def : Pat<(mul GR64:$a, 2), (ADD32rr $a, $a)>;", "32-bit integer in a general register"),
        ("def : Pat<(i32 (zext GR64:$a)), (MOV32r0)>;", "a narrower type than"),
        (
            "def : Pat<(fadd GR32:$a, GR32:$b), (ADD32rr $a, $b)>;",
            "(i32) must have the same type as",
        ),
        ("def : Pat<(mul GR32:$a, 2), (ADD32rr $a, $b)>;", "$b is not bound"),
        ("def : Pat<(mul GR32:$a, 2), (ADD32rr $a)>;", "takes 2 operand(s)"),
        ("def : Pat<(mul GR32:$a), (ADD32rr $a, $a)>;", "takes 2 operand(s)"),
        ("def : Pat<(udiv GR32:$a, imm:$n), (SHR32ri $a, $n)>;", "a constant from -128 to 255"),
        ("def : Pat<(udiv GR32:$a, 1), (CMP32rr $a, $a)>;", "gives none"),
        ("def : Pat<(sub GR32:$a, GR32:$b), (ADD32rr $a, (NEG32r $b))>;", "can never match"),
        ("def : Pat<(sub GR8:$a, 1000), (NEG8r $a)>;", "1000 does not fit i8"),
        ("def : Pat<(sub GR32:$t, (mul GR32:$a, 3):$t), (MOV32r0)>;", "$t names a node"),
        ("def : Pat<(xor (mul GR32:$a, 3):$t, $t), (MOV32r0)>;", "$t names a node"),
        ("def : Pat<(xor (abs GR32:$a):$t, (ctpop $a):$t), (MOV32r0)>;", "$t names a node"),
        ("def : Pat<(shl (srl GR32:$a, 1:$n), 2:$n), (MOV32r0)>;", "differ in kind"),
        ("def : Pat<(i32 GR32:$a), (MOV32rr $a)>;", "it has no node"),
        (
            r#"def odd : SDNode<"odd", SDTIntUnaryOp>; def : Pat<(odd GR32:$a), (NEG32r $a)>;"#,
            "nothing makes the node",
        ),
        (
            r#"def X : I<0x01, MRMDestReg, (outs GR32:$d), (ins GR32:$a), "neg $d, $a">;"#,
            "does not fit its encoding",
        ),
        (
            r#"def X : I<0x01, MRMDestReg, (outs), (ins CCR:$a), "add $a, $a">;"#,
            "no value can live in `CCR`",
        ),
    ];
    for (record, cause) in cases {
        let message = selected(&format!("// One record.\n{record}\n")).failure();
        assert!(message.contains(cause) && message.contains("my.td:2:"), "{record}\n{message}");
    }
}

#[test]
fn patterns_take_llvm_spellings_of_counts_and_comparisons() {
    let records = r#"
        def : Pat<(xor (shl GR32:$a, (i8 7)), 5), (XOR32ri8 (ROR32ri (SHL32ri $a, (i8 8)), 1), 5)>;
        def : Pat<(not (sra GR32:$a, (i8 imm:$n))), (SAR32ri (NOT32r $a), (i8 imm:$n))>;
        let AddedComplexity = 50 in
        def : Pat<(i8 (setcc GR8:$a, 0, SETLT)), (SHR8ri $a, 7)>;"#;
    let source = "tir 1
        function @f(a: i32, b: i8) -> i32 {
            up = shl a, 7
            mixed = xor up, 5
            down = sra mixed, 3
            flipped = xor down, -1
            negative = setlt b, 0
            wide: i32 = zext negative
            sum = add flipped, wide
            return sum
        }\n";
    let sandbox = Sandbox::with(&[("my.td", records), ("f.tir", source)]);
    let text = sandbox.tdcc(&["--isa", "my.td", "--emit=selected", "f.tir"]).success();
    let places =
        ["ROR32ri", "NOT32r", "SAR32ri", "SHR8ri"].map(|name| text.find(name).expect(&text));
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn one_instruction_gives_two_results() {
    let source = "int both(int a, int b) { return a / b + a % b; }
        unsigned __int128 wide(unsigned long a, unsigned long b) { return (unsigned __int128)a * b; }";
    let arguments = ["-O2", "-S", "-masm=intel", "a.c", "-o", "-"];
    let text = Sandbox::with(&[("a.c", source)]).tdcc(&arguments).success();
    assert_eq!((text.matches("div ").count(), text.matches("mul ").count()), (1, 1), "{text}");
}

#[test]
fn an_instruction_with_side_effects_runs_each_time() {
    let records = r#"def int_x86_clock : Intrinsic<[llvm_i32_ty, llvm_i32_ty], [], [IntrNoMem]>;
        let hasSideEffects = 1 in
        def CLOCK : I<0x31, RawFrm, (outs EAX:$low, EDX:$high), (ins), "rdtsc",
                      [(set GR32:$low, GR32:$high, (int_x86_clock))]>, TB;"#;
    let function = "tir 2
        function @f() -> i32 {
            unused = intrinsic x86_clock()
            low = intrinsic x86_clock()
            high = result 1 low
            return high
        }";
    for (records, count) in [(records, 2), (&records.replace("= 1 in", "= 0 in"), 1)] {
        let folder = Sandbox::with(&[("my.td", records), ("f.tir", function)]);
        let text = folder.tdcc(&["--isa", "my.td", "-O2", "-S", "f.tir", "-o", "-"]).success();
        assert!(text.matches("rdtsc").count() == count && text.contains("%edx, %eax"), "{text}");
    }
}

#[test]
fn costs_follow_the_patterns_and_the_features() {
    use tdcc_ir::{Op, Type};
    let baseline = tdcc_backend::Machine::builtin();
    let modern = baseline.with_features(baseline.apply_option(0, "arch=x86-64-v2").unwrap());
    for (op, ty) in [(Op::Mul, Type::V4I32), (Op::Ctpop, Type::I64), (Op::SMin, Type::V4I8)] {
        assert!(baseline.cost(op, ty, ty) > Some(3), "{op:?}");
        assert_eq!(modern.cost(op, ty, ty), Some(1), "{op:?}");
    }
    assert_eq!(baseline.cost(Op::FAdd, Type::I32, Type::I32), None);
}

#[test]
fn a_leaf_that_stands_twice_must_fit_both_places() {
    let records = "def small : ImmOperand<0, 3>;
        def : Pat<(sub (shl GR32:$a, $n), (srl $a, small:$n)), (BSWAP32r $a)>;";
    for (count, is_selected) in [("3", true), ("4", false), ("n", false)] {
        let source = format!(
            "tir 2\nfunction @f(a: i32, n: i32) -> i32 {{
                up = shl a, {count}\n down = srl a, {count}\n rest = sub up, down\n return rest\n }}"
        );
        let sandbox = Sandbox::with(&[("my.td", records), ("f.tir", &source)]);
        let text = sandbox.tdcc(&["--isa", "my.td", "--emit=selected", "f.tir"]).success();
        assert_eq!(text.contains("BSWAP32r"), is_selected, "{text}");
    }
}
