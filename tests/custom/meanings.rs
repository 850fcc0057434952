//! Seeded random meanings. Every mode, the constant folder and the header built by `cc` must give
//! what the model does. `SEED` picks other meanings.

#[path = "../generators/meanings/mod.rs"]
mod generator;

use fastrand::Rng;

use self::generator::generate::{Effect, Record, random_record, single_nodes};
use self::generator::model::Dag;
use self::generator::suite::{ROWS, Suite};
use crate::support::repo;
use crate::{RUNNING_MODES, counts};

fn check(records: &[Record], random: &mut Rng) -> Suite {
    let suite = Suite::new(records, random);
    let sandbox = &suite.sandbox;
    sandbox.write("random.h", sandbox.tdcc(&["isa", "header", "--isa", "random.td"]).success());
    let warnings =
        "-Wall -Wextra -Wno-type-limits -Wno-tautological-compare -Wno-unused-function -Werror";
    sandbox.shell(&format!("cc -fsyntax-only {warnings} -xc random.h")).success();
    suite
        .compare(sandbox.cc_and_run(&["-include", "random.h", "random.c"]).success(), "the header");
    // Patch mode at -O2 comes below, by way of assembly.
    for (mode, level) in
        RUNNING_MODES.map(|mode| (mode, "-O0")).into_iter().chain([("--custom=expand", "-O2")])
    {
        let output = sandbox.tdcc(&["run", "--isa", "random.td", mode, level, "random.c"]);
        suite.compare(output.success(), &format!("{mode} {level}"));
    }
    sandbox.tdcc(&["-S", "-O2", "--isa", "random.td", "random.c"]).success();
    suite.compare(sandbox.tdcc(&["run", "random.s"]).success(), "the assembly");
    suite
}

/// Runs the program's bare instructions through the simulator of `isa export --format=c`.
fn simulate(suite: &Suite) {
    let host = repo("tests/eval/programs/host.c");
    let script = format!(
        "$TDCC isa export --format=c random.td > simulator.c
         cc -std=c99 -pedantic -Wall -Wextra -Wno-type-limits -Wno-tautological-compare -Wno-unused-function -Werror \
            -fsyntax-only -nostdinc simulator.c
         cc -I. -DSIMULATOR='\"simulator.c\"' '{}' -o host
         $TDCC --custom=bare --isa random.td random.c -o bare
         ./host - ./bare",
        host.display()
    );
    suite.compare(suite.sandbox.shell(&script).success(), "the simulator");
}

fn seeded() -> Rng {
    Rng::with_seed(std::env::var("SEED").map_or(2, |seed| seed.parse().unwrap()))
}

#[test]
fn every_node_on_some_types() {
    let random = &mut seeded();
    simulate(&check(&single_nodes(random, 2), random));
}

#[test]
#[ignore = "takes minutes"]
fn every_node_on_every_type() {
    let random = &mut seeded();
    check(&single_nodes(random, usize::MAX), random);
}

#[test]
fn random_operands_and_effects() {
    let random = &mut seeded();
    let records: Vec<Record> = (0..70).map(|number| random_record(random, false, number)).collect();
    simulate(&check(&records, random));
}

#[test]
fn random_plain_meanings() {
    let random = &mut seeded();
    let mut records: Vec<Record> =
        (0..60).map(|number| random_record(random, true, number)).collect();
    records.retain(|it| !matches!(it.effects[0], Effect::Set(_, Dag::Input(..) | Dag::Number(..))));
    let suite = check(&records, random);
    let sandbox = &suite.sandbox;
    let ir = sandbox.tdcc(&["--emit=ir", "-O2", "--isa", "random.td", "random.c"]).success();
    let is_folded = |function: &str| {
        function.matches("x86_op").count() <= ROWS && function.matches("x86_op").count() % ROWS <= 1
    };
    assert!(ir.split("\n}").all(is_folded), "the calls with constants are folded");

    // The header's C is ordinary code, in which AutoSelect finds these meanings and parts of others.
    let plain = sandbox.read_text("random.h") + &sandbox.read_text("random.c");
    sandbox.write("plain.c", plain.replace("__builtin_x86_", ""));
    let own: String = records.iter().enumerate().map(|(number, it)| it.text(number)).collect();
    sandbox.write("auto.td", format!("let AutoSelect = 1 in {{\n{own}}}"));
    let output = sandbox.tdcc(&["run", "--profile=json", "--isa", "auto.td", "plain.c"]);
    assert!(counts(&output).len() > records.len() / 2);
    suite.compare(output.success(), "AutoSelect");
}
