//! `tdcc isa eval`, the counters behind it, `isa export` and `--emit=html`.

#[path = "../support/mod.rs"]
mod support;

mod counts;
mod export;
mod model;
mod report;
mod stages;

use serde_json::Value;
use support::{Sandbox, repo};

/// A sandbox that holds the files of `programs/`.
fn programs() -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in std::fs::read_dir(repo("tests/eval/programs")).unwrap().map(Result::unwrap) {
        sandbox.write(entry.file_name(), std::fs::read(entry.path()).unwrap());
    }
    sandbox
}

#[track_caller]
fn eval(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    serde_json::from_str(
        &sandbox
            .tdcc(&[&["isa", "eval", "--json", "--no-synthesis"], arguments].concat())
            .success(),
    )
    .unwrap()
}

/// The entry of a list in a report that has this name.
#[track_caller]
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}

#[track_caller]
fn number(value: &Value) -> i64 {
    value.as_i64().unwrap()
}
