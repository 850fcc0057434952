//! Values stay in registers, and stay right there.

use crate::support::{LEVELS, Sandbox, repo};

fn source(name: &str) -> String {
    repo("tests/codegen").join(name).to_str().unwrap().into()
}

fn optimized(text: &str) -> String {
    Sandbox::with(&[("a.c", text)]).tdcc(&["-O2", "-S", "a.c", "-o", "-"]).success()
}

/// The instructions of a function's first loop, at `-O2`.
fn first_loop(text: &str) -> String {
    let assembly = optimized(text);
    let (_, after) = assembly.rsplit_once(".balign 16\n.L").expect(&assembly);
    let (label, body) = after.split_once(':').unwrap();
    body.rsplit_once(label).expect(&assembly).0.into()
}

#[test]
fn long_doubles_compute_what_they_do_with_cc() {
    Sandbox::new().assert_agrees_with_cc(&[&source("long_double.c"), "-lm"]);
}

#[test]
fn a_loop_keeps_long_doubles_in_registers() {
    let body = first_loop(
        "long double f(long double x, int n) {
            long double sum = 0, power = 1;
            while (n--) power = -power * x, sum += power;
            return sum;
        }",
    );
    assert!(body.contains("fmul") && !body.contains("fstpt") && !body.contains("movw"), "{body}");
}

#[test]
fn variables_survive_long_jumps_as_without_optimisation() {
    Sandbox::new().assert_agrees_with_cc(&[&source("long_jumps.c")]);
}

#[test]
fn an_unwinder_finds_its_way_from_every_instruction() {
    Sandbox::new().assert_agrees_with_cc(&[&source("early_returns.c")]);
}

#[test]
fn an_early_return_makes_no_frame() {
    let assembly = optimized(
        "int g(int); int f(int *p, int a) { if (!p) return -1; return g(*p) + g(a) + a; }",
    );
    assert!(assembly.find("\tj").unwrap() < assembly.find("push").unwrap(), "{assembly}");
}

#[test]
fn a_reload_is_folded_into_its_user() {
    let each = |form: &str| (0..12).map(|n| form.replace('#', &n.to_string())).collect::<String>();
    let assembly = optimized(&format!(
        "long g(long); long f(void) {{ {} long r = g(-1); {} return r; }}",
        each("long v# = g(#);"),
        each("r = r * 77 ^ v#;"),
    ));
    let mut reads = assembly.lines().filter(|line| line.contains("(%rsp), ")).peekable();
    assert!(reads.peek().is_some() && reads.all(|line| line.contains("xor")), "{assembly}");
}

#[test]
fn an_instruction_that_needs_a_longer_order_is_named() {
    let record = "def four : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b, GR32:$c, GR32:$e),
        (add (mul $a, $b), (mul $c, $e))>;";
    let source = "int f(int *p) {\nreturn __builtin_x86_four(p[0], p[1], p[2], p[3]); }";
    let sandbox = Sandbox::with(&[("my.td", record), ("f.c", source)]);
    for level in LEVELS {
        let compile =
            |order| sandbox.tdcc(&[level, "--isa=my.td", "--alloc-order", order, "-c", "f.c"]);
        let message = compile("rax,rcx,rdx").failure();
        let cause =
            "`four` needs more general registers at once than the 3 of the allocation order";
        assert!(message.contains(cause) && message.contains("f.c:2"), "{message}");
        compile("rax,rcx,rdx,rsi").success();
    }
}

#[test]
fn a_jump_may_pass_a_part_of_a_shared_address() {
    let source = r#"int printf(const char *, ...);
        void *volatile seen;
        char table[8];
        __attribute__((noinline)) unsigned walk(int n) {
            seen = table;
            unsigned low = (unsigned long)table;
            if (low == 0) return 0;
            while (n--) low += printf("x");
            return low - (unsigned)(unsigned long)seen;
        }
        int main(void) { printf("%u", walk(3)); }"#;
    assert_eq!(Sandbox::with(&[("a.c", source)]).tdcc(&["run", "-O2", "a.c"]).success(), "xxx3");
}
