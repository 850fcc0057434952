//! Instructions with memory, state, two outputs, floats and vectors, in every way that they can run.

use crate::support::{LEVELS, Sandbox};
use crate::{RUNNING_MODES, counts, sandbox};

const ISA: [&str; 2] = ["--isa", "kinds.td"];

fn run(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.tdcc_and_run(&[&ISA, arguments].concat()).success()
}

#[test]
fn every_kind_runs_in_every_mode() {
    let sandbox = sandbox();
    for (mode, level) in RUNNING_MODES.into_iter().flat_map(|it| LEVELS.map(|level| (it, level))) {
        assert_eq!(run(&sandbox, &[mode, level, "kinds.c", "-lm"]), "done\n", "{mode} {level}");
    }
    // A profile keeps patch mode from the copies of whole functions, so this runs the stubs.
    for mode in ["--custom=patch", "--custom=trap"] {
        let command = ["run", "--profile=json", "-O2", mode, "kinds.c", "-lm"];
        let outcome = sandbox.tdcc(&[&command[..], &ISA].concat());
        let counts = counts(&outcome);
        assert_eq!((counts["store_if"], counts["read_acc"], counts["add_carry"]), (60, 31, 30));
        assert_eq!(outcome.success(), "done\n");
    }
}

#[test]
fn the_assembler_and_the_disassembler_agree_with_the_compiler() {
    let sandbox = sandbox();
    for syntax in ["-masm=att", "-masm=intel"] {
        let script = format!(
            "$TDCC --isa kinds.td -O2 {syntax} -S kinds.c; as --fatal-warnings kinds.s -o kinds.o
            $TDCC kinds.o -lm; ./a.out; $TDCC dis {syntax} a.out > listing"
        );
        assert_eq!(sandbox.shell(&script).success(), "done\n");
        let (assembly, listing) = (sandbox.read_text("kinds.s"), sandbox.read_text("listing"));
        let records = sandbox.read_text("kinds.td");
        for line in records.lines().filter(|line| line.contains("CustomInstr")) {
            let uses = crate::assembly::uses(&assembly, line.split(' ').nth(1).unwrap());
            assert!(!uses.is_empty() && uses.iter().all(|it| listing.contains(it)), "{uses:?}");
        }
    }
}

#[test]
fn assembly_takes_every_address_mode() {
    let addresses = [
        ("(%rdi)", "[rdi]", 4),
        ("4(%r12)", "[r12+4]", 5),
        ("-8(%r13)", "[r13-8]", 2),
        ("(%r13)", "[r13]", 4),
        ("1000(%r8,%rsi,8)", "[r8+rsi*8+1000]", 6),
        ("(%rdi,%r9,4)", "[rdi+r9*4]", 5),
        ("4(,%r12,1)", "[r12*1+4]", 5),
        ("-8(%rsp)", "[rsp-8]", 1),
    ];
    let start = "\t.globl f\nf:\tpush %r12\n\tpush %r13\n\tmov %rdi, %r12\n\tmov %rdi, %r13
        lea -1000(%rdi), %r8\n\tmov $1, %esi\n\tmov $1, %r9d\n\tmovl $1, -8(%rsp)\n\txor %r10d, %r10d\n";
    let end = "\tmov %r10d, %eax\n\tpop %r13\n\tpop %r12\n\tret\n\t.section .note.GNU-stack\n";
    let main = "int words[] = {0, 1, 2, 3, 4, 5, 6, 7}, f(int *);\nint main(void) { return f(words + 4); }";
    let sandbox = sandbox();
    sandbox.write("main.c", main);
    let records = sandbox.read_text("kinds.td");
    sandbox.write("automatic.td", records.replace("let OpMap = [0x0F], Opcode = 0x0A in", ""));
    let total: i32 = addresses.iter().map(|it| it.2).sum();
    for isa in ["kinds.td", "automatic.td"] {
        let att = addresses.map(|it| format!("load_xor $0, %r10d, {}, %r10d", it.0));
        let intel = addresses.map(|it| format!("load_xor r10d, {}, r10d, 0", it.1));
        for (mut lines, syntax, switch) in
            [(att.to_vec(), "att", ""), (intel.to_vec(), "intel", "noprefix")]
        {
            let listed = lines.clone();
            let mut expected = total;
            if isa == "automatic.td" {
                expected += 7;
                lines.push(match syntax {
                    "att" => "load_xor $0x0, %r10d, words+28(%rip), %r10d".into(),
                    _ => "load_xor r10d, dword ptr [rip+words+28], r10d, 0".into(),
                });
            }
            let body = lines.join("\n\t");
            sandbox.write(
                "f.s",
                format!("{start}\t.{syntax}_syntax {switch}\n\t{body}\n\t.att_syntax\n{end}"),
            );
            sandbox.tdcc(&["--isa", isa, "-c", "f.s"]).success();
            assert_eq!(sandbox.tdcc_and_run(&["main.c", "f.o"]).status, expected, "{isa} {syntax}");
            let listing = sandbox.tdcc(&["dis", "-M", syntax, "by-tdcc"]).success();
            assert!(listed.iter().all(|line| listing.contains(line)), "{listed:?} in {listing}");
            assert_eq!(listing.contains("<words+28>"), isa == "automatic.td", "{listing}");
        }
    }
}

#[test]
fn a_fault_finds_the_outputs_unchanged() {
    let sandbox = sandbox();
    // With a directive beside it, a line is left to the macros, and traps.
    for (mode, ending) in
        RUNNING_MODES.map(|it| (it, "")).into_iter().chain([("--custom=patch", "; .text")])
    {
        let next = format!("-DNEXT_WORD=\"next_word %%rsi, %%rdx, %%eax{ending}\"");
        let moves = format!("-DMOVE_WORD=\"move_word %%rdi, %%rsi, %%eax{ending}\"");
        assert_eq!(run(&sandbox, &[mode, "-O2", &next, &moves, "faults.c"]), "done\n", "{mode}");
        assert_eq!(sandbox.run("./by-tdcc", &["ignored"]).status, 128 + 11, "{mode}");
    }
}

#[test]
fn each_thread_has_one_state_in_all_modules() {
    let sandbox = sandbox();
    let library = |mode: &str, name: &str, more: &[&str]| {
        let flags = ["-O2", "-shared", "-fPIC", "-DLIBRARY", "states.c", mode, "-o", name];
        sandbox.tdcc(&[&ISA[..], &flags, more].concat())
    };
    for index in 0..RUNNING_MODES.len() {
        let mode = |step: usize| RUNNING_MODES[(index + step) % RUNNING_MODES.len()];
        library(mode(1), "libone.so", &[]).success();
        library(mode(2), "libtwo.so", &[]).success();
        for host in ["-O2", "-O0", "-DHOST_WITHOUT_STATE"] {
            assert_eq!(run(&sandbox, &[mode(0), host, "states.c"]), "done\n", "{} {host}", mode(0));
        }
    }
    sandbox.write("exports", "{ global: add; local: *; };");
    for flag in ["-Wl,--version-script=exports", "-Wl,-Bsymbolic"] {
        let message = library("--custom=patch", "libthree.so", &[flag]).failure();
        assert!(message.contains("a State of its own"), "{message}");
    }
}

#[test]
fn inputs_that_disagree_about_a_table_or_a_state_do_not_link() {
    let sandbox = sandbox();
    sandbox
        .write("f.c", "long f(int a) { return __builtin_x86_gray(a) + __builtin_x86_read_acc(); }");
    sandbox.tdcc(&["--isa", "kinds.td", "-c", "kinds.c"]).success();
    for (old, new, name) in [("5, 4]", "4, 5]", "gray"), ("ACC", "SUM", "read_acc")] {
        sandbox.write("other.td", sandbox.read_text("kinds.td").replace(old, new));
        let message = sandbox.tdcc(&["--isa", "other.td", "f.c", "kinds.o", "-lm"]).failure();
        assert!(message.contains(&format!("disagree about the instruction `{name}`")), "{message}");
    }
}
