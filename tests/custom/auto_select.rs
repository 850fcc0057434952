//! AutoSelect: which ordinary C gets an instruction, and that it still gives what `cc`'s build does.

use std::fmt::Write;

use crate::support::{LEVELS, Sandbox};
use crate::{ABSDIFF, RUNNING_MODES, counts};

/// A meaning on `$a`, `$b`, `$c` and the immediate `$n`, C that computes it, and C that nearly does.
const CASES: &[(&str, &[&str], &[&str])] = &[
    (
        "(sub (umax $a, $b), (umin $a, $b))",
        &[
            "(a > b ? a : b) - (a < b ? a : b)",
            "(b >= a ? b : a) - (a > b ? b : a)",
            "(a > 9 ? a : 9) - (a < 9 ? a : 9)",
        ],
        &[
            "(a < b ? a : b) - (a > b ? a : b)",
            "(a > b ? a : b) - (a < c ? a : c)",
            "((int)a > (int)b ? a : b) - (a < b ? a : b)",
        ],
    ),
    (
        "(add (mul $a, $b), $c)",
        &["a * b + c", "c + b * a", "a * a + a", "a * 7 + b", "a * b - 1"],
        &["a * b - c", "a * 8 + b", "(unsigned long)a * b + c >> 32"],
    ),
    (
        "(and (sub $a, $b), (not $a))",
        &["~a & (a - b)", "(a - 1) & ~a"],
        &["(b - a) & ~a", "(a - b) & ~c"],
    ),
    (
        "(xor (rotr $a, $n), $b)",
        &["(a >> 7 | a << 25) ^ b", "b ^ (a << 3 | a >> 29)"],
        &["(a >> 7 | a << 24) ^ b", "(a >> c % 32 | a << -c % 32) ^ b"],
    ),
    ("(or (shl $a, $n), (srl $b, (sub 32, $n)))", &["a << 5 | b >> 27"], &["a << 5 | b >> 26"]),
    ("(and (srl $a, $n), $n)", &["a >> 3 & 3"], &["a >> 3 & 36", "a >> 3 & 259"]),
    (
        "(select (setult $a, $b), (mul (xor $a, $c), (or $b, 5)), $c)",
        &["a < b ? (a ^ c) * (b | 5) : c", "b <= a ? c : (5 | b) * (c ^ a)"],
        &["a <= b ? (a ^ c) * (b | 5) : c"],
    ),
    (
        "(xor (select (setult $a, $b), $c, 5), (select (setult $a, $b), 77, $a))",
        &["(a < b ? c : 5) ^ (a < b ? 77 : a)"],
        &["(a < b ? c : 5) ^ (a < c ? 77 : a)"],
    ),
    ("(select $a, $b, $c)", &["a ? b : c", "a == 0 ? c : b"], &["a < 3 ? b : c"]),
    ("(select (seteq $a, 0), $b, $c)", &["a ? c : b", "!a ? b : c"], &["a == 9 ? b : c"]),
    ("(add (udiv $a, $a), (urem 0, $b))", &[], &["a + 1", "1"]),
    (
        "(xor (and $a, $b), (and (not $a), $c))",
        &["(b & c) | (a & ~b)", "((c ^ a) & b) ^ a"],
        &["(a & b) | (~b + c)", "(a & b) ^ (a & c)"],
    ),
    ("(usubsat $a, $b)", &["a > b ? a - b : 0", "a < b ? 0 : a - b"], &["a > b ? a - b : 1"]),
    ("(mulhu $a, $b)", &["(unsigned long)a * b >> 32"], &["(unsigned long)a * b >> 31"]),
    ("(ctpop (xor $a, $b))", &["__builtin_popcount(b ^ a)"], &["__builtin_popcount(a | b)"]),
    ("(urem $a, (or $b, $c))", &["a % (c | b)"], &["(b | c) % (a + 2)"]),
    ("(add (sext (i8 (trunc $a))), $b)", &["(signed char)a + b"], &["(unsigned char)a + b"]),
    ("(add (setlt $a, $b), $c)", &["c + ((int)b > (int)a)"], &["c + (a < b)"]),
];

#[test]
fn the_same_dag_is_selected_and_no_other() {
    for (meaning, same, different) in CASES {
        let inputs = ["GR32:$a", "GR32:$b", "GR32:$c", "i8imm:$n"].into_iter();
        let inputs: Vec<&str> = inputs.filter(|it| meaning.contains(&it[it.len() - 2..])).collect();
        let isa = format!(
            "let AutoSelect = 1 in def mine : CustomInstr<(outs GR32:$dst), (ins {}), {meaning}>;",
            inputs.join(", ")
        );
        let (mut source, mut calls) =
            (String::from("int printf(const char *, ...);\n"), String::new());
        for (index, expression) in same.iter().chain(*different).enumerate() {
            let head = format!(
                "__attribute__((noinline)) unsigned f{index}(unsigned a, unsigned b, unsigned c)"
            );
            writeln!(source, "{head} {{ return {expression}; }}").unwrap();
            write!(calls, "printf(\"%x\\n\", f{index}(v[i % 5], v[i / 5 % 5], v[i / 25] | 2));")
                .unwrap();
        }
        let values = "unsigned v[] = {0, 9, 0x80000000, 0xffffffff, 0x12345678};";
        write!(
            source,
            "{values}\nint main(void) {{ for (int i = 0; i < 125; i++) {{ {calls} }} }}"
        )
        .unwrap();

        let sandbox = Sandbox::with(&[("my.td", &isa), ("main.c", &source)]);
        let expected = sandbox.cc_and_run(&["main.c"]).success();
        for level in LEVELS {
            let outcome =
                sandbox.tdcc(&["run", "--profile=json", "--isa", "my.td", level, "main.c"]);
            let counts = counts(&outcome);
            for (index, expression) in same.iter().chain(*different).enumerate() {
                let count = counts.get(&format!("mine in f{index}")).copied();
                assert_eq!(
                    count,
                    (index < same.len()).then_some(125),
                    "{meaning} for {expression} at {level}"
                );
            }
            assert_eq!(outcome.success(), expected, "{meaning} at {level}");
        }
        let expanded = sandbox.tdcc(&["run", "--custom=expand", "--isa", "my.td", "-O2", "main.c"]);
        assert_eq!(expanded.success(), expected, "{meaning} expanded");
    }
}

#[test]
fn it_is_off_by_default() {
    let source = "unsigned f(unsigned a, unsigned b) { return (a > b ? a : b) - (a < b ? a : b); }";
    let sandbox = Sandbox::with(&[("my.td", ABSDIFF), ("f.c", source)]);
    assert!(
        !sandbox.tdcc(&["-S", "-O2", "-o-", "--isa", "my.td", "f.c"]).success().contains("absdiff")
    );
}

#[test]
fn a_pattern_selects_a_custom_instruction_in_every_mode() {
    let isa = "def madd : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b, GR32:$c), (add (mul $a, $b), $c)>;
        def : Pat<(add (mul GR32:$a, GR32:$b), GR32:$c), (madd $a, $b, $c)> { let AddedComplexity = 20; }";
    let source = "volatile int v = 7;\nint main(int n, char **unused) { int x = v; return x * (x + n) + n; }";
    let sandbox = Sandbox::with(&[("my.td", isa), ("main.c", source)]);
    for mode in RUNNING_MODES {
        assert_eq!(
            sandbox.tdcc(&["run", "-O2", mode, "--isa", "my.td", "main.c"]).status,
            57,
            "{mode}"
        );
    }
    assert_eq!(
        counts(&sandbox.tdcc(&["run", "-O2", "--profile=json", "--isa", "my.td", "main.c"]))["madd"],
        1
    );
}

#[test]
fn a_pattern_may_replace_the_very_operation_that_its_meaning_uses() {
    let isa = "def flip : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b), (xor $a, $b)>;
        def : Pat<(xor GR32:$a, GR32:$b), (flip $a, $b)> { let AddedComplexity = 20; }";
    let sandbox = Sandbox::with(&[
        ("my.td", isa),
        ("main.c", "int main(int n, char **v) { return n ^ (n + 6); }"),
    ]);
    for mode in RUNNING_MODES {
        assert_eq!(
            sandbox.tdcc(&["run", mode, "--isa", "my.td", "--isa", "./my.td", "main.c"]).status,
            6,
            "{mode}"
        );
    }
}

/// Seeded sums of the parts of meanings, in any order and grouping, as clang may leave them.
#[test]
fn regrouped_sums_in_llvm_ir_are_found_and_keep_their_value() {
    let mut random = fastrand::Rng::with_seed(5);
    let (mut ir, mut main, mut expected) = (String::new(), String::new(), String::new());
    for index in 0..60 {
        let [a, b, c] = [(); 3].map(|()| random.u32(..));
        writeln!(ir, "define i32 @f{index}(i32 %a, i32 %b, i32 %c) {{").unwrap();
        for op in ["umax", "umin", "smax", "smin"] {
            writeln!(ir, "  %{op} = call i32 @llvm.{op}.i32(i32 %a, i32 %b)").unwrap();
        }
        ir += "  %ac = mul i32 %a, %c\n";
        let signed = [(a as i32).max(b as i32) as u32, (a as i32).min(b as i32) as u32];
        let mut terms = vec![("add", "umax", a.max(b)), ("sub", "umin", a.min(b))];
        let others =
            [("smax", signed[0]), ("smin", signed[1]), ("ac", a.wrapping_mul(c)), ("b", b)];
        terms.extend(
            others.map(|(name, value)| (random.choice(["add", "sub"]).unwrap(), name, value)),
        );
        terms.truncate(random.usize(2..=6));
        random.shuffle(&mut terms);
        let (mut last, mut sum) = ("c".to_owned(), c);
        for (op, name, value) in terms {
            writeln!(ir, "  %with.{name} = {op} i32 %{last}, %{name}").unwrap();
            (last, sum) = (
                format!("with.{name}"),
                sum.wrapping_add(if op == "add" { value } else { value.wrapping_neg() }),
            );
        }
        writeln!(ir, "  ret i32 %{last}\n}}").unwrap();
        write!(main, "unsigned f{index}(unsigned, unsigned, unsigned); printf(\"%u\\n\", f{index}({a}, {b}, {c}));").unwrap();
        writeln!(expected, "{sum}").unwrap();
    }
    ir.extend(
        ["umax", "umin", "smax", "smin"]
            .map(|op| format!("declare i32 @llvm.{op}.i32(i32, i32)\n")),
    );
    let sandbox = crate::sandbox();
    sandbox.write("sums.ll", ir);
    sandbox.write("main.c", format!("#include <stdio.h>\nint main(void) {{ {main} }}"));
    for level in LEVELS {
        let outcome = sandbox.tdcc(&[
            "run",
            "--profile=json",
            level,
            "--isa",
            "chains.td",
            "sums.ll",
            "main.c",
        ]);
        let counts = counts(&outcome);
        assert_eq!(outcome.success(), expected);
        // In a few, another instruction has taken a part of the sum.
        assert!(counts["distance_GR32"] > 50 && counts["accumulate_GR32"] > 0, "{counts:?}");
    }
}
