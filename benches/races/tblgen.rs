//! tdgen beside llvm-tblgen, on LLVM's own targets.

use crate::Plan;
use crate::measure::{interleaved, words};
use crate::support::corpus;
use crate::table::{Table, Unit};

const PEER: &str = "llvm-tblgen-22";
const TARGETS: [&str; 5] = ["X86", "AArch64", "RISCV", "AMDGPU", "MSP430"];

pub fn race(plan: &Plan) {
    for action in ["null-backend", "print-records"] {
        let mut time =
            Table::new(format!("tblgen/{action}: time"), Unit::Seconds, &["tdgen", PEER]);
        let mut memory =
            Table::new(format!("tblgen/{action}: memory"), Unit::Bytes, &["tdgen", PEER]);
        for target in
            TARGETS.into_iter().filter(|target| plan.wants(&format!("tblgen/{target}/{action}")))
        {
            let llvm = corpus::llvm_td(19).join("llvm").display().to_string();
            let arguments = words([
                format!("--{action}"),
                format!("-I{llvm}/include"),
                format!("-I{llvm}/lib/Target/{target}"),
                format!("{llvm}/lib/Target/{target}/{target}.td"),
            ]);
            let jobs = [env!("CARGO_BIN_EXE_tdgen"), PEER]
                .map(|tool| vec![[words([tool]), arguments.clone()].concat()]);
            let costs = interleaved(&jobs);
            time.add(target, costs.iter().map(|cost| cost.seconds));
            memory.add(target, costs.iter().map(|cost| cost.peak_bytes));
        }
        time.print();
        memory.print();
    }
}
