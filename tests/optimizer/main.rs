//! The optimiser and the `.tir` reader, through the whole compiler.

#[path = "../generators/mod.rs"]
mod generators;
mod growth;
#[path = "../support/mod.rs"]
mod support;

use generators::{idioms, lanes, loops, pointers, statements, tir, volatiles};
use support::{LEVELS, Sandbox, repo};

/// The seeds to try. `TDCC_SEEDS=1000` makes a longer run.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    support::seed_range("TDCC_SEEDS", 0..usual)
}

#[test]
fn random_programs_print_the_same_at_both_levels() {
    for seed in seeds(6) {
        let mut text = tir::program(seed, 40);
        // This takes the short way through the optimiser.
        text += if seed % 4 == 3 { "optimized\n" } else { "" };
        let sandbox = Sandbox::with(&[("a.tir", &text)]);
        let [plain, optimized] =
            LEVELS.map(|level| sandbox.tdcc_and_run(&[level, "a.tir"]).success());
        assert_eq!(plain.lines().count(), 40);
        if let Some(function) = plain.lines().zip(optimized.lines()).position(|(a, b)| a != b) {
            let saved = format!("{}/random-{seed}.tir", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&saved, text).unwrap();
            panic!("the levels disagree from @f{function} on, in {saved}");
        }
    }
}

/// Each program prints one line for each function.
fn assert_c_programs_agree_with_cc(kind: &str, usual_seeds: u64, program: impl Fn(u64) -> String) {
    for seed in seeds(usual_seeds) {
        let text = program(seed);
        let sandbox = Sandbox::with(&[("a.c", &text)]);
        let expected = sandbox.cc_and_run(&["-fwrapv", "a.c"]).success();
        let flags =
            ["-ftree-vectorize", "-funroll-loops", "-ftree-vectorize", "-fno-tree-vectorize"];
        let actual = sandbox.tdcc(&["run", "-O2", flags[seed as usize % 4], "-w", "a.c"]);
        if actual.stdout != expected {
            let saved = format!("{}/{kind}-{seed}.c", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&saved, text).unwrap();
            let agreed = expected.lines().zip(actual.stdout.lines()).take_while(|(a, b)| a == b);
            panic!("cc disagrees from f{} on, in {saved}\n{}", agreed.count(), actual.stderr);
        }
    }
}

#[test]
fn distances_between_objects_lead_to_the_right_one() {
    assert_c_programs_agree_with_cc("pointers", 2, |seed| pointers::program(seed, 120));
}

#[test]
fn random_loops_agree_with_cc() {
    assert_c_programs_agree_with_cc("loops", 4, |seed| loops::program(seed, 60));
}

#[test]
fn loops_on_narrow_lanes_stay_within_their_arrays() {
    assert_c_programs_agree_with_cc("lanes", 2, |seed| lanes::program(seed, 40));
}

#[test]
fn random_statements_agree_with_cc() {
    assert_c_programs_agree_with_cc("statements", 2, |seed| statements::program(seed, 20));
}

#[test]
fn random_idioms_agree_with_cc() {
    assert_c_programs_agree_with_cc("idioms", 2, |seed| idioms::program(seed, 100));
}

#[test]
fn each_volatile_access_happens_as_often_as_written() {
    assert_c_programs_agree_with_cc("volatiles", 2, |seed| volatiles::program(seed, 50));
}

/// Indexes of 32 bits wrap in the middle of these loops, and all of the memory is there.
#[test]
fn an_index_that_wraps_reaches_the_other_end() {
    let sandbox = Sandbox::new();
    sandbox
        .assert_agrees_with_cc(&["-fwrapv", repo("tests/optimizer/wrapping.c").to_str().unwrap()]);
}

#[test]
fn loops_of_unusual_shapes() {
    Sandbox::new().assert_agrees_with_cc(&[repo("tests/optimizer/unusual.c").to_str().unwrap()]);
}

#[test]
fn flags_choose_what_happens_to_a_loop() {
    let text = "void f(int *restrict a, int n) { for (int i = 0; i < n; i++) a[i] ^= 5; }";
    let sandbox = Sandbox::with(&[("a.c", text)]);
    let stores = |flags: &[&str]| {
        let ir = sandbox.tdcc(&[&["-O2", "--emit=ir", "a.c"], flags].concat()).success();
        (ir.matches("store").count(), ir.contains("v4i32"))
    };
    assert_eq!(stores(&[]), (2, true));
    assert_eq!(stores(&["-fno-tree-vectorize"]), (1, false));
    assert_eq!(stores(&["-fno-tree-vectorize", "-funroll-loops"]), (5, false));
}

#[test]
fn named_passes_run_alone() {
    let text =
        "tir 2\nfunction @f(x: i32) -> i32 {\nunused = mul x, x\nsame = add x, 0\nreturn same\n}";
    let sandbox = Sandbox::with(&[("a.tir", text)]);
    let after = |passes: &str| sandbox.tdcc(&["--emit=ir", "-O2", passes, "a.tir"]);
    let left = |passes| ["mul", "add"].map(|op| after(passes).stdout.contains(op));
    assert_eq!(left("--passes=simplify"), [true, false]);
    assert_eq!(left("--passes=dead-code"), [false, true]);
    assert_eq!(left("--passes=simplify,dead-code"), [false, false]);
    assert!(after("--passes=simplfy").failure().contains("simplify"));
}

#[test]
fn what_stands_in_an_unreachable_block_does_not_matter() {
    let text = "tir 2\nfunction @main() -> i32 {\nreturn 7\nnever:\nx: i8 = load\nreturn x\n}";
    for level in LEVELS {
        assert_eq!(Sandbox::with(&[("a.tir", text)]).tdcc(&["run", level, "a.tir"]).status, 7);
    }
}

#[test]
fn a_shift_whose_count_wraps_keeps_a_distance() {
    let text = "tir 2
        data @cell = [i64 0]
        function @main() -> i32 {
        a = slot 4 align 4
        b = slot 4 align 4
        distance = sub b, a
        volatile_store distance, @cell
        copy: i64 = volatile_load @cell
        same = srl copy, 64
        top = srl copy, 9223372036854775807
        volatile_store top, @cell
        p = add a, same
        store i32 1, b
        store i32 7, p
        result: i32 = load b
        return result
        }";
    assert_eq!(Sandbox::with(&[("a.tir", text)]).tdcc(&["run", "-O2", "a.tir"]).status, 7);
}

#[test]
fn optimised_ir_reads_back_and_does_not_depend_on_threads() {
    let sandbox = Sandbox::with(&[("a.tir", &tir::program(1000, 40))]);
    let emit = |flags: &[&str]| sandbox.tdcc(&[&["--emit=ir"], flags].concat()).success();
    let optimized = emit(&["-O2", "--threads=1", "a.tir"]);
    assert_eq!(emit(&["-O2", "--threads=4", "a.tir"]), optimized);
    sandbox.write("b.tir", &optimized);
    assert_eq!(emit(&["-O0", "b.tir"]), optimized);
}
