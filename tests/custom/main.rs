//! Custom instructions, from the record to the running program.

#[path = "../support/mod.rs"]
mod support;

mod assembly;
mod auto_select;
mod disassembly;
mod effects;
mod foreign;
mod meanings;
mod packed_loops;
mod profiles;
mod records;
mod registers;
mod runtime;

use std::collections::BTreeMap;

use support::{Outcome, Sandbox};

/// The modes in which a program runs here.
const RUNNING_MODES: [&str; 3] = ["--custom=patch", "--custom=trap", "--custom=expand"];

/// The status of a program that dies of `SIGILL`.
const ILLEGAL_INSTRUCTION: i32 = 128 + 4;

const ABSDIFF: &str = "def absdiff : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b),
    (sub (umax $a, $b), (umin $a, $b))>;\n";

/// A folder with copies of the files in `programs/` and in `examples/isa/`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell(r#"cp "$REPO"/tests/custom/programs/* "$REPO"/examples/isa/* ."#).success();
    sandbox
}

/// The counts of `run --profile=json`, by instruction and by `instruction in function`.
fn counts(outcome: &Outcome) -> BTreeMap<String, u64> {
    let report: serde_json::Value = serde_json::from_str(&outcome.stderr).expect(&outcome.stderr);
    let entry = |it: &serde_json::Value| {
        (it["name"].as_str().unwrap().to_owned(), it["count"].as_u64().unwrap())
    };
    let mut counts = BTreeMap::new();
    for instruction in report["instructions"].as_array().unwrap() {
        let (name, total) = entry(instruction);
        for (function, count) in instruction["functions"].as_array().unwrap().iter().map(entry) {
            counts.insert(format!("{name} in {function}"), count);
        }
        counts.insert(name, total);
    }
    counts
}

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}
