//! `tdcc isa explain` and `tdcc isa test`.

use crate::ABSDIFF;
use crate::support::Sandbox;

const RECORDS: &str = r#"
def ACC : State<i64>;
def GRAY : Table<i8, [0, 1, 3, 2]>;
def gather : CustomInstr<(outs GR32:$d), (ins GR64:$p, GR64:$i),
    (parallel (set $d, (zext (lookup GRAY, (i32 (load (add $p, (shl $i, 2))))))), (set ACC, (add ACC, $i)))>;
def store_if : CustomInstr<(outs), (ins mem:$p, GR32:$v, GR32:$go), (when $go, (store $v, $p))>;
def add_carry : CustomInstr<(outs GR64:$sum, GR64:$carry), (ins GR64:$a, GR64:$b),
    (parallel (set $sum, (add $a, $b):$t), (set $carry, (setult $t, $a)))>;
def halves : CustomInstr<(outs FR32:$d), (ins VR128:$v, simm8:$n),
    (fmul (vecreduce_fadd (v4f32 $v)), (fmul (sint_to_fp $n), "0.5"))>;
"#;

fn sandbox() -> Sandbox {
    Sandbox::with(&[("my.td", &[ABSDIFF, RECORDS].concat())])
}

fn transcript(sandbox: &Sandbox, command: &str) -> String {
    let outcome = sandbox.shell(&format!("$TDCC isa {command} --isa my.td 2>&1 || echo status $?"));
    format!("$ tdcc isa {command}\n{}\n", outcome.success())
}

#[test]
fn explain() {
    let sandbox = sandbox();
    let commands = [
        "absdiff 3 -5",
        "gather 0x1000 2 100 7",
        "store_if 64 9 0",
        "add_carry -1 2",
        "halves [1,2,3.5,4] -3",
        "absdif 1 2",
        "absdiff 1",
        "absdiff 1 0x100000000",
    ];
    insta::assert_snapshot!(
        commands.map(|it| transcript(&sandbox, &format!("explain {it}"))).concat()
    );
}

#[test]
fn test_against_c() {
    let sandbox = sandbox();
    let cases = [
        ("absdiff", "unsigned absdiff(unsigned a, unsigned b) { return a > b ? a - b : b - a; }\nint main(void) {}"),
        ("absdiff", "int mine(int a, int b) { return a > b ? a - b : b - a; }"),
        ("absdiff", "unsigned mine(unsigned a, unsigned b) { return (a > b ? a - b : b - a) * a / a; }"),
        ("absdiff", "int one(int a) { return a; }"),
        ("store_if", "static void store_if(int *p, int v, int go) { if (go) *p = v; }"),
        ("store_if", "void store_if(short *p, int v, int go) { if (go) *p = v; }"),
        ("add_carry", "long f(unsigned long a, unsigned long b, long *c) { *c = a + b < b; return a + b; }"),
        ("gather", "long ACC; int gather(int *p, long i) { ACC += i; return p[i] & 3 ^ (p[i] & 3) >> 1; }"),
        ("halves", "typedef float v4 __attribute__((vector_size(16)));
                    float halves(v4 v, int n) { return (v[0] + v[2] + (v[1] + v[3])) * (n / 2.0f); }"),
    ];
    let run = |(name, source): (&str, &str)| {
        sandbox.write("mine.c", source);
        let text = transcript(&sandbox, &format!("test {name} --against mine.c --trials 1000"));
        text.replace(" (core dumped)", "")
    };
    insta::assert_snapshot!(cases.map(run).concat());
}
