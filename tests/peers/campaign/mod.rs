//! Random programs from every generator, each built in a random way, print what an oracle says.
//!
//! A seed decides both the program and the build. docs/testing.md has the commands.

mod builds;
mod programs;

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use rayon::prelude::*;

use self::builds::Build;
use self::programs::{Program, SHARES};
use crate::support::{Outcome, seed_range};

/// Each process gets a limit of CPU time, so that a hang is found whatever the load.
const PREAMBLE: &str = "ulimit -t 20; TDCC=${TDCC_UNDER_TEST:-$TDCC}\n";

/// The status of a program that the oracle's timer has ended.
const TIMED_OUT: i32 = 128 + 26;

enum Verdict {
    /// With the labels of the build.
    Agreed(Vec<String>),
    /// It shows nothing, for this reason.
    Void(&'static str),
    Failed,
}

fn try_seed(seed: u64) -> Verdict {
    let rng = &mut Rng::with_seed(!seed);
    let mut generators = SHARES.iter().flat_map(|&(it, share)| std::iter::repeat_n(it, share));
    let generator = generators.nth(seed as usize % 100).expect("the shares add up to 100");
    let program = Program::generate(generator, seed, rng);
    let run = |script: &str| program.sandbox.shell(&format!("{PREAMBLE}{script}"));

    let mut answers = program.oracles.iter().map(|script| run(script));
    let first = answers.next().expect("there is an oracle");
    if first.status == TIMED_OUT {
        return Verdict::Void("not counted: runs too long");
    }
    let mut build = Build::choose(generator, &program, rng);
    let actual = run(&build.script);
    let agrees =
        |other: &Outcome| (other.status, actual.status, &other.stdout) == (0, 0, &actual.stdout);
    let mut expected = first;
    while !agrees(&expected)
        && let Some(next) = answers.next()
    {
        expected = next;
    }
    if agrees(&expected) {
        build.labels.extend([format!("generator {generator:?}"), "programs that agree".into()]);
        return Verdict::Agreed(build.labels);
    }
    if expected.status == TIMED_OUT {
        return Verdict::Void("not counted: runs too long");
    }
    if build.script.contains("--isa") && actual.stderr.contains("add some to the order") {
        return Verdict::Void("not counted: a record needs a longer order");
    }
    if expected.status == 0 && build.by_llvm.is_some_and(|script| agrees(&run(&script))) {
        return Verdict::Void("not counted: clang's IR differs from gcc");
    }

    let folder = format!("{}/campaign/{seed}", env!("CARGO_TARGET_TMPDIR"));
    program.sandbox.write("build.sh", &build.script);
    for (name, outcome) in [("expected.txt", &expected), ("actual.txt", &actual)] {
        program.sandbox.write(
            name,
            format!("{}{}status {}\n", outcome.stdout, outcome.stderr, outcome.status),
        );
    }
    run(&format!("mkdir -p '{folder}'; cp * '{folder}'")).success();
    let cause = actual.stderr.lines().chain(expected.stderr.lines()).find(|line| !line.is_empty());
    eprintln!(
        "{generator:?} fails with status {} in {folder}: {}",
        actual.status,
        cause.unwrap_or("")
    );
    Verdict::Failed
}

fn run_campaign(seeds: impl ParallelIterator<Item = u64>) {
    let (mut rows, mut failures) = (BTreeMap::<String, u32>::new(), 0);
    for verdict in seeds.map(try_seed).collect::<Vec<_>>() {
        match verdict {
            Verdict::Agreed(labels) => {
                labels.into_iter().for_each(|it| *rows.entry(it).or_default() += 1)
            }
            Verdict::Void(reason) => *rows.entry(reason.into()).or_default() += 1,
            Verdict::Failed => failures += 1,
        }
    }
    rows.iter().for_each(|(label, count)| println!("{count:7}  {label}"));
    assert_eq!(failures, 0, "programs failed");
    assert!(rows.contains_key("programs that agree"), "no program was compared");
}

#[test]
fn random_programs_agree() {
    run_campaign((0..200).into_par_iter());
}

#[test]
#[ignore = "takes half an hour"]
fn long_campaign() {
    const SEEDS: Range<u64> = 0..22_000;
    run_campaign(seed_range("TDCC_SEEDS", SEEDS).into_par_iter());
}
