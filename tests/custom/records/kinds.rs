//! What the compiler makes of memory, state, classes and computed aliases, beyond their values.

use std::fmt::Write;

use super::assert_prints;
use crate::support::Sandbox;

const EFFECTS: &str = r#"
def ACC : State<i64>;
def peek : CustomInstr<(outs GR32:$d), (ins mem:$p), (load $p)>;
def poke : CustomInstr<(outs), (ins mem:$p, GR32:$v), (store $v, $p)>;
def gain : CustomInstr<(outs), (ins GR64:$a), (set ACC, (add ACC, $a))>;
def total : CustomInstr<(outs GR64:$d), (ins), (set $d, ACC)>;
def both : CustomInstr<(outs GR32:$s, GR32:$t), (ins GR32:$a), (parallel (set $s, (add $a, 1)), (set $t, (not $a)))>;
let hasSideEffects = 1 in def marker : CustomInstr<(outs GR32:$d), (ins GR32:$a), (not $a)>;
"#;

/// The lines of custom instructions that a function's body gets at `-O2`.
fn uses(isa: &str, body: &str, names: &[&str]) -> Vec<String> {
    let source = format!(
        "void g(void); int global[9];\nlong f(int *p, long i) {{ {} }}",
        body.replace('@', "__builtin_x86_")
    );
    let sandbox = Sandbox::with(&[("my.td", isa), ("f.c", &source)]);
    sandbox.tdcc(&["-S", "-O2", "--custom=bare", "--isa", "my.td", "f.c"]).success();
    let is_use = |line: &&str| line.split(' ').next().is_some_and(|it| names.contains(&it));
    sandbox.read_text("f.s").lines().map(str::trim).filter(is_use).map(String::from).collect()
}

#[test]
fn the_optimiser_respects_the_effects_and_no_more() {
    for (body, expected) in [
        ("@peek(p); @total(); return 0;", ""),
        ("return @peek(p) * @peek(p);", "peek"),
        ("int a = @peek(p); p[i] = 1; return a * @peek(p);", "peek peek"),
        ("int a = @peek(p); @gain(i); return a * @peek(p);", "peek gain"),
        ("long a = @total(); *p = 1; @poke(p, 2); return a * @total();", "total poke"),
        ("long a = @total(); @gain(1); @gain(1); return a * @total();", "total gain gain total"),
        ("long a = @total(); g(); return a * @total();", "total total"),
        ("int x, y; return @both(i, &x) * @both(i, &y) * x * y;", "both"),
        ("int x; return @both(5, &x) * x;", ""),
        ("@marker(1); @marker(1); return 0;", "marker marker"),
    ] {
        let lines = uses(EFFECTS, body, &["peek", "poke", "gain", "total", "both", "marker"]);
        let names: Vec<&str> = lines.iter().map(|line| line.split(' ').next().unwrap()).collect();
        assert_eq!(names.join(" "), expected, "{body}");
    }
}

#[test]
fn a_mem_operand_takes_an_address_mode() {
    assert_eq!(
        uses(EFFECTS, "return @peek(p + i + 3);", &["peek"]),
        ["peek 12(%rdi,%rsi,4), %eax"]
    );
    let statement = r#"static int global[4] = {1, 2, 3, 4}; int local[2] = {5, 6};
        __builtin_x86_poke(local + one, __builtin_x86_peek(global + 2));
        __builtin_x86_poke(&global[one], __builtin_x86_peek(local));
        printf("%d %d", local[1], global[1]);"#;
    assert_prints(EFFECTS, statement, "3 5");
}

#[test]
fn nothing_under_a_false_condition_touches_memory() {
    let isa = "def bump_if : CustomInstr<(outs), (ins mem:$p, GR32:$go), (when $go, (store (add (i32 (load $p)), 1), $p))>;
        let Constraints = \"$old = $d\" in
        def load_if : CustomInstr<(outs GR32:$d), (ins GR32:$old, GR64:$p), (when $p, (set $d, (load $p)))>;";
    let statement = r#"int n = 4; __builtin_x86_bump_if(0, one - 1); __builtin_x86_bump_if(&n, one);
        printf("%d %d", __builtin_x86_load_if(7, one - 1), __builtin_x86_load_if(7, &n));"#;
    assert_prints(isa, statement, "7 5");
}

#[test]
fn a_class_of_ones_own_gives_its_registers() {
    let isa = r#"def PAIR : RegisterClass<"X86", [i32], 32, (add R9D, R10D)>;
        def mine : CustomInstr<(outs PAIR:$d), (ins PAIR:$a, PAIR:$b), (sub $a, $b)>;"#;
    assert_eq!(uses(isa, "return @mine(*p, i);", &["mine"]), ["mine %r10d, %r9d, %r9d"]);
}

#[test]
fn a_named_register_goes_with_a_tie() {
    let isa = r#"let Constraints = "$b = $t" in def mine : CustomInstr<(outs ECX:$s, GR32:$t),
        (ins ECX:$a, GR32:$b), (parallel (set $s, (add $a, $b)), (set $t, (sub $a, $b)))>;"#;
    let statement = r#"int t, s = __builtin_x86_mine(one + 6, one, &t); printf("%d %d", s, t);"#;
    assert_prints(isa, statement, "8 6");
}

#[test]
fn an_intrinsic_of_ones_own_wins_and_the_compiler_keeps_the_real_one() {
    let isa = "def sse2_pmulu_dq : CustomInstr<(outs VR128:$d), (ins VR128:$a, VR128:$b), (add (v4i32 $a), $b)>;";
    let statement = r#"typedef int v4 __attribute__((vector_size(16)));
        v4 a = {one + 2, 4, 5, 6}, sum = __builtin_x86_sse2_pmulu_dq(a * a, a); printf("%d %d", sum[0], sum[3]);"#;
    assert_prints(isa, statement, "12 42");
}

#[test]
fn a_name_of_ones_own_wins_over_a_built_in_one() {
    let isa = "class Table<int n> { int N = n; }
        def State : Table<3>;
        def fshl : PatFrag<(ops node:$a), (add $a, State.N)>;
        defvar when = 10;
        def lookup : CustomInstr<(outs GR32:$d), (ins GR32:$a), (mul (fshl $a), when)>;
        def bitreverse : CustomInstr<(outs GR32:$d), (ins GR32:$a), (lookup (lookup $a))>;
        def pavgb : CustomInstr<(outs GR32:$d), (ins GR32:$a), (trunc (i64 (bitconvert (avgceilu (v8i8 (bitconvert (i64 (zext $a)))), 9))))>;";
    let statement = r#"printf("%d %x", __builtin_x86_bitreverse(one), __builtin_x86_pavgb(one));"#;
    assert_prints(isa, statement, "430 5050505");
    let sandbox = Sandbox::with(&[
        ("my.td", isa),
        (
            "main.c",
            "int main(int one, char **unused) { return __builtin_x86_pavgb(one) != 0x5050505; }",
        ),
    ]);
    sandbox.shell("$TDCC -S --isa my.td main.c && $TDCC run main.s").success();
}

#[test]
fn an_immediate_keeps_to_its_range() {
    let isa = "def upto200 : ImmOperand<0, 200>;
        def mine : CustomInstr<(outs GR64:$d), (ins upto200:$m, simm32:$n), (add $m, $n)>;";
    assert_prints(isa, r#"printf("%lld", __builtin_x86_mine(200, -70000));"#, "-69800");
    let sandbox = Sandbox::with(&[
        ("my.td", isa),
        ("f.c", "long f(void) { return __builtin_x86_mine(201, 0); }"),
    ]);
    let message = sandbox.tdcc(&["-c", "--custom=expand", "--isa", "my.td", "f.c"]).failure();
    assert!(message.contains("a constant from 0 to 200"), "{message}");

    sandbox.write("g.c", "long f(void) { return __builtin_x86_mine(177, 0); }");
    let text = sandbox.tdcc(&["--emit=ir", "--isa", "my.td", "g.c"]).success();
    for (number, is_accepted) in [("200", true), ("201", false), ("-1", false)] {
        sandbox.write("g.tir", text.replace("177", number).replace("-79", number));
        let outcome = sandbox.tdcc(&["-c", "--isa", "my.td", "g.tir"]);
        assert_eq!(outcome.status == 0, is_accepted, "{number}");
        assert_eq!(outcome.stderr.contains("a constant from 0 to 200"), !is_accepted);
    }
}

#[test]
fn llvm_ir_gets_further_outputs_by_pointer_or_in_a_struct() {
    let isa =
        [EFFECTS, "def lanes : CustomInstr<(outs VR128:$d), (ins VR128:$v), (add (v4i32 $v), 2)>;"]
            .concat();
    let source = "define i32 @main(i32 %one) {
          %p = alloca i32
          %s = call i32 @__builtin_x86_both(i32 %one, ptr %p)
          %t = call i32 @llvm.x86.peek(ptr %p)
          %pair = call {i32, i32} @llvm.x86.both(i32 %t)
          %back = extractvalue {i32, i32} %pair, 1
          %v = insertelement <4 x i32> zeroinitializer, i32 %back, i32 2
          %w = call <16 x i8> @llvm.x86.lanes(<4 x i32> %v)
          %byte = extractelement <16 x i8> %w, i32 8
          %three = zext i8 %byte to i32
          %r = sub i32 %three, %s
          %zero = sub i32 %r, 1
          ret i32 %zero
        }
        declare i32 @__builtin_x86_both(i32, ptr)
        declare i32 @llvm.x86.peek(ptr)
        declare {i32, i32} @llvm.x86.both(i32)
        declare <16 x i8> @llvm.x86.lanes(<4 x i32>)";
    Sandbox::with(&[("my.td", &isa), ("main.ll", source)])
        .tdcc(&["run", "--isa", "my.td", "main.ll"])
        .success();
}

#[test]
fn an_alias_computes_an_operand() {
    let isa = r#"def : InstAlias<"setbit $r, $n", (OR32ri $r, (shl 1, $n))>;
        def : InstAlias<"unxor $r, $n", (XOR32ri $r, (sub 7, (mul $n, 3)))>;
        def mask : CustomInstr<(outs GR32:$d), (ins GR32:$a, i32imm:$m), (and $a, $m)>;
        def : InstAlias<"low $d, $a, $n", (mask $d, $a, (not (shl -1, $n)))>;"#;
    let source = "__attribute__((noinline)) int f(int x) { return __builtin_x86_mask((x | 4096) ^ -299993, 0xFFFFF); }
        int printf(const char *, ...); int main(void) { printf(\"%x\", f(1)); }";
    let sandbox = Sandbox::with(&[("my.td", isa), ("main.c", source)]);
    for syntax in ["-masm=att", "-masm=intel"] {
        sandbox.tdcc(&["-S", "-O2", syntax, "--isa", "my.td", "main.c"]).success();
        let text = sandbox.read_text("main.s").replace('$', "$ ");
        sandbox.tdcc(&["-c", "main.s"]).success();
        for text in [text, sandbox.tdcc(&["dis", syntax, "main.o"]).success().replace('$', "$ ")] {
            for (mnemonic, number) in [("setbit ", " 12"), ("unxor ", " 100000"), ("low ", " 20")] {
                assert!(
                    text.lines().any(|it| it.contains(mnemonic) && it.ends_with(number)),
                    "{mnemonic}: {text}"
                );
            }
        }
        assert_eq!(sandbox.tdcc(&["run", "main.s"]).success(), "b7c26");
    }
}

/// The assembler's arithmetic against the processor's, for each node that an alias can use.
#[test]
fn the_assembler_computes_as_a_meaning_does() {
    let binary = "add sub mul mulhu mulhs clmul udiv sdiv urem srem and or xor shl srl sra rotl rotr smin smax umin umax \
        uaddsat saddsat usubsat ssubsat abdu abds avgceilu sext_inreg seteq setlt setge setult setugt";
    let mut dags: Vec<String> =
        binary.split(' ').map(|op| format!("({op} (i32 $m), $n)")).collect();
    dags.extend(
        "abs ctpop ctlz cttz bswap bitreverse".split(' ').map(|op| format!("(xor ({op} $m), $n)")),
    );
    dags.extend(["fshl", "fshr", "select"].map(|op| format!("({op} $m, $n, (add (i32 $m), 3))")));
    dags.extend(["udiv", "sdiv", "sra", "rotl"].map(|op| {
        format!("(trunc (srl ({op} (i64 (sext (i32 $m))), (i64 (sext (i32 $n)))), 20))")
    }));
    dags.push("(add (sext (lookup T, $m)), $n)".into());
    let mut isa = String::from(
        "def T : Table<i8, [5, -2, 9]>;\ndef just : CustomInstr<(outs GR32:$d), (ins i32imm:$v), (or $v, 0)>;\n",
    );
    let (mut checks, mut lines, mut count) = (String::new(), String::new(), 0);
    for (number, dag) in dags.iter().enumerate() {
        writeln!(isa, "def : InstAlias<\"alias{number} $d, $m, $n\", (just $d, {dag})>;").unwrap();
        writeln!(
            isa,
            "def own{number} : CustomInstr<(outs GR32:$d), (ins i32imm:$m, i32imm:$n), {dag}>;"
        )
        .unwrap();
        for (m, n) in [(1000, 7), (-9, 35), (i32::MIN, -1), (0, 0), (77, i32::MAX)] {
            writeln!(lines, "\talias{number} %eax, ${m}, ${n}\n\tmovl %eax, {}(%rdi)", 4 * count)
                .unwrap();
            writeln!(
                checks,
                "if (all[{count}] != __builtin_x86_own{number}({m}, {n})) puts(\"{dag} {m} {n}\");"
            )
            .unwrap();
            count += 1;
        }
    }
    let source = format!(
        "int puts(const char *), all[{count}]; void fill(int *);
         int main(void) {{ fill(all); {checks} return __builtin_x86_just(0); }}"
    );
    let sandbox = Sandbox::with(&[("my.td", &isa), ("main.c", &source)]);
    sandbox.tdcc(&["-S", "--isa", "my.td", "main.c"]).success();
    sandbox
        .write("main.s", format!("{}\t.text\nfill:\n{lines}\tret\n", sandbox.read_text("main.s")));
    assert_eq!(sandbox.tdcc(&["run", "main.s"]).success(), "");
}
