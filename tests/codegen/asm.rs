//! Inline assembly.

use crate::support::{LEVELS, Sandbox, repo};

#[test]
fn every_kind_of_operand_works_as_with_cc() {
    let source = repo("tests/codegen/asm.c");
    let (folder, source) = (Sandbox::new(), source.to_str().unwrap());
    folder.assert_agrees_with_cc(&[source]);
    folder.assert_agrees_with_cc(&[source, "-fPIC", "-g", "-fno-omit-frame-pointer"]);
    let expected = folder.cc_and_run(&[source]).success();
    let few = folder.tdcc_and_run(&[source, "-O2", "--alloc-order=r13,rdx,r8"]);
    assert_eq!(few.success(), expected);
}

#[test]
fn intel_syntax_is_the_dialect_of_templates_too() {
    let source = r#"long g = 30;
        int main(int n) {
            long local[2] = {0, 5}, r;
            asm("mov %0, %1; add %0, %2; add %0, %3; {bad|add %0, %q4}"
                : "=&r"(r) : "m"(g), "m"(local[1]), "i"(6), "r"((long)n));
            return r;
        }"#;
    for level in LEVELS {
        let folder = Sandbox::with(&[("a.c", source)]);
        assert_eq!(folder.tdcc_and_run(&["a.c", "-masm=intel", level]).status, 42);
    }
}

#[test]
fn a_fault_points_at_its_statement() {
    #[rustfmt::skip]
    let cases = [
        (r#"asm("nop\nnop\nfrobnicate");"#, "frobnicate"),
        (r#"asm("movl %eax, %0" : "=r"(x));"#, "write `%%`"),
        (r#"asm("incl %1" : "=r"(x));"#, "no operand"),
        (r#"asm("int %0" : : "i"(x));"#, "needs a constant"),
        (r#"asm("shll %0, %%eax" : : "I"(32));"#, "needs a constant"),
        (r#"asm("nop" : : : "r99");"#, "`r99`, which is no register"),
        (r#"asm("nop" : : "a"(x), "a"(x + 1));"#, "more registers"),
        (r#"asm("incb %h0" : "+S"(x));"#, "modifier `h`"),
    ];
    for (statement, cause) in cases {
        let folder = Sandbox::with(&[("a.c", &format!("void f(int x) {{\n\n{statement}\n}}\n"))]);
        let message = folder.tdcc(&["-c", "a.c"]).failure();
        assert!(message.contains("a.c:3") && message.contains(cause), "{statement}: {message}");
        assert_eq!(folder.names(), ["a.c"]);
    }
}

#[test]
fn an_empty_asm_keeps_its_operands_and_needs_no_assembler() {
    let text = r#"define void @f(i32 %a, i32 %b) {
        %q = udiv i32 %a, %b
        call void asm sideeffect "", "r"(i32 %q)
        ret void
    }"#;
    let script = "PATH= $TDCC -O2 -c a.ll; objdump -d a.o";
    assert!(Sandbox::with(&[("a.ll", text)]).shell(script).success().contains("div"));
}

#[test]
fn the_high_half_of_a_distant_operand_lies_above_it() {
    let source = r#"__attribute__((noinline)) long distance(char *p) {
            char *high;
            asm("lea %H1, %0" : "=r"(high) : "o"(*(long *)(p + 0x7ffffffc)));
            return high - p;
        }
        int main(int n, char **words) { return distance(*words) != 0x80000004; }"#;
    for level in LEVELS {
        Sandbox::with(&[("a.c", source)]).tdcc_and_run(&[level, "a.c"]).success();
    }
}
