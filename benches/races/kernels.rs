//! Kernels from real packages, and small loops, at `-O2`, beside gcc, clang and llc.

use crate::compilers::{code_bytes, run_times};
use crate::measure::{interleaved, words};
use crate::support::corpus::{Project, command};
use crate::support::kernels::kernels;
use crate::support::{Outcome, TDCC, repo};
use crate::table::{Table, Unit};
use crate::{Plan, folder};

const COMPILERS: [(&str, &str); 3] = [("tdcc", TDCC), ("gcc", "gcc"), ("clang", "clang-19")];

pub fn race(plan: &Plan) {
    let labels = COMPILERS.map(|(label, _)| label);
    for (group, is_held_out) in [("tuned", false), ("held-out", true)] {
        let mut run = Table::new(format!("kernels/{group}: run time"), Unit::Seconds, &labels);
        let mut size = Table::new(format!("kernels/{group}: code size"), Unit::Bytes, &labels);
        for kernel in kernels().iter().filter(|kernel| kernel.is_held_out == is_held_out) {
            if !plan.wants(&format!("kernels/{group}/{}", kernel.name)) {
                continue;
            }
            let project = kernel.project();
            let builds = COMPILERS.map(|(label, compiler)| {
                let folder = folder(&format!("kernels/{}/{label}", kernel.name));
                let objects = project.compile(&[compiler, "-O2"], &folder, "o");
                (project.link("cc", &objects, &folder), code_bytes(&objects))
            });
            size.add(kernel.name, builds.iter().map(|build| build.1));
            run.add(kernel.name, run_times(&project, &builds.map(|build| build.0)));
        }
        run.print();
        size.print();
    }
    small_loops(plan);
    from_llvm_ir(plan);
}

/// From the IR of plain `clang -O2`, which is vectorised.
fn from_llvm_ir(plan: &Plan) {
    let labels = ["tdcc", "llc"];
    let mut run = Table::new("kernels/ir: run time", Unit::Seconds, &labels);
    let mut size = Table::new("kernels/ir: code size", Unit::Bytes, &labels);
    for kernel in kernels().iter().filter(|it| plan.wants(&format!("kernels/ir/{}", it.name))) {
        let (project, within) =
            (kernel.project(), |label| folder(&format!("kernels/{}/{label}", kernel.name)));
        let sources =
            project.compile(&["clang-19", "-O2", "-S", "-emit-llvm"], &within("ir"), "ll");
        let builds = [("tdcc-ir", TDCC), ("llc", "llc-19")].map(|(label, compiler)| {
            let compile = |source: &std::path::PathBuf| {
                let object = Project::product(source, &within(label), "o");
                let words = [compiler, "-O2", "-filetype=obj", "-relocation-model=pic", "-o"];
                Outcome::of(command(&words).args([&object, source])).success();
                object
            };
            let objects: Vec<_> = sources.iter().map(compile).collect();
            (project.link("cc", &objects, &within(label)), code_bytes(&objects))
        });
        size.add(kernel.name, builds.iter().map(|build| build.1));
        run.add(kernel.name, run_times(&project, &builds.map(|build| build.0)));
    }
    run.print();
    size.print();
}

fn small_loops(plan: &Plan) {
    let names = "fir fixed_fir saxpy product lighten difference blend gain largest";
    let labels = COMPILERS.map(|(label, _)| label);
    let mut run = Table::new("kernels/loops: run time", Unit::Seconds, &labels);
    let programs = std::cell::LazyCell::new(|| {
        COMPILERS.map(|(label, compiler)| {
            let (source, program) =
                (repo("benches/workloads/loops.c"), folder("kernels/loops").join(label));
            Outcome::of(command(&[compiler, "-O2", "-o"]).args([&program, &source])).success();
            program
        })
    });
    for name in names.split(' ').filter(|name| plan.wants(&format!("kernels/loops/{name}"))) {
        let sums =
            programs.each_ref().map(|it| Outcome::of(command(&[it]).args([name, "1"])).success());
        assert!(sums.iter().all(|sum| *sum == sums[0]), "the builds of {name} differ");
        let jobs = programs.each_ref().map(|it| vec![[words([it]), words([name, "200"])].concat()]);
        run.add(name, interleaved(&jobs).iter().map(|cost| cost.seconds));
    }
    run.print();
}
