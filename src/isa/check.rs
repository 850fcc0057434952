//! `tdcc isa check`: why each encoding is safe.

use std::fmt::Write;

use tdcc_backend::Machine;
use tdcc_backend::custom::Safety;

use super::RecordFiles;
use crate::error::Result;
use crate::files;
use crate::flags::Flags;

pub fn run(flags: &Flags, records: &RecordFiles) -> Result {
    files::print(check(records.load(flags)?).as_bytes())
}

/// Loading the records has refused whatever is wrong, so only the reasons are left to give.
fn check(machine: &Machine) -> String {
    let mut text = String::new();
    for extension in machine.isa().extensions() {
        let reason = match extension.safety() {
            Safety::Promised => "the architecture promises that it traps",
            Safety::Guarded => {
                "F0 is the LOCK prefix, so it is guarded: 66 90 makes every use trap"
            }
            Safety::Unassigned => "no instruction has it today, but a future processor may",
        };
        _ = writeln!(text, "{}: ok, {}: {reason}", extension.name(), extension.encoding_text());
    }
    text
}
