//! What suggested instructions save on an input that the search has not seen, and how long it takes.

use serde_json::Value;

use crate::measure::{as_options, interleaved, run, words};
use crate::support::TDCC;
use crate::support::corpus::{self, Effort, LIBRARIES, PROJECTS, Project};
use crate::support::kernels::kernels;
use crate::table::{Table, Unit};
use crate::{Plan, folder};

/// The words of `tdcc isa ACTION` on a project's sources and runs.
fn isa(project: &Project, action: &[&str], runs: &[Vec<String>]) -> Vec<std::ffi::OsString> {
    let start = [
        words([TDCC, "isa"]),
        words(action),
        words(["-O2", "-w", "--no-synthesis"]),
        words(&project.flags),
    ];
    [start.concat(), words(&project.sources), words(LIBRARIES), as_options(runs)].concat()
}

/// Suggests on `seen`, keeps the file, and gives the instructions of `unseen` with and without it.
fn saving(
    project: &Project,
    limits: &[&str],
    seen: &[Vec<String>],
    unseen: &[Vec<String>],
) -> [f64; 2] {
    let file = folder("suggest").join(project.name).with_extension("td");
    std::fs::write(&file, run(&isa(project, &[&["suggest"], limits].concat(), seen))).unwrap();
    // speedtest1 prints its times on lines with dots.
    let eval = ["eval", "--json", "--ignore-lines=....", "--isa", file.to_str().unwrap()];
    let report: Value = serde_json::from_str(&run(&isa(project, &eval, unseen))).unwrap();
    ["extended", "baseline"].map(|build| report[build]["instructions"].as_f64().unwrap())
}

pub fn race(plan: &Plan) {
    let columns = ["with the suggestions", "without"];
    let mut table = Table::new("suggest/kernels: executed instructions", Unit::Count, &columns);
    for kernel in kernels().iter().filter(|it| plan.wants(&format!("suggest/kernels/{}", it.name)))
    {
        let project = kernel.project();
        let runs = project.workloads(Effort::Check);
        table.add(kernel.name, saving(&project, &[], &runs[..1], &runs[1..]));
    }
    table.print();

    let mut table =
        Table::new("suggest/programs: executed instructions, with --memory", Unit::Count, &columns);
    let mut times = Table::new("suggest/programs: the whole command", Unit::Seconds, &["--memory"]);
    let mut memory = Table::new("suggest/programs: its peak memory", Unit::Bytes, &["--memory"]);
    for (name, project) in PROJECTS {
        if plan.wants(&format!("suggest/programs/{name}")) {
            let project = project();
            let seen = project.workloads(Effort::Check);
            table.add(
                name,
                saving(&project, &["--memory"], &seen, &project.workloads(Effort::Measure)),
            );
            let cost = interleaved(&[vec![isa(&project, &["suggest", "--memory"], &seen)]])[0];
            times.add(name, [cost.seconds]);
            memory.add(name, [cost.peak_bytes]);
        }
    }
    [table, times, memory].iter().for_each(Table::print);

    // The records that suit a program best make the most work for AutoSelect.
    if plan.wants("suggest/auto-select") {
        let (sqlite, file) = (corpus::sqlite(), folder("suggest").join("twenty.td"));
        let suggest =
            isa(&sqlite, &["suggest", "--memory", "--count=20"], &sqlite.workloads(Effort::Check));
        std::fs::write(&file, run(&suggest)).unwrap();
        let compile = |flags: &[&str]| {
            vec![sqlite.compile_words(
                &[&[TDCC, "-O2"], flags].concat(),
                &sqlite.sources[0],
                &file.with_extension("o"),
            )]
        };
        let costs = interleaved(&[compile(&[]), compile(&["--isa", file.to_str().unwrap()])]);
        let mut table = Table::new(
            "suggest/auto-select: compile time",
            Unit::Seconds,
            &["plain", "20 records"],
        );
        table.add("sqlite3.c", costs.iter().map(|cost| cost.seconds));
        table.print();
    }
}
