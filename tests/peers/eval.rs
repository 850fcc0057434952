//! `tdcc isa eval` beside callgrind, under CMake, and with Yosys.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::corpus::{self, Effort, LIBRARIES};
use crate::support::{Sandbox, repo};

fn report(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    serde_json::from_str(&sandbox.tdcc(&[&["isa", "eval", "--json"], arguments].concat()).success())
        .unwrap()
}

/// The instructions that each function ran itself.
fn callgrind(sandbox: &Sandbox, command: &[&str]) -> BTreeMap<String, u64> {
    let options = [
        "--tool=callgrind",
        "--callgrind-out-file=log",
        "--compress-strings=no",
        "--skip-plt=no",
        "--separate-recs=1",
    ];
    sandbox.run("valgrind", &[&options, command].concat()).success();
    let (log, mut counts) = (sandbox.read_text("log"), BTreeMap::<String, u64>::new());
    let (mut lines, mut function) = (log.lines(), "");
    while let Some(line) = lines.next() {
        match line.split_once(['=', ' ']) {
            Some(("fn", name)) => function = name,
            Some(("calls", _)) => _ = lines.next(),
            Some((_, count))
                if line.starts_with(|it: char| it.is_ascii_digit() || "+-*".contains(it)) =>
            {
                *counts.entry(function.into()).or_default() += count.parse::<u64>().unwrap()
            }
            _ => {}
        }
    }
    counts
}

#[test]
fn zlib_runs_as_many_instructions_as_callgrind_counts() {
    let (sandbox, zlib) = (Sandbox::new(), corpus::zlib());
    let sources: Vec<&str> = zlib.sources.iter().map(|it| it.to_str().unwrap()).collect();
    let inputs =
        [vec!["-O2"], zlib.flags.iter().map(String::as_str).collect(), sources, LIBRARIES.into()]
            .concat();
    let workload = zlib.workloads(Effort::Check).remove(0);
    let arguments: Vec<&str> = workload.iter().map(String::as_str).collect();
    sandbox.tdcc(&inputs).success();
    let expected = callgrind(&sandbox, &[&["./a.out"], &arguments[..]].concat());

    let report = report(&sandbox, &[&inputs[..], &["--"], &arguments].concat());
    let mut counted = BTreeMap::<&str, u64>::new();
    for function in report["functions"].as_array().unwrap() {
        *counted.entry(function["name"].as_str().unwrap()).or_default() +=
            function["baseline"]["instructions"].as_u64().unwrap();
    }
    assert!(counted["inflate_fast"] > 100_000);
    for (name, count) in counted {
        assert_eq!(count, expected.get(name).copied().unwrap_or(0), "{name}");
    }
}

#[test]
fn a_cmake_project_counts_in_its_tests_and_yosys_adds_the_costs() {
    let programs = repo("tests/eval/programs");
    let lists = format!(
        "cmake_minimum_required(VERSION 3.16)\nproject(distance C)\nenable_testing()
         add_library(work SHARED {}/distance.c)\ntarget_compile_definitions(work PRIVATE main=work)
         add_executable(driver driver.c)\ntarget_link_libraries(driver work)
         foreach(n 10 20 30)\nadd_test(run${{n}} driver ${{n}})\nendforeach()",
        programs.display()
    );
    let driver =
        "int work(int, char **); int main(int count, char **words) { return work(count, words); }";
    let sandbox = Sandbox::with(&[("CMakeLists.txt", &lists), ("driver.c", driver)]);
    sandbox
        .shell("cmake -B build -DCMAKE_C_COMPILER=$TDCC -DCMAKE_C_FLAGS='-O2 --count' && cmake --build build
                TDCC_COUNTS=$PWD/counts ctest --test-dir build -j3 && rm -r build")
        .success();
    let records = programs.join("distance.td");
    let report = report(
        &sandbox,
        &["--isa", records.to_str().unwrap(), "--counts", "counts", "--html", "page.html"],
    );
    let [sigma, _, absdiff] = &report["instructions"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    assert_eq!((&sigma["count"], &absdiff["count"]), (&180.into(), &60.into()));
    // 29 bits are the exclusive or of two others, and 3 are wires.
    assert_eq!((&sigma["gates"], &sigma["depth"]), (&29.into(), &1.into()));
    assert!(absdiff["gates"].as_u64().unwrap() > 200 && absdiff["depth"].as_u64().unwrap() > 10);
    assert!(sandbox.read_text("page.html").contains("Gain against area"));
}
