//! `tdcc isa`: the commands about custom instructions. Each has a file of its own.

mod check;
mod eval;
mod explain;
mod export;
mod header;
mod list;
mod merge;
mod suggest;
mod test;
mod values;
mod workload;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use tdcc_backend::Machine;

use crate::compile::load_machine;
use crate::error::Result;
use crate::flags::Flags;

#[derive(Subcommand)]
pub enum Action {
    /// List the custom instructions, with their builtins, encodings and meanings
    List(list::Options),
    /// Check the records, and say why each encoding is safe
    Check(RecordFiles),
    /// Print a C header that defines each builtin, for gcc and clang
    Header(header::Options),
    /// Print the value of each node of a meaning
    #[command(after_help = "Example:\n  tdcc isa explain --isa my.td absdiff 3 10")]
    Explain(explain::Options),
    /// Compare a meaning with a C function, and print an input where they differ
    #[command(after_help = "Example:\n  tdcc isa test --isa my.td absdiff --against plain.c")]
    Test(test::Options),
    /// Run a program, and print records for the instructions that would save most
    Suggest(suggest::Options),
    /// Run a program without and with the records, and report what they gain
    Eval(eval::Options),
    /// Write the records as Verilog, as C for a simulator, as JSON, or as a patch for LLVM
    Export(export::Options),
    /// Add up count files
    Merge(merge::Options),
}

pub fn run(flags: &Flags, action: &Action) -> Result {
    match action {
        Action::List(options) => list::run(flags, options),
        Action::Check(options) => check::run(flags, options),
        Action::Header(options) => header::run(flags, options),
        Action::Explain(options) => explain::run(flags, options),
        Action::Test(options) => test::run(flags, options),
        Action::Suggest(options) => suggest::run(flags, options),
        Action::Eval(options) => eval::run(flags, options),
        Action::Export(options) => export::run(flags, options),
        Action::Merge(options) => merge::run(flags, options),
    }
}

/// The operands of an action that reads records alone.
#[derive(Args)]
pub struct RecordFiles {
    /// More .td files, as with --isa
    #[arg(value_name = "FILE.td")]
    files: Vec<PathBuf>,
}

impl RecordFiles {
    fn load(&self, flags: &Flags) -> Result<&'static Machine> {
        load_machine(&[&flags.own.isa[..], &self.files].concat())
    }
}
