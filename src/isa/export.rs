//! `tdcc isa export`: the records, for other tools.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use tdcc_backend::Machine;
use tdcc_lab::export::{self, c, json, llvm, verilog};

use super::RecordFiles;
use crate::error::{Result, fail, tell};
use crate::files::{self, STANDARD_STREAM};
use crate::flags::Flags;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// A synthesisable module for each instruction
    Verilog,
    /// One file that decodes and executes them, for a simulator
    C,
    /// Operands, encodings, meanings and test vectors
    Json,
    /// A patch that adds them to LLVM 22 and clang
    Llvm,
}

#[derive(Args)]
pub struct Options {
    #[arg(long)]
    format: Format,
    /// For verilog: add a test bench that checks each module
    #[arg(long, alias = "testbench")]
    test_bench: bool,
    /// For llvm: the checkout that the patch is for
    #[arg(long, value_name = "DIR", required_if_eq("format", "llvm"))]
    llvm_tree: Option<PathBuf>,
    /// For llvm: leave out, with a warning, what .td files cannot express
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    records: RecordFiles,
}

pub fn run(flags: &Flags, options: &Options) -> Result {
    if options.test_bench && options.format != Format::Verilog {
        fail!("--test-bench is for --format=verilog");
    }
    if (options.llvm_tree.is_some() || options.partial) && options.format != Format::Llvm {
        fail!("--llvm-tree and --partial are for --format=llvm");
    }
    let output = flags.output.clone().unwrap_or(STANDARD_STREAM.into());
    let inputs = flags.input_paths().chain(options.records.files.iter().map(PathBuf::as_path));
    files::protect_inputs(inputs, [output.as_path()])?;
    let machine = options.records.load(flags)?;
    let text = match options.format {
        Format::Verilog => verilog::export(&export::extensions(machine), options.test_bench),
        Format::C => c::export(machine),
        Format::Json => json::export(machine),
        Format::Llvm => llvm_patch(machine, options)?,
    };
    files::write(&output, text.as_bytes())
}

fn llvm_patch(machine: &Machine, options: &Options) -> Result<String> {
    let patch = llvm::export(machine, options.llvm_tree.as_ref().expect("clap requires it"))?;
    if !patch.gaps.is_empty() && !options.partial {
        fail!("{}\nWith --partial, the patch leaves that out.", patch.gaps.join("\n"));
    }
    patch
        .gaps
        .iter()
        .chain(&patch.warnings)
        .for_each(|it| tell(format_args!("tdcc: warning: {it}")));
    if !patch.pins.is_empty() {
        tell(patch.pins.trim_end());
    }
    Ok(patch.diff)
}
