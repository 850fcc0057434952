//! Kernels from real packages at `-O2`, beside gcc and clang.

use crate::compilers::{code_bytes, run_times};
use crate::support::TDCC;
use crate::support::kernels::kernels;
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
}
