//! `tdcc isa suggest`: finds the instructions that would shorten a program's runs most.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use tdcc_lab::suggest::{Settings, suggest};
use tdcc_lab::workload::{Sources, Workload};

use super::workload::RunOptions;
use crate::error::{Context, Result, tell};
use crate::files::{self, Scratch};
use crate::flags::Flags;
use crate::{build, lab};

const EXAMPLES: &str = "\
Examples:
  tdcc isa suggest prog.c -- input.txt > my.td
  tdcc isa suggest --memory --count 4 --isa kept.td *.c -lm > more.td

  make CC='tdcc --count' && TDCC_COUNTS=$PWD/counts make check
  tdcc isa suggest --counts counts > my.td";

#[derive(Args)]
#[command(override_usage = "tdcc isa suggest [FLAGS] FILE… [-- ARG…]", after_help = EXAMPLES)]
pub struct Options {
    /// The most instructions to suggest
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u8).range(1..=64))]
    count: u8,
    /// The most register and address inputs of each
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u8).range(1..=4))]
    inputs: u8,
    /// The most outputs of each
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=2))]
    outputs: u8,
    /// Let them load and store
    #[arg(long)]
    memory: bool,
    /// The most cycles that their logic may take [default: those of a multiply and an add]
    #[arg(long, value_name = "CYCLES", value_parser = value_parser!(u32).range(1..))]
    latency: Option<u32>,
    /// What to save
    #[arg(long, value_name = "WHAT", default_value = "instructions")]
    rank: Rank,
    /// Print the figures and the records as JSON
    #[arg(long)]
    json: bool,
    /// Write one self-contained page, with the gain against the number of instructions
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Do not ask Yosys for gates and logic depth
    #[arg(long)]
    no_synthesis: bool,
    #[command(flatten)]
    runs: RunOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Rank {
    /// Executed machine instructions
    Instructions,
    /// Estimated cycles
    Cycles,
}

pub fn run(flags: &Flags, options: &Options) -> Result {
    options.runs.check(flags, "isa suggest", options.html.as_ref())?;
    let settings = Settings {
        count: options.count.into(),
        inputs: options.inputs.into(),
        outputs: options.outputs.into(),
        memory: options.memory,
        latency: options.latency,
        by_cycles: options.rank == Rank::Cycles,
        synthesises: !options.no_synthesis,
        has_steps: options.json || options.html.is_some(),
    };
    let files = &flags.own.isa;
    let suggestions = if options.runs.counts.is_empty() {
        let ((machine, inputs), scratch) = (lab::inputs(flags)?, Scratch::new()?);
        let sources = Sources { inputs, linker: flags, runs: options.runs.runs(&scratch)? };
        suggest(sources.count(machine)?, Some(&sources), machine, files, &settings)?
    } else {
        let machine = lab::machine(flags)?;
        suggest(Workload::read(&options.runs.counts, machine)?, None, machine, files, &settings)?
    };
    suggestions.without_costs.iter().for_each(|cause| tell(format_args!("tdcc: note: {cause}")));
    if let Some(path) = &options.html {
        files::write(path, suggestions.page()?.as_bytes())?;
    }
    let text = match options.json {
        true => serde_json::to_string_pretty(&suggestions).context("cannot make JSON")? + "\n",
        false => suggestions.file,
    };
    build::report_times(flags);
    files::print(text.as_bytes())
}
