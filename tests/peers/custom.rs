//! Custom instructions with clang in front, under qemu and gdb, and in programs that nobody changed.

use crate::csmith::for_each_program;
use crate::support::corpus::{self, Effort};
use crate::support::{LEVELS, Sandbox, TDCC, repo};

fn with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell(r#"cp "$REPO"/examples/*.c "$REPO"/examples/isa/* ."#).success();
    sandbox
}

#[test]
fn clang_passes_builtins_on_and_autoselect_reads_its_ir() {
    let sandbox = with_examples();
    for (name, instruction, uses) in [
        ("absdiff", "absdiff", 100),
        ("crc", "crc_byte", 9),
        ("sad", "sad4", 26912),
        ("mix", "xor_rotate", 2000),
    ] {
        // The header's own C must be free of undefined behaviour.
        let script = format!(
            "$TDCC isa header {name}.td > defined.h; $TDCC isa header --declare {name}.td > declared.h
            clang-19 -Wall -Werror -Wno-unused-parameter -fsanitize=undefined -fsanitize-trap=all -include defined.h {name}.c; ./a.out"
        );
        let expected = sandbox.shell(&script).success();
        for level in ["-O0", "-O2"] {
            // Vectors would take over most of absdiff's uses.
            let clang = format!(
                "clang-19 {level} -fno-inline -fno-vectorize -include declared.h -emit-llvm -c {name}.c"
            );
            let outcome =
                sandbox.shell(&format!("{clang}; $TDCC run --profile --isa {name}.td {name}.bc"));
            let total: Vec<&str> =
                outcome.stderr.lines().nth(1).unwrap().split_whitespace().collect();
            assert_eq!(total, [instruction, &uses.to_string(), "(all)"], "{name} {level}");
            assert_eq!(outcome.success(), expected);
        }
    }
}

#[test]
fn qemu_runs_patched_and_trapping_programs() {
    let sandbox = with_examples();
    for (mode, inputs) in [("patch", "lighten.c"), ("trap", "--isa sad.td sad.c")] {
        let expected = sandbox.shell(&format!("$TDCC run --custom=expand {inputs}")).success();
        let script = format!("$TDCC --custom={mode} {inputs}; qemu-x86_64 ./a.out");
        assert_eq!(sandbox.shell(&script).success(), expected);
    }
}

#[test]
fn gdb_unwinds_from_every_instruction_of_a_stub() {
    let source = "__attribute__((noinline)) int inner(int a, int b) { return __builtin_x86_quotient(a, b) + a * b; }
        int main(int n, char **unused) { return inner(n + 6, n) + 1; }";
    let sandbox = Sandbox::with(&[("main.c", source)]);
    let isa = repo("tests/custom/programs/registers.td");
    for level in LEVELS {
        sandbox.tdcc(&[level, "--isa", isa.to_str().unwrap(), "main.c"]).success();
        let steps = "-ex stepi -ex backtrace ".repeat(12);
        let log = sandbox
            .shell(&format!(
                "gdb -nx -batch -ex start -ex 'break *inner' -ex continue {steps} ./a.out"
            ))
            .success();
        let frames: Vec<&str> = log.lines().filter(|line| line.starts_with("#1 ")).collect();
        assert!(frames.len() == 12 && frames.iter().all(|it| it.contains("in main")), "{log}");
    }
}

#[test]
fn every_linker_keeps_the_table_when_it_collects_sections() {
    let sandbox = Sandbox::new();
    let script = r#"cp "$REPO"/tests/custom/programs/* .
        $TDCC -c state.c -o patch.o; $TDCC --custom=trap -S state.c -o trap.s"#;
    sandbox.shell(script).success();
    for linker in ["bfd", "gold", "lld", "mold"] {
        let strict = if linker == "gold" { "" } else { "-Wl,-z,start-stop-gc" };
        for (input, expected) in [("patch.o", "native\n"), ("trap.s", "trapping\n")] {
            let script = format!(
                "$TDCC -B/usr/lib/llvm-19/bin -fuse-ld={linker} -Wl,--gc-sections {strict} {input}; ./a.out"
            );
            assert_eq!(sandbox.shell(&script).success(), expected, "{linker} {input}");
        }
        let link =
            format!("$TDCC -B/usr/lib/llvm-19/bin -fuse-ld={linker} -Wl,--gc-sections {strict}");
        let script = format!(
            r#"{link} "$REPO"/tests/released/0.1.0/main.c "$REPO"/tests/released/0.1.0/patch.o; ./a.out | head -1
            for name in one two; do {link} --isa kinds.td -shared -fPIC -DLIBRARY states.c -o lib$name.so; done
            {link} --isa kinds.td states.c; ./a.out"#
        );
        assert_eq!(sandbox.shell(&script).success(), "0000009651dee6e1\ndone\n", "{linker}");
    }
}

#[test]
fn gdb_breaks_on_an_instruction_and_steps_over_it() {
    let source = "__attribute__((noinline)) int first(int a, int b) { return USE(a, b); }
        int main(int n, char **unused) {
            volatile int total = 0;
            for (int round = 0; round < 2 * n; round++)
                total += USE(total, 5),
                total += first(total, n);
            total += 1;
            return total != EXPECTED;
        }";
    let isa = "def plus : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b), (add $a, $b)>;
        def wide : CustomInstr<(outs GR64:$d), (ins GR64:$a, GR64:$b), (add (udiv $a, 1), $b)>;";
    let sandbox = Sandbox::with(&[("main.c", source), ("my.td", isa)]);
    for (name, expected) in [("max_qb", 41), ("plus", 56), ("wide", 56)] {
        for mode in ["patch", "trap"] {
            let defines = format!("-DUSE=__builtin_x86_{name} -DEXPECTED={expected}");
            let script =
                format!("$TDCC -g -O2 --isa my.td --custom={mode} {defines} main.c -no-pie");
            let code = sandbox.shell(&format!("{script}; $TDCC dis a.out")).success();
            let site = code.lines().find(|line| line.contains(&format!(" {name} %"))).unwrap();
            let on_site = format!("-ex 'break *0x{}'", site.split(':').next().unwrap().trim());
            let debug = |commands: &str| {
                let gdb = "gdb -nx -batch -ex 'handle SIGILL nostop noprint pass'";
                let log = sandbox.shell(&format!("{gdb} {commands} ./a.out")).stdout;
                assert!(log.contains("exited normally"), "{name} {mode} {commands}\n{log}");
                log
            };
            for start in [format!("{on_site} -ex run"), format!("-ex start {on_site} -ex continue")]
            {
                let log = debug(&format!("{start} -ex continue -ex continue"));
                assert_eq!(log.matches(" first () at ").count(), 2, "{name} {mode}\n{log}");
            }
            let steps = "-ex next ".repeat(20);
            let log = debug(&format!("-ex start {steps} -ex continue"));
            assert!(log.contains("total += 1;"), "{name} {mode}\n{log}");
        }
    }
}

#[test]
fn gdb_breaks_on_an_instruction_that_has_no_site() {
    let code = "\t.globl main\nmain:\txor %eax, %eax\n\txor %r8d, %r8d
        use:\t.byte 0x41, 0xf0, 0xc0, 0x66, 0x90\n\tret\n\t.section .note.GNU-stack\n";
    let script = "$TDCC main.s
        gdb -nx -batch -ex 'handle SIGILL nostop noprint pass' -ex 'break *use' -ex run -ex continue ./a.out";
    let log = Sandbox::with(&[("main.s", code)]).shell(script).success();
    assert!(log.contains("Breakpoint 1,") && log.contains("exited normally"), "{log}");
}

#[test]
fn custom_mnemonics_assemble_when_cc_is_clang() {
    let script = r#"cp "$REPO"/tests/custom/programs/* .; mkdir bin; ln -s "$(command -v clang-19)" bin/cc
        $TDCC --isa kinds.td -S kinds.c; PATH=$PWD/bin:$PATH $TDCC run kinds.s -lm"#;
    assert_eq!(Sandbox::new().shell(script).success(), "done\n");
}

#[test]
fn autoselect_keeps_csmiths_checksums() {
    let isa = repo("benches/workloads/common_dags.td");
    for_each_program(|seed, sandbox, expected| {
        for level in LEVELS {
            let actual =
                sandbox.tdcc(&["run", level, "--isa", isa.to_str().unwrap(), "random.i"]).success();
            assert_eq!(actual, expected, "seed {seed} {level}");
        }
        let script = r#"clang-19 -w -O2 -I/usr/include/csmith -S -emit-llvm random.c
            $TDCC run --verify -O2 --isa "$REPO"/tests/custom/programs/chains.td random.ll"#;
        assert_eq!(sandbox.shell(script).success(), expected, "seed {seed} through clang");
    });
}

#[test]
fn autoselect_keeps_real_programs_right() {
    let isa = repo("benches/workloads/common_dags.td");
    for project in corpus::projects() {
        let sandbox = Sandbox::new();
        let folder = sandbox.path("");
        let expected = project.exercise(&project.build(&["gcc", "-O0"], &folder), Effort::Check);
        let program = project.build(&[TDCC, "-O2", "--isa", isa.to_str().unwrap()], &folder);
        assert_eq!(project.exercise(&program, Effort::Check), expected, "{}", project.name);
        assert!(sandbox.tdcc(&["dis", project.name]).success().contains(" multiply_add %"));
    }
}
