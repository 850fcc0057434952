//! Custom instructions that no builtin made: in inline assembly, and in objects without a table.

use crate::support::{LEVELS, Sandbox};
use crate::{ABSDIFF, ILLEGAL_INSTRUCTION, RUNNING_MODES, counts, holds, sandbox};

const INLINE: &str = r#"#include "check.h"
    int bias = 40;
    int at_file_scope(int, int);
    asm(".text\nat_file_scope: absdiff %edi, %esi, %eax; ret");
    __attribute__((noinline)) int plain(int a, int b) {
        int d;
        asm("absdiff %2, %1, %0\n1: max_qb %2, %0; incl %0" : "=&r"(d) : "r"(a), "r"(b));
        return d;
    }
    __attribute__((noinline)) int repeated(int a) {
        asm(".rept 3\nload_add %1, %0\n.endr" : "+r"(a) : "m"(bias));
        return a;
    }
    __attribute__((noinline)) int indexed(int *p, long i, int a) {
        asm("load_add %1, %0" : "+r"(a) : "m"(p[i + 1]));
        return a;
    }
    int main(void) {
        printf("%d %d %d %d\n", plain(3, 200), plain(90, 2), repeated(1), at_file_scope(2, 9));
        printf("%d\n", indexed((int[]){1, 2, 3}, 1, 10));
    }"#;

const LOAD_ADD: &str = r#"let Constraints = "$a = $d", AsmString = "load_add {$p, $d|$d, $p}" in
    def load_add : CustomInstr<(outs GR32:$d), (ins GR32:$a, mem:$p), (add $a, (load $p))>;"#;

#[test]
fn mnemonics_in_inline_assembly_run_disassemble_and_count() {
    let sandbox = sandbox();
    sandbox.write("my.td", format!("{ABSDIFF}{LOAD_ADD}"));
    sandbox.write("main.c", INLINE);
    let expected = "201 89 121 7\n13\n";
    for (mode, level) in RUNNING_MODES.into_iter().flat_map(|it| LEVELS.map(|level| (it, level))) {
        assert_eq!(
            sandbox.tdcc_and_run(&["--isa", "my.td", mode, level, "main.c"]).success(),
            expected
        );
    }
    sandbox.tdcc(&["--isa", "my.td", "-O2", "-S", "main.c"]).success();
    for input in ["main.c", "main.s"] {
        let outcome = sandbox.tdcc(&["run", "--profile=json", "--isa", "my.td", "-O2", input]);
        let places = [
            "absdiff in plain",
            "max_qb in plain",
            "absdiff in ",
            "load_add in repeated",
            "load_add in indexed",
        ];
        assert_eq!(places.map(|it| counts(&outcome)[it]), [2, 2, 1, 3, 1], "{input}");
        assert_eq!(outcome.success(), expected);
    }
    sandbox.tdcc(&["--isa", "my.td", "--custom=bare", "-c", "main.c"]).success();
    let listing = sandbox.tdcc(&["dis", "main.o"]).success();
    assert_eq!(
        [" absdiff %", " load_add ", " max_qb %"].map(|it| listing.matches(it).count()),
        [2, 4, 1]
    );
}

#[test]
fn a_plain_use_in_inline_assembly_is_patched() {
    let sandbox = sandbox();
    let source = sandbox.read_text("state.c");
    sandbox.write("main.c", source.replace("USE();", r#"asm("max_qb %%ecx, %%eax" ::: "rax");"#));
    assert_eq!(sandbox.tdcc(&["run", "main.c"]).success(), "native\n");
    sandbox.write("wrong.c", "void f(void) {\n asm(\"max_qb %rax, %rcx\");\n}");
    let message = sandbox.tdcc(&["-c", "wrong.c"]).failure();
    assert!(
        message.contains("max_qb does not take these operands") && message.contains("wrong.c:2"),
        "{message}"
    );
}

#[test]
fn hand_written_assembly_needs_no_macros() {
    let code = "\t.globl main\r\nmain:\tmovl $9, %eax # \u{e9}\r\n\tABSDIFF %edi, %eax, %eax; ret\r
        .section .note.GNU-stack";
    let sandbox = Sandbox::with(&[("my.td", ABSDIFF), ("main.s", code), ("main.S", code)]);
    for input in ["main.s", "main.S"] {
        sandbox.tdcc(&["-g", "--isa", "my.td", "-c", input]).success();
        assert_eq!(sandbox.tdcc(&["run", "main.o"]).status, 8);
    }
    sandbox.write("main.s", code.replace("%edi", "%rdi"));
    let message = sandbox.tdcc(&["--isa", "my.td", "-c", "main.s"]).failure();
    assert!(message.contains("does not take these") && message.contains("main.s:3"), "{message}");
}

#[test]
fn an_object_without_a_table_runs() {
    let main = "int f(int, int);\nint main(int n, char **unused) { return f(n, 9) + f(30, n); }";
    let f = "int f(int a, int b) { return __builtin_x86_absdiff(a, b); }";
    let sandbox = Sandbox::with(&[("main.c", main), ("f.c", f)]);
    for encoding in ["", "let Prefixes = [0xF3], OpMap = [0x0F], Opcode = 0x0A in "] {
        sandbox.write("my.td", format!("{encoding}{ABSDIFF}"));
        let script = "$TDCC --isa my.td --custom=bare -O2 -c f.c -o bare.o; objcopy -R tdcc_custom bare.o f.o
            rm -f libf.a; ar rc libf.a f.o; cc -shared f.o -o libshared.so";
        sandbox.shell(script).success();
        for input in [&["f.o"][..], &["bare.o"], &["-L.", "-lf"], &["./libshared.so"]] {
            let outcome = sandbox
                .tdcc(&[&["run", "--profile=json", "--isa", "my.td", "main.c"], input].concat());
            assert_eq!((outcome.status, counts(&outcome)["absdiff"]), (37, 2), "{input:?}");
        }
        assert_eq!(sandbox.tdcc_and_run(&["--isa", "my.td", "main.c", "f.o"]).status, 37);
        for input in [&["f.o"][..], &["--isa", "my.td", "bare.o"]] {
            assert_eq!(
                sandbox.tdcc_and_run(&[&["main.c"], input].concat()).status,
                ILLEGAL_INSTRUCTION
            );
        }
    }
}

#[test]
fn bytes_across_real_instructions_are_no_use() {
    // `mov %rsi, %rax` ends in F0, and `ret` and its padding complete max_qb.
    let code = "\t.globl main\nmain:\txor %esi, %esi\n\tmov %rsi, %rax\n\tret\n\txchg %ax, %ax\n\t.section .note.GNU-stack\n";
    let sandbox = Sandbox::with(&[("main.s", code)]);
    sandbox.tdcc_and_run(&["main.s"]).success();
    let program = sandbox.read("by-tdcc");
    assert!(holds(&program, &[0xF0, 0xC3, 0x66, 0x90]) && !holds(&program, b"TDCC_PROFILE"));
}
