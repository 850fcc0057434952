//! AutoSelect: which ordinary C gets an instruction, and that it still gives what `cc`'s build does.

use std::fmt::Write;

use crate::support::{LEVELS, Sandbox};
use crate::{ABSDIFF, RUNNING_MODES, counts};

const PRELUDE: &str = "int printf(const char *, ...);
#define LARGER(n) (((a >> n & 255) > (b >> n & 255) ? a >> n & 255 : b >> n & 255) << n)
";

/// A meaning on `$a`, `$b`, `$c` and the immediate `$n`, C that computes it, and C that nearly does.
const CASES: &[(&str, &[&str], &[&str])] = &[
    (
        "(sub (umax $a, $b), (umin $a, $b))",
        &[
            "(a > b ? a : b) - (a < b ? a : b)",
            "(b >= a ? b : a) - (a > b ? b : a)",
            "(a > 9 ? a : 9) - (a < 9 ? a : 9)",
            "a > b ? a - b : b - a",
            "({ unsigned d = a - b; if (a < b) d = -d; d; })",
            "(a - b ^ -(a < b)) + (a < b)",
        ],
        &[
            "(a < b ? a : b) - (a > b ? a : b)",
            "(a > b ? a : b) - (a < c ? a : c)",
            "((int)a > (int)b ? a : b) - (a < b ? a : b)",
            "(int)a > (int)b ? a - b : b - a",
            "a == 0x7654321 && b == 77 ? 0 : __builtin_abs(a - b)",
        ],
    ),
    (
        "(add (mul $a, $b), $c)",
        &["a * b + c", "c + b * a", "a * a + a", "a * b - c / 3 + (c ^ 5)"],
        &["a * b - c", "a * 8 + b", "a * 5 + 1", "(unsigned long)a * b + c >> 32"],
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
    ("(ctpop (xor $a, $b))", &["__builtin_popcount(b ^ a)"], &["__builtin_clz(a ^ b | 1)"]),
    ("(urem $a, (or $b, $c))", &["a % (c | b)"], &["a / (b | c)"]),
    ("(add (sext (i8 (trunc $a))), $b)", &["(signed char)a + b"], &["(unsigned char)a + b"]),
    ("(add (setlt $a, $b), $c)", &["c + ((int)b > (int)a)"], &["c + (a < b)"]),
    (
        "(smin (smax $a, $b), $c)",
        &[
            "(int)a < 0 ? 0 : (int)a > 255 ? 255 : a",
            "({ int x = a; if (x > 9999) x = 9999; else if (x < -77) x = -77; x; })",
            "a & ~255u ? ~(int)a >> 31 & 255 : a",
        ],
        &["(int)a < 0 ? 1 : (int)a > 255 ? 254 : a"],
    ),
    (
        "(and (srl $a, (and $n, 31)), (sub (shl 1, (add (srl $n, 5), 1)), 1))",
        &["a >> 9 & 7", "(unsigned char)(a >> 8 + 5)", "a << 3 >> 27", "(a & 0xF00) >> 8"],
        &["a >> 9 & 5", "a >> 3 & 511"],
    ),
    (
        "(xor (xor (rotr $a, 17), (rotr $a, 19)), (srl $a, 10))",
        &[
            "a >> 17 ^ a << 15 ^ a >> 19 ^ a << 13 ^ a >> 10",
            "({ unsigned t = (a >> 2 | a << 30) ^ a; (t >> 17 | t << 15) ^ a >> 10; })",
            "(a >> 17 | a << 15) ^ b ^ a >> 10 ^ c ^ (a >> 19 | a << 13)",
        ],
        &["a >> 17 ^ a << 15 ^ a >> 19 ^ a >> 10"],
    ),
    (
        "(ctpop $a)",
        &["({ a -= a >> 1 & 0x55555555; a = (a & 0x33333333) + (a >> 2 & 0x33333333);
              a = a + (a >> 4) & 0xF0F0F0F; a += a >> 8; a + (a >> 16) & 63; })"],
        &["({ a -= a >> 1 & 0x55555555; a = (a & 0x33333333) + (a >> 2 & 0x33333333);
              a = a + (a >> 4) & 0xF0F0F0F; a += a >> 8; a + (a >> 16) & 31; })"],
    ),
    (
        "(saddsat $a, $b)",
        &[
            "({ long s = (long)(int)a + (int)b; s > 0x7FFFFFFF ? 0x7FFFFFFF : s < -0x80000000L ? -0x80000000L : s; })",
            "({ unsigned s = a + b; (int)((s ^ a) & (s ^ b)) < 0 ? 0x7FFFFFFF + (a >> 31) : s; })",
        ],
        &[
            "({ long s = (long)(int)a + (int)b; s > 0x7FFFFFFF ? 0x7FFFFFFF : s < -0x7FFFFFFF ? -0x7FFFFFFF : s; })",
        ],
    ),
    (
        "(bitconvert (umax (v4i8 (bitconvert $a)), (bitconvert $b)))",
        &[
            "LARGER(0) | LARGER(8) | LARGER(16) | LARGER(24)",
            "LARGER(24) + LARGER(0) + (LARGER(8) ^ LARGER(16))",
        ],
        &["(a & 511) > (b & 511) ? a & 511 : b & 511"],
    ),
    (
        "(add (mul (sext (i16 (trunc $a))), (sext (i16 (trunc $b)))), $c)",
        &["(short)a * (short)b + c"],
        &["(short)a * (unsigned short)b + c"],
    ),
    ("(urem (add $a, $b), 65521)", &["(a + b) % 65521"], &["(a + b) % 65519"]),
];

#[test]
fn what_computes_a_meaning_is_selected_and_nothing_else() {
    let mut wrong = Vec::new();
    for (meaning, same, different) in CASES {
        let inputs = ["GR32:$a", "GR32:$b", "GR32:$c", "i8imm:$n"].into_iter();
        let inputs: Vec<&str> = inputs.filter(|it| meaning.contains(&it[it.len() - 2..])).collect();
        let isa = format!(
            "let AutoSelect = 1 in def mine : CustomInstr<(outs GR32:$dst), (ins {}), {meaning}>;",
            inputs.join(", ")
        );
        let (mut source, mut calls) = (String::from(PRELUDE), String::new());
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
                if count != (index < same.len()).then_some(125) {
                    wrong.push(format!("{meaning} for {expression} at {level}: {count:?}"));
                }
            }
            assert_eq!(outcome.success(), expected, "{meaning} at {level}");
        }
        let expanded = sandbox.tdcc(&["run", "--custom=expand", "--isa", "my.td", "-O2", "main.c"]);
        assert_eq!(expanded.success(), expected, "{meaning} expanded");
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// In `programs/selected.c`, a function `NAME_yes…` must use the record `NAME`, and `NAME_no…` must not.
#[test]
fn memory_tables_floats_and_pairs_are_selected_where_that_is_right_and_pays() {
    let sandbox = crate::sandbox();
    let expected = sandbox.cc_and_run(&["selected.c", "-ffp-contract=off"]).success();
    let source = sandbox.read_text("selected.c");
    let flags = ["run", "-O2", "--isa", "selected.td", "selected.c"];
    let counts = counts(&sandbox.tdcc(&[&flags[..], &["--profile=json"]].concat()));
    let functions = source.lines().filter_map(|line| {
        line.strip_prefix("CASE ")?.split('(').next()?.rsplit([' ', '*']).next()
    });
    let wrong = functions.filter(|function| {
        let (record, is_wanted) = match (function.split_once("_yes"), function.split_once("_no")) {
            (Some((record, _)), _) => (record, true),
            (None, other) => (other.unwrap().0, false),
        };
        counts.contains_key(&format!("{record} in {function}")) != is_wanted
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0], "{counts:?}");
    for mode in RUNNING_MODES {
        assert_eq!(sandbox.tdcc(&[&flags[..], &[mode]].concat()).success(), expected, "{mode}");
    }
}

#[test]
fn remarks_tell_where_a_record_is_used_and_why_not() {
    let isa = "def TOTAL : State<i32>;
    let AutoSelect = 1 in {
        def distance : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b), (abdu $a, $b)>;
        def madd : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b, GR32:$c), (add (mul $a, $b), $c)>;
        def masked : CustomInstr<(outs GR32:$d), (ins GR32:$a, i8imm:$m), (and (bswap $a), $m)>;
        def gather : CustomInstr<(outs), (ins GR32:$a), (set TOTAL, (add TOTAL, $a))>;
    }";
    let source = "unsigned used(unsigned a, unsigned b) { return a > b ? a - b : b - a; }
int with_signs(int a, int b) { return a > b ? a - b : b - a; }
int one_lea(int a, int b) { return a * 4 + b; }
void hoisted(int a, int b, volatile int *p, int n) { while (n--) *p += a * b; }
int wide_mask(int a) { return __builtin_bswap32(a) & 0x3FF; }
int unrelated(int a, int b) { return (a | b) - 7; }
";
    let sandbox = Sandbox::with(&[("my.td", isa), ("f.c", source)]);
    let flags = ["-O2", "-S", "-o-", "--isa", "my.td", "f.c"];
    let outcome = sandbox.tdcc(&[&flags[..], &["--remarks"]].concat());
    insta::assert_snapshot!(outcome.stderr);
    assert_eq!(outcome.success(), sandbox.tdcc(&flags).success());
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
