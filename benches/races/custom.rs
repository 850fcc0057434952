//! Custom instructions: from record to result, the modes in a hot loop, and patch mode beside qemu.

use std::path::Path;

use crate::measure::{Job, interleaved, run, words};
use crate::support::corpus::{Effort, PROJECTS};
use crate::support::{TDCC, repo};
use crate::table::{Table, Unit};
use crate::{Plan, folder};

/// Each with its example's file, and what a round of the loop computes.
const HOT_LOOPS: [(&str, &str, &str); 5] = [
    ("max_qb", "sad", "total + __builtin_x86_max_qb(x, y)"),
    ("absdiff", "absdiff", "total + __builtin_x86_absdiff(x, y)"),
    ("sad4", "sad", "__builtin_x86_sad4(x, y, total)"),
    ("crc_byte", "crc", "__builtin_x86_crc_byte(total, x)"),
    ("majority", "mix", "__builtin_x86_majority(total, x, y) + 1"),
];

/// A round of the same loop for each kind of record in the tests' `kinds.td`.
const KINDS: [(&str, &str); 10] = [
    ("load", "total + __builtin_x86_load_word((long)first, y % 512)"),
    ("address", "__builtin_x86_load_xor(&second[i], total, 77)"),
    ("store", "(__builtin_x86_store_if(&second[i], total, x), total + y)"),
    (
        "two outputs",
        "({ long long carry, sum = __builtin_x86_add_carry(-1L * x, y, &carry); total + sum + carry; })",
    ),
    (
        "post-increment",
        "({ long long next; int word = __builtin_x86_next_word((long)&first[i], &next); total + word + (next & 4); })",
    ),
    ("state", "(__builtin_x86_accumulate(x), total + y)"),
    ("table", "total + __builtin_x86_gray(x)"),
    ("four inputs", "__builtin_x86_four(total, x, y, x | 1, 0x12345, 99)"),
    ("floats", "total + (int)__builtin_x86_scale(x & 255, y & 255, 3)"),
    (
        "vector",
        "total + __builtin_x86_sum_lanes((int __attribute__((vector_size(16)))){x, y, i, 1})",
    ),
];

const SHA_BLOCKS: &str = "2000000";

const USES: f64 = 2e8;
/// Trap mode gets this many, and its time is scaled up.
const TRAPPED_USES: f64 = 5e4;

fn text(path: impl AsRef<Path>) -> String {
    path.as_ref().display().to_string()
}

fn example(name: &str) -> String {
    text(repo("examples/isa").join(name))
}

fn seconds(jobs: &[Job]) -> Vec<f64> {
    interleaved(jobs).iter().map(|cost| cost.seconds).collect()
}

pub fn race(plan: &Plan) {
    turnaround(plan);
    hot_loops(plan);
    kinds(plan);
    beside_qemu(plan);
}

/// gcc gets the instruction from a header that is made beforehand.
fn turnaround(plan: &Plan) {
    let mut table =
        Table::new("custom/turnaround", Unit::Seconds, &["tdcc run --isa", "gcc -O0, then run"]);
    for name in ["absdiff", "crc", "packed"]
        .into_iter()
        .filter(|name| plan.wants(&format!("custom/turnaround/{name}")))
    {
        let [isa, source] = ["td", "c"].map(|extension| example(&format!("{name}.{extension}")));
        let [header, program] =
            ["isa.h", "program"].map(|file| text(folder("turnaround").join(file)));
        std::fs::write(&header, run(&words([TDCC, "isa", "header", &isa]))).unwrap();
        let ours = vec![words([TDCC, "run", "--isa", &isa, &source])];
        let theirs = vec![
            words(["gcc", "-O0", "-include", &header, &source, "-o", &program]),
            words([&program]),
        ];
        table.add(name, seconds(&[ours, theirs]));
    }
    table.print();
}

fn hot_loops(plan: &Plan) {
    let modes = [("patch", USES), ("expand", USES), ("trap", TRAPPED_USES)];
    let mut table =
        Table::new(format!("custom/loop: {USES:e} uses"), Unit::Seconds, &modes.map(|it| it.0));
    for (name, isa, round) in
        HOT_LOOPS.into_iter().filter(|it| plan.wants(&format!("custom/loop/{}", it.0)))
    {
        let (isa, source) =
            (example(&format!("{isa}.td")), text(repo("benches/workloads/hot_loop.c")));
        let jobs = modes.map(|(mode, uses)| {
            let program = text(folder("hot loop").join(mode));
            run(&words([
                TDCC,
                "-O2",
                "--isa",
                &isa,
                "--custom",
                mode,
                &format!("-DUSE={round}"),
                &source,
                "-o",
                &program,
            ]));
            vec![words([program, uses.to_string()])]
        });
        table.add(
            name,
            seconds(&jobs).iter().zip(modes).map(|(time, (_, uses))| time * USES / uses),
        );
    }
    table.print();
}

/// A program that is built from `-S` output has stubs alone, and no copies of functions.
fn kinds(plan: &Plan) {
    let mut table =
        Table::new("custom/kinds", Unit::Seconds, &["patch", "expand", "patch from -S"]);
    let workload = |name: &str| text(repo("benches/workloads").join(name));
    let loops = KINDS.map(|(name, round)| {
        let isa = text(repo("tests/custom/programs/kinds.td"));
        (name, [isa, workload("hot_loop.c"), format!("-DUSE={round}")], USES.to_string())
    });
    let sha = [workload("sha256.td"), workload("sha256.c"), "-w".into()];
    for (name, [isa, source, flag], count) in
        loops.into_iter().chain([("sha256", sha, SHA_BLOCKS.into())])
    {
        if !plan.wants(&format!("custom/kinds/{name}")) {
            continue;
        }
        let [patched, expanded, assembly, assembled] = ["patch", "expand", "patch.s", "assembled"]
            .map(|file| text(folder("kinds").join(file)));
        let compile = [TDCC, "-O2", "--isa", &isa, &flag, &source, "-o"];
        run(&words(compile.into_iter().chain([&patched, "-lm"])));
        run(&words(compile.into_iter().chain([&expanded, "-lm", "--custom=expand"])));
        run(&words(compile.into_iter().chain([&assembly, "-S"])));
        run(&words([TDCC, &assembly, "-o", &assembled, "-lm"]));
        let programs = [patched, expanded, assembled];
        let outputs = programs.each_ref().map(|program| run(&words([program, "5000"])));
        assert!(outputs.iter().all(|output| *output == outputs[0]), "{name}: {outputs:?}");
        table.add(name, seconds(&programs.map(|program| vec![words([program, count.clone()])])));
    }
    table.print();
}

fn beside_qemu(plan: &Plan) {
    let mut table = Table::new(
        "custom/qemu: AutoSelect",
        Unit::Seconds,
        &["patch", "expand", "expand under qemu"],
    );
    let isa = text(repo("benches/workloads/common_dags.td"));
    for (name, project) in &PROJECTS[..2] {
        if !plan.wants(&format!("custom/qemu/{name}")) {
            continue;
        }
        let project = project();
        let [patched, expanded] = ["patch", "expand"].map(|mode| {
            project.build(
                &[TDCC, "-O2", "--isa", &isa, "--custom", mode],
                &folder(&format!("qemu {name} {mode}")),
            )
        });
        assert_eq!(
            project.exercise(&patched, Effort::Check),
            project.exercise(&expanded, Effort::Check)
        );
        let starts =
            [words([patched]), words([&expanded]), words(["qemu-x86_64".into(), expanded])];
        let jobs = starts.map(|start| {
            let workloads = project.workloads(Effort::Measure).into_iter();
            workloads.map(|arguments| [start.clone(), words(arguments)].concat()).collect()
        });
        table.add(name, seconds(&jobs));
    }
    table.print();
}
