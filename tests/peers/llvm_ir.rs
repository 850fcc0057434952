//! C that stock clang turns into LLVM IR, and tdcc into a program, behaves as gcc's build does.

#[path = "../llvm/samples.rs"]
mod samples;

use rayon::prelude::*;

use crate::support::corpus;
use crate::support::{LEVELS, Outcome, Sandbox, TDCC, repo};

/// The oldest clang that is supported, the one of the benchmark, and the newest.
const CLANGS: [&str; 3] = ["clang-15", "clang-19", "clang-22"];
const TO_IR: [&str; 3] = ["-w", "-S", "-emit-llvm"];

/// Builds `source` through each of `clangs`, which are commands with their flags.
fn assert_agrees_with_gcc(source: &[&str], clangs: &[String]) {
    let expected = Sandbox::new().cc_and_run(&[source, &["-lm"]].concat());
    clangs.par_iter().for_each(|clang| {
        let (folder, words) = (Sandbox::new(), clang.split(' ').collect::<Vec<_>>());
        folder.run(words[0], &[&words[1..], source, &TO_IR, &["-o", "a.ll"]].concat()).success();
        for level in LEVELS {
            let actual = folder.tdcc_and_run(&["a.ll", level, "-lm"]);
            let context = format!("{source:?} through {clang}, at {level}");
            assert_eq!(
                (actual.status, &actual.stdout),
                (expected.status, &expected.stdout),
                "{context}"
            );
        }
    });
}

#[test]
fn each_clang_at_each_level() {
    let flags = [
        "-O0",
        "-O0 -g",
        "-O1",
        "-O2 -fPIC",
        "-O3 -g",
        "-Os -fno-math-errno -fno-discard-value-names",
    ];
    let clangs = CLANGS.map(|clang| flags.map(|flags| format!("{clang} {flags}")));
    assert_agrees_with_gcc(
        &[repo("tests/peers/llvm_ir.c").to_str().unwrap()],
        clangs.as_flattened(),
    );
}

#[test]
fn programs_of_the_c_front_end_that_clang_takes() {
    let clangs = LEVELS.map(|level| format!("clang-19 {level}"));
    for name in ["declarations", "integers", "records"] {
        assert_agrees_with_gcc(&[repo(format!("tests/c/{name}.c")).to_str().unwrap()], &clangs);
    }
}

#[test]
fn csmith_programs() {
    let clangs = CLANGS.map(|clang| LEVELS.map(|level| format!("{clang} {level}")));
    // With these seeds, the programs end quickly.
    for seed in ["1", "2", "3", "4", "5", "6", "7", "8"] {
        let folder = Sandbox::new();
        folder.run("csmith", &["--seed", seed, "-o", "a.c"]).success();
        let source = folder.path("a.c");
        assert_agrees_with_gcc(
            &["-I/usr/include/csmith", source.to_str().unwrap()],
            clangs.as_flattened(),
        );
    }
}

#[test]
fn real_programs_behave_as_with_gcc() {
    for project in corpus::projects() {
        project.assert_behaves_as_with_gcc(|level, folder| {
            let files = project.compile(&[&["clang-19", level], &TO_IR[..]].concat(), folder, "ll");
            let program = folder.join(project.name);
            let mut tdcc = corpus::command(&[TDCC, level, "--verify"]);
            Outcome::of(tdcc.args(files).args(corpus::LIBRARIES).arg("-o").arg(&program)).success();
            program
        });
    }
}

#[test]
fn llc_agrees_with_the_samples_of_the_first_suite() {
    for (name, text) in samples::all().iter().filter(|(name, _)| name != "custom.ll") {
        let folder = Sandbox::with(&[("a.ll", text)]);
        folder.run("llc-22", &["-relocation-model=pic", "-filetype=obj", "a.ll"]).success();
        assert_eq!(
            folder.cc_and_run(&["a.o", "-lm"]).success(),
            samples::expected_output(text),
            "{name}"
        );
    }
}

#[test]
fn a_custom_instruction_comes_through_bitcode() {
    for clang in CLANGS {
        let script = format!(
            "$TDCC isa header --declare > builtins.h
            {clang} -include builtins.h -emit-llvm -c $REPO/examples/max_qb.c -o a.bc
            $TDCC -filetype=asm a.bc; grep -q '^.max_qb .*%' a.s; $TDCC run a.bc"
        );
        assert_eq!(Sandbox::new().shell(&script).success(), "6\n");
    }
}

#[test]
fn auto_select_finds_what_clang_has_optimised() {
    let record = "let AutoSelect = 1 in def absdiff : CustomInstr<
        (outs GR32:$dst), (ins GR32:$a, GR32:$b), (sub (umax $a, $b), (umin $a, $b))>;";
    let source = "unsigned f(unsigned a, unsigned b) { return (a > b ? a : b) - (a < b ? a : b); }";
    let folder = Sandbox::with(&[("my.td", record), ("a.c", source)]);
    for clang in CLANGS {
        folder.run(clang, &[&TO_IR[..], &["-O2", "a.c"]].concat()).success();
        let assembly = folder.tdcc(&["--isa", "my.td", "-O2", "-S", "a.ll", "-o", "-"]).success();
        assert!(assembly.contains("absdiff "), "{clang}: {assembly}");
    }
}
