//! What counting costs, `isa eval` beside callgrind, and the cycle model beside the processor.

use serde_json::Value;

use crate::measure::{as_options, interleaved, run, words};
use crate::support::corpus::{Effort, LIBRARIES, PROJECTS};
use crate::support::{TDCC, repo};
use crate::table::{Table, Unit};
use crate::{Plan, folder};

/// Each kernel then runs for about a tenth of a second.
const ROUNDS: &str = "100000";

pub fn race(plan: &Plan) {
    counting(plan);
    if plan.wants("eval/model") {
        model();
    }
}

fn counting(plan: &Plan) {
    let mut runs =
        Table::new("eval/counting: CPU time of a run", Unit::Seconds, &["plain", "--count"]);
    let mut whole = Table::new(
        "eval/counting: with compiling",
        Unit::Seconds,
        &["isa eval", "2 callgrind runs"],
    );
    for (_, project) in PROJECTS.iter().filter(|it| plan.wants(&format!("eval/counting/{}", it.0)))
    {
        let project = project();
        let folder = folder(&format!("eval/{}", project.name));
        let path = |name: &str| folder.join(name).display().to_string();
        let inputs = [words(&project.flags), words(&project.sources), words(LIBRARIES)].concat();
        run(&[words([TDCC, "-O2", "-o", &path("plain")]), inputs.clone()].concat());
        run(&[words([TDCC, "-O2", "--count", "-o", &path("counted")]), inputs.clone()].concat());

        let workloads = project.workloads(Effort::Measure);
        let job = |start: &[&str]| {
            workloads.iter().map(|it| [words(start), words(it)].concat()).collect::<Vec<_>>()
        };
        // SQLite's benchmark prints its times after four dots.
        let eval =
            [words([TDCC, "isa", "eval", "--ignore-lines=...."]), inputs, as_options(&workloads)]
                .concat();
        let log = format!("--callgrind-out-file={}", path("callgrind"));
        let callgrind = job(&["valgrind", "-q", "--tool=callgrind", &log, &path("plain")]);
        let costs = interleaved(&[
            job(&["env", &path("plain")]),
            job(&["env", &format!("TDCC_COUNTS={}", path("counts")), &path("counted")]),
            vec![eval],
            callgrind,
        ]);
        std::fs::remove_dir_all(path("counts")).unwrap();
        runs.add(project.name, [costs[0].cpu_seconds, costs[1].cpu_seconds]);
        whole.add(project.name, [costs[2].seconds, 2.0 * costs[3].seconds]);
    }
    runs.print();
    whole.print();
}

/// It needs a processor with popcnt, lzcnt, andn and crc32.
fn model() {
    let [source, records] =
        ["c", "td"].map(|it| repo(format!("benches/workloads/as_new.{it}")).display().to_string());
    let [without, with] =
        ["without", "with"].map(|it| folder("eval/model").join(it).display().to_string());
    run(&words([TDCC, "-O2", "--custom=expand", "--isa", &records, &source, "-o", &without]));
    run(&words([TDCC, "-O2", "-DREAL", &source, "-o", &with]));

    println!("\n| eval/model: speed-up | predicted | measured | error |\n|---|--:|--:|--:|");
    let mut errors = Vec::new();
    for kernel in run(&words([&with])).lines() {
        let eval = [
            TDCC,
            "isa",
            "eval",
            "--json",
            "--no-synthesis",
            "--isa",
            &records,
            &source,
            "--",
            kernel,
            "1000",
        ];
        let report: Value = serde_json::from_str(&run(&words(eval))).unwrap();
        let [before, after] =
            ["baseline", "extended"].map(|it| report[it]["cycles"].as_f64().unwrap());
        let jobs = [&without, &with].map(|program| vec![words([program, kernel, ROUNDS])]);
        assert_eq!(run(&jobs[0][0]), run(&jobs[1][0]), "{kernel}");
        let costs = interleaved(&jobs);
        let (predicted, measured) = (before / after, costs[0].cpu_seconds / costs[1].cpu_seconds);
        let error = 100.0 * (predicted / measured - 1.0);
        println!("| {kernel} | {predicted:.2}x | {measured:.2}x | {error:+.0}% |");
        errors.push(error.abs());
    }
    errors.sort_by(f64::total_cmp);
    println!("| median | | | {:.0}% |", errors[errors.len() / 2]);
}
